// `verify` on arcade-70, start-up and the loading of each game included, against SHA-256 of raw frames.
import { randomBytes } from 'node:crypto';
import { tickproof } from './support/measure.js';
import { rawFramesPerSecond } from './support/raw-frames.js';

const raw = rawFramesPerSecond();
console.log(`SHA-256 of raw frames: ${Math.round(raw)} frames per CPU second`);

const eight = Array.from({ length: 8 }, () => String(randomBytes(8).readBigUInt64BE()));
for (const [name, choice] of Object.entries({ eight: ['--seeds', ...eight], one: [] })) {
  tickproof([
    'record',
    '--rubric',
    'arcade-70',
    '--agent',
    'builtin:solver',
    '--clock',
    '60',
    '--out',
    name,
    ...choice,
  ]);
  const { stdout, cpu, megabytes } = tickproof(['verify', name, '--json'], { codes: [0, 3] });
  const played = JSON.parse(stdout).episodes.filter(({ evidence }) => evidence);
  if (played.some(({ verdict }) => verdict !== 'verified')) throw new Error(`${name} did not verify.`);
  const frames = played.reduce((sum, { ticks }) => sum + ticks + 1, 0);
  const rate = `${Math.round(frames / cpu)} frames per CPU second, ${(frames / cpu / raw).toFixed(1)}x`;
  console.log(`${played.length} episodes, ${frames} frames, ${Math.round(megabytes)} MB: ${rate}`);
}
