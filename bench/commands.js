// Every command that ends by itself, and the library, at the usual size and at ten times that. Seeds are fresh each time.
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { capture, freezeRubric, loadKey, verify, writeSheet } from '../dist/index.js';
import { BIN, ENV, measure, medianOf, tickproof, work } from './support/measure.js';

const LIBRARY = new URL('../dist/index.js', import.meta.url).href;
const FROZEN = fileURLToPath(new URL('../fixtures/format-1', import.meta.url));
const SIZES = [1, 10];
const seeds = (count) => Array.from({ length: count }, () => String(randomBytes(8).readBigUInt64BE()));
const fresh = () => `scratch-${randomInt(1e9)}`;
const show = ({ cpu, wall, megabytes }) =>
  `${cpu.toFixed(2)} s of CPU (${wall.toFixed(2)} by the clock), ${Math.round(megabytes)} MB`;

function compare(name, run) {
  const [usual, large] = SIZES.map((size) => medianOf(3, () => run(size)));
  console.log(`${name}: ${show(usual)}; ten times: ${show(large)}; ${(large.cpu / usual.cpu).toFixed(1)}x the CPU`);
}

/** Gives what `ready` finds in its output. */
async function started(program, args, stream, ready) {
  const child = spawn(program, args, { cwd: work, env: ENV });
  process.on('exit', () => child.kill());
  for await (const text of child[stream].iterator({ destroyOnReturn: false }))
    if (ready.test(text)) return ready.exec(text)[0];
  throw new Error(`${program} did not start.`);
}

const SHORT = {
  '--help': () => ['--help'],
  doctor: () => ['doctor'],
  keygen: () => ['keygen', '--out', fresh()],
  'trust list': () => ['trust', 'list', '--trust', join(FROZEN, 'trust.json')],
  'rubric list': () => ['rubric', 'list'],
  'league init': () => ['league', 'init', fresh(), '--rubric', 'arcade'],
};
for (const [name, args] of Object.entries(SHORT)) console.log(`${name}: ${show(medianOf(3, () => tickproof(args())))}`);

const record = (size, out) =>
  tickproof(['record', '--agent', 'builtin:solver', '--clock', '60', '--seeds', ...seeds(size), '--out', out]);
compare('record, 12 episodes', (size) => record(size, fresh()));
for (const size of SIZES) record(size, `run${size}`);
compare('rubric derive', (size) => tickproof(['rubric', 'derive', `run${size}`, '--out', `rubric${size}.json`]));
compare('rubric freeze', (size) => tickproof(['rubric', 'freeze', `rubric${size}.json`]));
compare('sign', (size) => tickproof(['sign', `run${size}`, '--out', `run${size}.zip`]));
const under = (size) => ['--rubric', `rubric${size}.json`];
compare('verify, a folder', (size) => tickproof(['verify', `run${size}`, ...under(size)]));
compare('verify, a bundle', (size) => tickproof(['verify', `run${size}.zip`, ...under(size)]));
compare('verify(), the library', (size) => {
  const program = `const { verify } = await import('${LIBRARY}'); await verify('run${size}', { rubric: 'rubric${size}.json' });`;
  return measure([process.execPath, '--input-type=module', '-e', program]);
});

const firstOf = async (size) =>
  (await verify(join(work, `run${size}`), { rubric: join(work, `rubric${size}.json`) })).sheet;
const sheets = { 1: await firstOf(1), 10: await firstOf(10) };
const episode = (size) => [`run${size}`, sheets[size].episodes.find(({ game }) => game === 'rally').id, ...under(size)];
compare('audit', (size) => tickproof(['audit', ...episode(size)]));
compare('review', (size) =>
  tickproof(['review', ...episode(size), '--reject', '--reason', 'A benchmark.', '--out', 'reviews']),
);

// Each sheet has its own agent, evidence, score and inputs, and its own seal.
tickproof(['keygen', '--out', 'key']);
tickproof(['trust', 'add', 'key.pub', '--name', 'bench', '--role', 'verifier', '--to', 'trust.json']);
const [key, digest] = [loadKey(join(work, 'key')), () => `sha256:${randomBytes(32).toString('hex')}`];
for (let n = 0; n < 1000; n++) {
  const episodes = sheets[1].episodes.map((each) => ({ ...each, inputsDigest: digest() }));
  const sheet = {
    ...sheets[1],
    agent: `agent-${n >> 2}`,
    pace: ['ticks:3', 'clock:6', 'clock:20', 'clock:60'][n % 4],
    evidence: digest(),
    score: randomInt(13),
    episodes,
  };
  await writeSheet(join(work, 'many', n < 100 ? 'first' : 'rest', `${n}`), sheet, {}, key);
}
for (const format of ['table', 'csv', 'html']) {
  compare(`report --format ${format}, 100 sheets`, (size) =>
    tickproof(['report', size === 1 ? 'many/first' : 'many', '--trust', 'trust.json', '--format', format]),
  );
}

