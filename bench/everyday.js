// Five ratios of CPU time at the sizes that people use. Both sides of each are measured by turns, in this run.
//   node bench/everyday.js [replay|submission|jobs|python|record ...] [SUBMISSION.zip]
// The submission is otherwise found among the outside samples, as the conformance suite finds them. PYTHON names an
// interpreter that has gymnasium and ale-py.
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LIMITS } from '../dist/index.js';
import { BIN, measure, tickproof, work } from './support/measure.js';
import { rawFramesPerSecond } from './support/raw-frames.js';

const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const seeds = (count) => Array.from({ length: count }, () => String(randomBytes(8).readBigUInt64BE()));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const ms = (seconds) => `${Math.round(seconds * 1000)} ms`;

const args = process.argv.slice(2);
const SAMPLES = process.env.TICKPROOF_SAMPLES ?? inPackage('../shared/samples');
const SUBMISSION = resolve(
  args.find((arg) => arg.endsWith('.zip')) ?? join(SAMPLES, 'ggbench/submission/submission.zip'),
);

/** The median of each of two measures, which are taken by turns. */
function byTurns(times, first, second) {
  const pairs = Array.from({ length: times }, () => [first(), second()]);
  return [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
}

/** A rejection can be quick, so it is never timed. */
function verified(run, flags = [], env = {}) {
  const { cpu, stdout } = tickproof(['verify', run, '--json', ...flags], { codes: [0, 3], env });
  const played = JSON.parse(stdout).episodes.filter(({ evidence }) => evidence);
  if (played.length === 0 || played.some(({ verdict }) => verdict !== 'verified'))
    throw new Error(`${run} did not verify.`);
  return { cpu, frames: played.reduce((sum, { ticks }) => sum + ticks + 1, 0) };
}

const record = (out, choice) =>
  tickproof(['record', '--agent', 'builtin:solver', '--clock', '60', '--out', out, ...choice]);

function replay() {
  record('solver', ['--seeds', ...seeds(10)]);
  function rate() {
    const { frames, cpu } = verified('solver');
    return frames / cpu;
  }
  const [ours, raw] = byTurns(3, rate, rawFramesPerSecond);
  const rates = `${Math.round(ours)} and ${Math.round(raw)} frames a second`;
  console.log(
    `Replay of 120 solver episodes, against raw SHA-256: ${(ours / raw).toFixed(1)} times as fast (${rates})`,
  );
}

function submission() {
  if (!existsSync(SUBMISSION)) throw new Error(`${SUBMISSION} is missing. Give its path, or set TICKPROOF_SAMPLES.`);
  function compare(name, env) {
    // GNU time counts in hundredths of a second, which is too coarse for one start of Node.
    const tenTimes = ['sh', '-c', 'for n in 0 1 2 3 4 5 6 7 8 9; do "$@" >/dev/null || exit; done', 'sh'];
    const each = (...args) => measure([...tenTimes, process.execPath, ...args], { env }).cpu / 10;
    verified(SUBMISSION, [], env);
    const [ours, bare] = byTurns(
      3,
      () => each(BIN, 'verify', SUBMISSION, '--json'),
      () => each('-e', '0'),
    );
    const floor = each(inPackage('bench/support/bare-submission.js'), SUBMISSION);
    const times = `${ms(ours)} and ${ms(bare)}; only inflating and hashing it in Node takes ${ms(floor)}`;
    console.log(`${name}: ${(ours / bare).toFixed(1)} times the CPU (${times})`);
  }
  compare('The starter submission, against node -e 0', {});
  // Node reads those certificates at every start, which adds the same to both sides.
  if (process.env.NODE_EXTRA_CA_CERTS) compare('  Without NODE_EXTRA_CA_CERTS', { NODE_EXTRA_CA_CERTS: undefined });
}

function jobs() {
  const run = inPackage('fixtures/runs/clock60');
  const [usual, one] = byTurns(
    5,
    () => verified(run).cpu,
    () => verified(run, ['--jobs', '1']).cpu,
  );
  const times = `${ms(usual)} and ${ms(one)}`;
  console.log(`The default --jobs on clock60, against --jobs 1: ${(usual / one).toFixed(2)} times the CPU (${times})`);
}

/** What `verify` asks of the engine for one recorded episode. */
function requestOf(folder) {
  const { env, seed, maxEpisodeSteps } = JSON.parse(readFileSync(join(folder, 'setup.json'), 'utf8'));
  const steps = readFileSync(join(folder, 'steps.jsonl'), 'utf8').trim().split('\n');
  const inputs = steps.map((line, tick) => ({ tick, action: JSON.stringify(JSON.parse(line).action) }));
  const limitTicks = maxEpisodeSteps ?? LIMITS.ticks;
  return { game: env, seed, limitTicks, options: {}, inputs, ticks: inputs.length, digests: null, frames: null };
}

function python() {
  const episodes = 12;
  const interpreter = process.env.PYTHON ?? 'python3';
  const [run, env] = [join(work, 'atari'), { PYTHONPATH: inPackage('adapters') }];
  measure([interpreter, '-B', inPackage('bench/support/record-atari.py'), run, `${episodes}`], { env });
  const folders = readdirSync(run, { withFileTypes: true }).filter((each) => each.isDirectory());
  const requests = folders.map(({ name }) => `${JSON.stringify(requestOf(join(run, name)))}\n`);
  writeFileSync(join(work, 'requests.jsonl'), requests.join(''));
  function alone() {
    const adapter = [interpreter, '-B', inPackage('adapters/gymnasium_engine.py')];
    const { cpu, stdout } = measure(['sh', '-c', '"$@" < "$0"', 'requests.jsonl', ...adapter], { env });
    if (stdout.match(/^{"type":"result"/gm)?.length !== episodes) throw new Error('Python did not replay them all.');
    return cpu;
  }
  const [ours, bare] = byTurns(2, () => verified(run, ['--python', interpreter]).cpu, alone);
  const times = `${ms(ours)} and ${ms(bare)}`;
  console.log(`${episodes} Atari episodes, against Python alone: ${(ours / bare).toFixed(2)} times the CPU (${times})`);
}

function recording() {
  const [few, many] = [150, 1500].map(
    (count) => record(`${count}`, ['--games', 'lamps', '--seeds', ...seeds(count)]).cpu,
  );
  const times = `${ms(many)} and ${ms(few)}`;
  console.log(`Recording 1,500 short episodes, against 150: ${(many / few).toFixed(1)} times the CPU (${times})`);
}

const PARTS = { replay, submission, jobs, python, record: recording };
const chosen = args.filter((arg) => !arg.endsWith('.zip'));
for (const name of chosen.length > 0 ? chosen : Object.keys(PARTS)) {
  try {
    if (!Object.hasOwn(PARTS, name)) throw new Error(`Choose from ${Object.keys(PARTS).join(', ')}.`);
    PARTS[name]();
  } catch (error) {
    console.error(`${name} was not measured: ${error.message}`);
    process.exitCode = 1;
  }
}
