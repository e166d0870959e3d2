import { setTimeout as sleep } from 'node:timers/promises';
import { UnscoredError } from '../../model/errors.js';
import { milliseconds, recordingSeconds } from '../../video/chunks.js';
import type { Display } from '../../video/write/display.js';
import { KEYFRAME_SECONDS } from '../../video/write/encoding.js';
import { type Grab, grabDisplay } from '../../video/write/grab.js';
import { indexFiles, withChunk } from '../../video/write/table.js';
import { type FollowedLog, LogFault } from './logs.js';
import { checkpoint, type OpenCapture } from './open-capture.js';
import { SaveFault, type SaveFolder, watchSave } from './watch-save.js';

/** Why a recording stopped: the time was up, a signal, `end` in another process, or the display went away. */
export type Stop = 'budget' | 'signal' | 'request' | 'lost';

/** What to record, for a capture or for a trial. */
export interface RecordingJob {
  budgetSeconds: number;
  save: SaveFolder | undefined;
  /** Whether notices leave out the game's paths and file names. */
  isDiscreet: boolean;
  chunkSeconds?: number;
  signal?: AbortSignal;
  isAskedToStop?(): boolean;
  onRecording?(secondsLeft: number): void;
  /** Called as play ends, before the last look at the save. */
  onStop?(): void;
  onNotice?(notice: string): void;
}

const CHUNK_SECONDS = 10;
const LOOK_MS = 1000;
const STOP_LOOK_MS = 100;
/** A crash gives back about this much of the budget at most, however long a chunk is. */
const UNSEALED_SECONDS = 2;
/** How long ffmpeg is given to reach the end of the budget by itself. */
const LAST_FRAMES_MS = 2000;
/** On a busy machine ffmpeg reaches it sooner than the clock here does, which is not a display that went away. */
const CLOCKS_APART_SECONDS = 1;
/** Less than this is too little to record, and is no more than the length of the last frames. */
export const SPENT_SECONDS = 0.25;

/** The seconds of budget used. The wall clock may be set back, and the steady one stops while the machine sleeps. */
function clockFrom(used: number): () => number {
  const wall = Date.now();
  const steady = performance.now();
  return () => Math.round(used * 1000 + Math.max(Date.now() - wall, performance.now() - steady)) / 1000;
}

/** Each call seals the time used, which runs ahead of the chunks: a crash, or a stop after a suspension, leaves a gap. */
function watchClock(capture: OpenCapture, clock: () => number, budget: number): (last: boolean) => Promise<void> {
  return async (last) => {
    const used = Math.min(clock(), budget);
    if (used - capture.state.seconds < (last ? SPENT_SECONDS : UNSEALED_SECONDS)) return;
    capture.state.seconds = used;
    checkpoint(capture);
  };
}

async function sealChunks(capture: OpenCapture, grab: Grab, from: number, budget: number): Promise<void> {
  const { episode, state } = capture;
  for await (const path of grab.chunks) {
    // A service manager's signal also reaches the ffmpeg that lists a chunk, and that must not cost the chunk.
    const again = (error: unknown) => (error instanceof UnscoredError ? indexFiles([path]) : Promise.reject(error));
    for (const file of await indexFiles([path]).catch(again)) {
      const start = milliseconds(from) + file.index.origin;
      const { table, piece } = await withChunk(state.video, file, start, KEYFRAME_SECONDS);
      await episode.adopt(piece.file, piece.path);
      state.video = table;
      state.seconds = Math.max(state.seconds, Math.min(recordingSeconds(table.chunks), budget));
      checkpoint(capture);
    }
  }
}

/** Looks each second, and once more at the end. A fault in the user's files is told once, and stops nothing. */
async function keepLooking(
  job: RecordingJob,
  over: AbortSignal,
  look: (last: boolean) => Promise<unknown>,
): Promise<void> {
  let told = '';
  for (let last = false; !last; await sleep(LOOK_MS, null, { signal: over }).catch(() => {})) {
    last = over.aborted;
    try {
      await look(last);
      told = '';
    } catch (error) {
      if (!(error instanceof LogFault || error instanceof SaveFault)) throw error;
      const advice = error instanceof LogFault ? 'Mend it, and the rest of the log will be sealed.' : '';
      const unread = error instanceof LogFault ? 'A log has a bad line.' : 'The save cannot be read just now.';
      if (error.message !== told)
        job.onNotice?.(`${job.isDiscreet ? unread : error.message} The recording is not affected. ${advice}`.trim());
      told = error.message;
    }
  }
}

async function nextStop(job: RecordingJob, clock: () => number, ended: AbortSignal): Promise<Stop> {
  for (;;) {
    const left = job.budgetSeconds - clock();
    if (left <= 0) return 'budget';
    if (job.signal?.aborted) return 'signal';
    if (job.isAskedToStop?.()) return 'request';
    if (ended.aborted) return 'lost';
    await sleep(Math.min(STOP_LOOK_MS, left * 1000));
  }
}

/** Records for the rest of the budget, sealing chunks, saves and logs as they come, until something stops it. */
export async function recordDisplay(
  job: RecordingJob,
  capture: OpenCapture,
  display: Display,
  logs: FollowedLog[],
): Promise<Stop> {
  const { state, episode } = capture;
  const { chunkSeconds = CHUNK_SECONDS, save, onRecording, signal } = job;
  const from = state.seconds;
  const budget = job.budgetSeconds;
  // A movie starts at 0. After a crash that left no chunk, only a short first one is put there, and the rest in place.
  const firstSeconds = from > 0 && !state.video ? KEYFRAME_SECONDS : chunkSeconds;
  const grab = await grabDisplay(display, episode.scratch, { seconds: budget - from, chunkSeconds, firstSeconds });
  const clock = clockFrom(from);
  const over = new AbortController();
  const looks = [watchClock(capture, clock, budget), ...logs.map((log) => () => log('wait'))];
  if (save) looks.push(watchSave(capture, save, clock));
  const work = [sealChunks(capture, grab, from, budget), ...looks.map((look) => keepLooking(job, over.signal, look))];
  for (const part of [grab.over, ...work]) part.finally(() => over.abort()).catch(() => {});

  let stop: Stop;
  try {
    onRecording?.(budget - from);
    stop = await nextStop(job, clock, over.signal);
    job.onStop?.();
    over.abort();
    if (stop === 'budget') await Promise.race([grab.over, sleep(LAST_FRAMES_MS, null, { ref: false })]);
  } finally {
    over.abort();
    // A service manager signals ffmpeg as well, and its ending is then no fault.
    work.push(grab.stop().catch((error: unknown) => (signal?.aborted ? undefined : Promise.reject(error))));
    await Promise.allSettled(work);
  }
  await Promise.all(work);
  const slack = stop === 'lost' ? CLOCKS_APART_SECONDS : SPENT_SECONDS;
  if (stop === 'budget' || state.seconds > budget - slack) state.seconds = budget;
  checkpoint(capture);
  return state.seconds === budget ? 'budget' : stop;
}
