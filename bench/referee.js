// What the referee adds to an agent that answers at once, and how far its clock drifts in three minutes.
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tickproof, work } from './support/measure.js';

const RATE = 60;

// It notes when each picture came on a clock of its own, so the drift owes nothing to the referee's log.
const AGENT = `
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
const seen = [];
console.log('{"ready":true}');
for await (const line of createInterface({ input: process.stdin })) {
  const { nonce, tick } = JSON.parse(line);
  console.log(JSON.stringify({ nonce, actions: [] }));
  seen.push([tick, Date.now()]);
}
writeFileSync('seen.json', JSON.stringify(seen));
`;
writeFileSync(join(work, 'agent.mjs'), AGENT);

/** Records with a fresh seed, and gives each episode's sorted response times in milliseconds. */
function play(out, flags) {
  const seed = String(randomBytes(8).readBigUInt64BE());
  tickproof(['record', '--agent', `"${process.execPath}" agent.mjs`, '--seeds', seed, '--out', out, ...flags]);
  const { episodes } = JSON.parse(tickproof(['verify', out, '--json'], { codes: [0, 3] }).stdout);
  const ids = readdirSync(join(work, out)).filter((name) => name.endsWith(seed));
  return ids.map((id) => {
    const { verdict, game } = episodes.find((episode) => episode.id === id);
    if (verdict !== 'verified') throw new Error(`${id} is ${verdict}.`);
    const lines = readFileSync(join(work, out, id, 'decisions.jsonl'), 'utf8')
      .trim()
      .split('\n');
    return { game, times: lines.map((line) => JSON.parse(line).responseUs / 1000).sort((a, b) => a - b) };
  });
}

const quantile = (times, share) => times[Math.ceil(share * times.length) - 1];

function show(what, times) {
  const [p50, p95, max] = [0.5, 0.95, 1].map((share) => quantile(times, share).toFixed(2));
  console.log(`${what.padEnd(28)} p50 ${p50} ms, p95 ${p95} ms, max ${max} ms, ${times.length} decisions`);
}

console.log("Response times, picture and the agent's own parsing included");
const suite = play('turns', ['--ticks', '3']);
show(
  'ticks:3, all games',
  suite.flatMap(({ times }) => times).sort((a, b) => a - b),
);
const worst = suite.reduce((a, b) => (quantile(a.times, 0.95) > quantile(b.times, 0.95) ? a : b));
show(`ticks:3, worst game ${worst.game}`, worst.times);
show(`clock:${RATE}, rally`, play('scrolling', ['--clock', `${RATE}`, '--games', 'rally'])[0].times);
// Only time ends lamps, so it runs for the full three minutes.
show(`clock:${RATE}, lamps`, play('long', ['--clock', `${RATE}`, '--games', 'lamps'])[0].times);

const seen = JSON.parse(readFileSync(join(work, 'seen.json'), 'utf8'));
const [[firstTick, firstMs], [lastTick, lastMs]] = [seen[0], seen.at(-1)];
const [game, wall] = [(lastTick - firstTick) / RATE, (lastMs - firstMs) / 1000];
const drift = ((100 * Math.abs(wall - game)) / game).toFixed(4);
console.log(`Drift: ${game.toFixed(3)} s of game time took ${wall.toFixed(3)} s, ${drift}%`);
