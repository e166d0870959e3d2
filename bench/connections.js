// How soon an X display and the MCP server answer, and whether four X agents on a clock keep time.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { quote } from 'shell-quote';
import { tickproof, work } from './support/measure.js';

const AGENT = fileURLToPath(new URL('support/connection-agent.js', import.meta.url));
let runs = 0;

/** Records with one of the agent's jobs, and gives the lines that it wrote: one for each episode. */
function play(job, via, flags) {
  const out = `run${runs++}`;
  const agent = quote([process.execPath, AGENT, job, `${out}.jsonl`]);
  tickproof(['record', '--via', via, '--agent', agent, '--out', out, ...flags]);
  const lines = readFileSync(join(work, `${out}.jsonl`), 'utf8')
    .trim()
    .split('\n');
  return lines.map((line) => JSON.parse(line));
}

const quantile = (times, share) => times.toSorted((a, b) => a - b)[Math.ceil(share * times.length) - 1];

function show(what, times) {
  const [p50, p95, max] = [0.5, 0.95, 1].map((share) => quantile(times, share).toFixed(1));
  console.log(`${what.padEnd(40)} p50 ${p50} ms, p95 ${p95} ms, max ${max} ms, ${times.length} times`);
  return Number(p50);
}

console.log('From F1 until a client reads the new picture');
for (const game of ['lamps', 'rally'])
  show(`ticks:1, ${game}`, play('turns', 'x11', ['--ticks', '1', '--games', game, '--idle-timeout', '5'])[0]);

console.log('A click with its picture');
for (const pace of [
  ['--ticks', '3'],
  ['--clock', '60'],
]) {
  const flags = [...pace, '--games', 'lamps', '--idle-timeout', '2'];
  const [x11, bare, mcp] = [
    ['click', 'x11'],
    ['press', 'x11'],
    ['mcp', 'mcp'],
  ].map(([job, via]) =>
    show(
      `${pace.join(' ')}, ${{ click: 'xdotool click, scrot', press: 'xdotool down and up, scrot', mcp: 'left_click' }[job]}`,
      play(job, via, flags)[0],
    ),
  );
  console.log(`MCP is ${(x11 / mcp).toFixed(1)} and ${(bare / mcp).toFixed(1)} times as quick`);
}

console.log('Four X agents at clock:60, each taking ten whole screenshots a second');
const four = play('watch', 'x11', [
  '--clock',
  '60',
  '--games',
  'rally',
  '--seeds',
  '1',
  '2',
  '3',
  '4',
  '--jobs',
  '4',
  '--idle-timeout',
  '8',
]);
show(
  'from one new picture to the next',
  four.flatMap(({ gaps }) => gaps),
);
const rates = four.map(({ gaps }) => ((1000 * gaps.length) / gaps.reduce((a, b) => a + b)).toFixed(1));
console.log(`Pictures a second, by each agent's own clock: ${rates.join(', ')}`);
