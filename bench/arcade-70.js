// `verify` on one whole run of arcade-70, start-up and the loading of each game included, against SHA-256 of raw frames.
import { medianOf, tickproof } from './support/measure.js';
import { rawFramesPerSecond } from './support/raw-frames.js';

const raw = rawFramesPerSecond();
tickproof(['record', '--rubric', 'arcade-70', '--agent', 'builtin:solver', '--clock', '60', '--out', 'run']);
const { stdout, cpu, megabytes } = medianOf(3, () => tickproof(['verify', 'run', '--json']));
const { score, episodes } = JSON.parse(stdout);
const frames = episodes.reduce((sum, { ticks }) => sum + ticks + 1, 0);
console.log(`SHA-256 of raw frames: ${Math.round(raw)} frames per CPU second`);
console.log(`Score ${score}, ${frames} frames, ${cpu.toFixed(2)} CPU seconds, ${Math.round(megabytes)} MB`);
console.log(`${Math.round(frames / cpu)} frames per CPU second, ${(frames / cpu / raw).toFixed(1)}x`);
