// `verify` on the arcade, against SHA-256 of the raw frames alone. Seeds are fresh each time.
import { randomBytes } from 'node:crypto';
import { loadRubric } from '../dist/index.js';
import { BIN, measure, medianOf, tickproof } from './support/measure.js';
import { rawFramesPerSecond } from './support/raw-frames.js';

const seeds = (count) => Array.from({ length: count }, () => String(randomBytes(8).readBigUInt64BE()));
const times = (ratio) => `${ratio.toFixed(1)}x`;

function recorded(out, agent, choice) {
  tickproof(['record', '--agent', `builtin:${agent}`, '--clock', '60', '--out', out, ...choice]);
  return out;
}

function verified(run, cores) {
  const pinned = cores ? ['taskset', '-c', cores] : [];
  const jobs = cores ? ['--jobs', `${cores.split(',').length}`] : [];
  const result = measure([...pinned, process.execPath, BIN, 'verify', run, '--json', ...jobs], { codes: [0, 3] });
  const played = JSON.parse(result.stdout).episodes.filter(({ evidence }) => evidence);
  if (played.some(({ verdict }) => verdict !== 'verified')) throw new Error(`${run} did not verify.`);
  return { ...result, episodes: played.length, frames: played.reduce((sum, { ticks }) => sum + ticks + 1, 0) };
}

const raw = rawFramesPerSecond();
console.log(`SHA-256 of raw frames: ${Math.round(raw)} frames per CPU second`);
function report(name, { episodes, frames, cpu, wall, megabytes }) {
  const rate = frames / cpu;
  console.log(
    `${name}: ${episodes} episodes, ${frames} frames, ${wall.toFixed(2)} s, ${Math.round(megabytes)} MB, ${Math.round(rate)} frames per CPU second, ${times(rate / raw)}`,
  );
}

const suites = { solver: 30, random: 6, idle: 6 };
for (const [agent, count] of Object.entries(suites))
  report(`The suite, ${agent}`, verified(recorded(agent, agent, ['--seeds', ...seeds(count)])));
recorded('one', 'solver', ['--seeds', ...seeds(1)]);
report(
  'The suite, solver, one seed',
  medianOf(5, () => verified('one')),
);
for (const game of Object.keys(loadRubric('arcade').rubric.games))
  report(`  ${game}, solver`, verified(recorded(game, 'solver', ['--games', game, '--seeds', ...seeds(150)])));

const long = recorded('long', 'idle', ['--games', 'crossing', '--seeds', ...seeds(70)]);
report('Full length, crossing', verified(long));
for (const run of ['solver', long]) {
  const pairs = Array.from({ length: 3 }, () => ['0', '0,1'].map((cores) => verified(run, cores).wall));
  const [one, two] = pairs.sort((a, b) => a[0] / a[1] - b[0] / b[1])[1];
  console.log(`Two cores against one, ${run}: ${one.toFixed(2)} s and ${two.toFixed(2)} s, ${(one / two).toFixed(2)}x`);
}

const [bare, help] = [
  medianOf(21, () => measure([process.execPath, '-e', '0'])),
  medianOf(21, () => tickproof(['--help'])),
];
console.log(`--help: ${Math.round(help.wall * 1000)} ms, ${times(help.wall / bare.wall)} a bare node -e 0`);
