// `verify` on a recording, against `ffmpeg -i VIDEO -f null -` on the same frames in one file.
// `node bench/video.js [MINUTES [LONG_MINUTES [FOOTAGE...]]]` sets the length for speed, and that of the long recording
// for memory, where 0 leaves memory out. Imports are a fifth as long, and each footage is timed on ten seconds too.
// TICKPROOF_BENCH_INPUTS names a folder that keeps the inputs, which take some minutes to make.
// TICKPROOF_OTHER names another built checkout, whose `verify` is then timed on the same runs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FFMPEG, FOOTAGE, recordingOf } from './support/footage.js';
import { BIN, measure, tickproof } from './support/measure.js';

const [MINUTES = 10, LONG_MINUTES = 0] = process.argv.slice(2, 4).map(Number);
const NAMES = process.argv.length > 4 ? process.argv.slice(4) : Object.keys(FOOTAGE);
const OTHER = process.env.TICKPROOF_OTHER;
const verifying = ({ run, rubric }) => ['verify', run, '--rubric', rubric, '--json'];

/** Kilobytes resident in a process and all that it has started. */
function residentIn(pid) {
  try {
    const own = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').split(' '),
    );
    // Between its fork and its exec, a child reports its parent's memory as its own.
    const started = children.filter((child) => child && readFileSync(`/proc/${child}/comm`, 'utf8').startsWith('ff'));
    return started.reduce((sum, child) => sum + residentIn(child), own);
  } catch {
    return 0;
  }
}

async function peakMegabytes(recording) {
  const child = spawn(process.execPath, [BIN, ...verifying(recording)], { stdio: 'ignore' });
  let peak = 0;
  const timer = setInterval(() => {
    peak = Math.max(peak, residentIn(child.pid));
  }, 25);
  const [code] = await once(child, 'exit');
  clearInterval(timer);
  if (code !== 0 || peak === 0) throw new Error(`verify gave ${code}, with ${peak} kB seen.`);
  return Math.round(peak / 1024);
}

const times = ({ wall, cpu }) => `${wall.toFixed(2)} s (${cpu.toFixed(2)} s of CPU)`;
const ratios = (a, b) => `${(a.wall / b.wall).toFixed(2)}x by the clock, ${(a.cpu / b.cpu).toFixed(2)}x by CPU`;

async function compare(name, seconds) {
  const recording = await recordingOf(name, seconds);
  const plain = measure([FFMPEG, '-v', 'error', '-i', await recording.movie(), '-f', 'null', '-']);
  const graded = tickproof(verifying(recording));
  const found = JSON.parse(graded.stdout).episodes[0].video.results.length;
  if (found !== recording.results)
    throw new Error(`${name} has ${recording.results} results, and ${found} were found.`);
  console.log(`${name}, ${seconds} s: ffmpeg ${times(plain)}, verify ${times(graded)}: ${ratios(plain, graded)}`);
  if (!OTHER) return;
  // An older version may refuse a rubric that has no words.
  const other = measure([process.execPath, join(OTHER, 'bin/tickproof'), ...verifying(recording)], { codes: [0, 2] });
  if (other.stdout) console.log(`  the other checkout ${times(other)}: this one takes ${ratios(graded, other)}`);
}

for (const name of NAMES) {
  await compare(name, 10 * Math.ceil(name.startsWith('import') ? (MINUTES * 6) / 5 : MINUTES * 6));
  await compare(name, 10);
}

const lengths = [
  ['action', 10],
  ['puzzle', 10],
  ['puzzle', LONG_MINUTES],
];
for (const [name, minutes] of LONG_MINUTES > 0 ? lengths : []) {
  const peak = await peakMegabytes(await recordingOf(name, minutes * 60));
  console.log(`${name}, ${minutes} minutes: verify and its ffmpeg processes peak at ${peak} MB`);
}
