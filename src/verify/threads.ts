import pLimit from 'p-limit';
import { openEngines } from '../formats/engines.js';
import type { EngineSettings } from '../model/engine.js';
import { messageOf } from '../model/errors.js';
import { makeScratch } from '../system/scratch.js';
import { startThreads } from '../system/threads.js';
import { tuneV8 } from '../system/v8.js';
import type { ThreadData } from './episode.worker.js';
import { type EpisodeJob, type JobRunner, lostJob, runJob } from './job.js';
import { secondsSpent, spreadingRunner } from './spreading.js';

/** The most that one job may hold. Past it the episode is unscored, and the others go on. */
const THREAD_HEAP_MB = 2048;

/** Over many games, copying callees into each one's code takes V8 longer than the copies save. */
const LESS_INLINING = '--max-inlined-bytecode-size-cumulative=150';
/** A short run would lose more by the change of flags than it gained. */
const JOBS_BEFORE_TUNING = 13;

function inThisThread(settings: EngineSettings): JobRunner {
  const engines = openEngines(settings);
  const inTurn = pLimit(1);
  let begun = 0;
  async function run(job: EpisodeJob) {
    if (++begun === JOBS_BEFORE_TUNING) await tuneV8(LESS_INLINING);
    return runJob(job, engines);
  }
  return { run: (job) => inTurn(run, job), close: engines.close };
}

/** Runs jobs on that many other threads. */
export async function threadRunner(threads: number, engines: EngineSettings): Promise<JobRunner> {
  // Signals reach only this thread, so it is the one to clear up after the others.
  const scratch = makeScratch();
  const pool = await startThreads('episode', threads, {
    resourceLimits: { maxOldGenerationSizeMb: THREAD_HEAP_MB },
    workerData: { engines, scratch: scratch.path } satisfies ThreadData,
  });
  let running = 0;
  return {
    async run(job) {
      running++;
      const findings = await pool
        .run(job)
        .catch((error: unknown) => lostJob(`its thread stopped: ${messageOf(error)}`));
      running--;
      return findings;
    },
    async close() {
      const arrived = new Int32Array(new SharedArrayBuffer(4));
      if (running === 0) {
        await Promise.allSettled(
          Array.from({ length: threads }, () => pool.run({ arrived, threads }, { name: 'close' })),
        );
      }
      await pool.destroy();
      scratch.remove();
    },
  };
}

/** Runs jobs on this machine, `threads` at a time. */
export async function localRunner(threads: number, engines: EngineSettings): Promise<JobRunner> {
  return threads > 1 ? threadRunner(threads, engines) : inThisThread(engines);
}

/** The same, but it starts the threads only if evidence of that size turns out to repay them. */
export async function thriftyRunner(threads: number, engines: EngineSettings, bytes: number): Promise<JobRunner> {
  const here = inThisThread(engines);
  if (threads <= 1) return here;
  const start = (most: number) => threadRunner(Math.min(threads, most), engines);
  return spreadingRunner(bytes, { here, startThreads: start, spent: secondsSpent });
}
