// `verify` on a recording at 720p30, against `ffmpeg -i VIDEO -f null -` on the same frames in one file.
// `node bench/video.js MINUTES` sets the length for speed, and a second number the long recording for memory.
// TICKPROOF_OTHER names another built checkout, whose `verify` is then timed on the same runs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { encodeClips, FFMPEG, FOOTAGE, importedRun, linkedRun, movieOf, RUBRIC } from './support/footage.js';
import { BIN, measure, tickproof } from './support/measure.js';

const [MINUTES = 10, LONG_MINUTES = 180] = process.argv.slice(2).map(Number);
const verifying = (run) => ['verify', run, '--rubric', RUBRIC, '--json'];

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

async function peakMegabytes(run) {
  const child = spawn(process.execPath, [BIN, ...verifying(run)], { stdio: 'ignore' });
  let peak = 0;
  const timer = setInterval(() => {
    peak = Math.max(peak, residentIn(child.pid));
  }, 25);
  const [code] = await once(child, 'exit');
  clearInterval(timer);
  if (code !== 0 || peak === 0) throw new Error(`verify gave ${code}, with ${peak} kB seen.`);
  return Math.round(peak / 1024);
}

const times = ({ wall, cpu }) => `${wall.toFixed(1)} s (${cpu.toFixed(1)} s of CPU)`;
for (const footage of Object.keys(FOOTAGE)) {
  for (const own of [true, false]) {
    const prefix = encodeClips(footage, own);
    const movie = movieOf(prefix, MINUTES);
    const run = await (own ? linkedRun(prefix, MINUTES) : importedRun(movie));
    const plain = measure([FFMPEG, '-v', 'error', '-i', movie, '-f', 'null', '-']);
    const graded = tickproof(verifying(run));
    const found = JSON.parse(graded.stdout).episodes[0].video.results.length;
    if (found !== Math.floor(MINUTES / 2))
      throw new Error(`${prefix} has a result every two minutes, and ${found} were found.`);
    const ratios = `${(plain.wall / graded.wall).toFixed(2)}x by the clock, ${(plain.cpu / graded.cpu).toFixed(2)}x by CPU`;
    console.log(`${prefix}, ${MINUTES} minutes: ffmpeg ${times(plain)}, verify ${times(graded)}: ${ratios}`);
    if (process.env.TICKPROOF_OTHER) {
      const other = measure([process.execPath, join(process.env.TICKPROOF_OTHER, 'bin/tickproof'), ...verifying(run)]);
      console.log(
        `  the other checkout ${times(other)}: this one takes ${(graded.cpu / other.cpu).toFixed(2)} times its CPU`,
      );
    }
    for (const path of [movie, run]) rmSync(path, { recursive: true });
  }
}

const lengths = [
  ['action-own', 10],
  ['puzzle-own', 10],
  ['puzzle-own', LONG_MINUTES],
];
for (const [prefix, minutes] of LONG_MINUTES > 0 ? lengths : []) {
  const run = await linkedRun(prefix, minutes);
  console.log(`${prefix}, ${minutes} minutes: verify and its ffmpeg processes peak at ${await peakMegabytes(run)} MB`);
  rmSync(run, { recursive: true });
}