for (let n = 0; n < 10; n++) {
  const [run, part] = [`${n}`, n === 0 ? 'first' : 'rest'];
  tickproof(['record', '--agent', 'builtin:solver', '--clock', '60', '--name', run, '--out', `runs/${part}/${run}`]);
  tickproof(['verify', `runs/${part}/${run}`, '--out', `judged/${part}/${run}`]);
}
const some = (folder, size) => (size === 1 ? `${folder}/first` : folder);
compare('report --site --evidence, 1 run', (size) =>
  tickproof(['report', some('judged', size), '--site', fresh(), '--evidence', some('runs', size)]),
);

// A game that is graded from a save, and one from a recording that ends in a win.
const { games, digest: _, ...header } = JSON.parse(readFileSync(join(FROZEN, 'trial.json'), 'utf8'));
for (const name of ['cup-won.png', 'cup-lost.png']) cpSync(join(FROZEN, name), join(work, name));
const TRIALS = 20;
const real = { farm: { ...games.farm, trials: TRIALS }, cup: { ...games.cup, budgetSeconds: 600 } };
writeFileSync(join(work, 'real.json'), JSON.stringify({ ...header, games: real }));
await freezeRubric(join(work, 'real.json'));
for (const size of SIZES) {
  const fields = Array.from({ length: 2000 * size }, (_, id) => ({ id, crop: seeds(1)[0], days: randomInt(99) }));
  mkdirSync(join(work, `save${size}`));
  writeFileSync(join(work, `save${size}/farm.json`), JSON.stringify({ done: 'seeds', fields }));
  const graph = `testsrc2=s=480x270:r=30:d=${10 * size}[play];[0]scale=480:270[won];[play][won]overlay=enable='gt(t,${10 * size - 2})'`;
  const encoding = ['-c:v', 'libx264', '-preset', 'veryfast', '-pix_fmt', 'yuv420p', `film${size}.mkv`];
  const ffmpeg = process.env.FFMPEG_PATH || 'ffmpeg';
  execFileSync(ffmpeg, ['-v', 'error', '-i', 'cup-won.png', '-filter_complex', graph, ...encoding], { cwd: work });
}
const captured = (...args) => tickproof(['capture', '--rubric', 'real.json', '--out', fresh(), '--game', ...args]);
compare('capture, a save of 100 kB', (size) => captured('farm', '--trial', '1', '--saves', `save${size}`));
compare('capture, a recording of 10 s', (size) => captured('cup', '--file', `film${size}.mkv`));
compare('rubric try, that save', (size) => tickproof(['rubric', 'try', 'real.json', `save${size}`]));
compare('rubric try, that recording', (size) => tickproof(['rubric', 'try', 'real.json', `film${size}.mkv`]));
const parts = Array.from({ length: TRIALS }, (_, n) => join(work, `part${n}`));
for (const [n, out] of parts.entries())
  await capture({ rubric: join(work, 'real.json'), game: 'farm', trial: n + 1, saves: join(work, 'save1'), out, key });
compare('join, 2 runs', (size) => tickproof(['join', ...parts.slice(0, 2 * size), '--key', 'key', '--out', fresh()]));

tickproof(['league', 'init', 'league', '--rubric', 'arcade']);
tickproof(['league', 'admit', 'league', 'key.pub', '--name', 'bench']);
const league = await started(
  process.execPath,
  [BIN, 'league', 'serve', 'league', '--port', '0'],
  'stdout',
  /http:\S+\d/,
);
compare("submit, until the verdict (CPU and memory are the client's)", (size) => {
  // A league knows a run that it has been sent before.
  const run = fresh();
  record(size, run);
  tickproof(['sign', run, '--key', 'key', '--out', `${run}.zip`]);
  return tickproof(['submit', `${run}.zip`, '--league', league, '--key', 'key'], { codes: [0, 3] });
});

const probe = createServer().listen(0, '127.0.0.1');
await once(probe, 'listening');
const { port } = probe.address();
probe.close();
const queue = ['--queue', `redis://127.0.0.1:${port}`];
await started('redis-server', ['--bind', '127.0.0.1', '--port', `${port}`, '--save', ''], 'stdout', /Ready to accept/);
await started(process.execPath, [BIN, 'worker', ...queue], 'stderr', /Taking episodes/);
compare('verify --queue, with one warm worker', (size) =>
  tickproof(['verify', `run${size}`, ...under(size), ...queue]),
);
process.exit();
