// Every command on replays, and the library, at the usual size and at ten times that. Seeds are fresh each time.
import { spawn } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { loadKey, verify, writeSheet } from '../dist/index.js';
import { BIN, measure, medianOf, tickproof, work } from './support/measure.js';

const LIBRARY = new URL('../dist/index.js', import.meta.url).href;
const seeds = (count) => Array.from({ length: count }, () => String(randomBytes(8).readBigUInt64BE()));
const show = ({ wall, megabytes }) => `${wall.toFixed(2)} s, ${Math.round(megabytes)} MB`;

function compare(name, run) {
  const [usual, large] = [1, 10].map((size) => medianOf(3, () => run(size)));
  console.log(
    `${name}: ${show(usual)}; ten times the size: ${show(large)}; ${(large.wall / usual.wall).toFixed(1)}x the time`,
  );
}

async function started(program, args, stream, ready) {
  const child = spawn(program, args, { cwd: work });
  process.on('exit', () => child.kill());
  for await (const text of child[stream].iterator({ destroyOnReturn: false }))
    if (String(text).includes(ready)) return child;
  throw new Error(`${program} did not start.`);
}

const record = (size, out) =>
  tickproof(['record', '--agent', 'builtin:solver', '--clock', '60', '--seeds', ...seeds(size), '--out', out]);
compare('record, 12 episodes', (size) => record(size, `scratch-${randomInt(1e9)}`));
for (const size of [1, 10]) record(size, `run${size}`);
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

const probe = createServer().listen(0, '127.0.0.1');
await once(probe, 'listening');
const { port } = probe.address();
probe.close();
const queue = ['--queue', `redis://127.0.0.1:${port}`];
await started('redis-server', ['--bind', '127.0.0.1', '--port', `${port}`, '--save', ''], 'stdout', 'Ready to accept');
await started(process.execPath, [BIN, 'worker', ...queue], 'stderr', 'Taking episodes');
compare('verify --queue, with one warm worker', (size) =>
  tickproof(['verify', `run${size}`, ...under(size), ...queue]),
);
process.exit();
