import { availableParallelism, loadavg } from 'node:os';
import { performance } from 'node:perf_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { isCaptured } from '../model/rubric.js';
import { bytesIn } from '../store/source.js';
import type { EpisodeJob, JobRunner } from './job.js';

/** The first jobs are slow, since the games are compiled during them. So they say nothing of the rest. */
const WARM_UP_SECONDS = 1;
const SAMPLE_SECONDS = 0.5;
/** A thread must warm up for itself, and start its own engines, which only this much work repays. */
const SECONDS_PER_THREAD = 4;
/** So much evidence is seconds of work in any format. */
const WORTH_THREADS_BYTES = 32 * 1024 * 1024;
const LOOK_MS = 250;

export interface Places {
  here: JobRunner;
  /** `most` is how many the work would repay. */
  startThreads(most: number): Promise<JobRunner>;
  /** A clock of the work that has been done here, in seconds. */
  spent(): number;
}

/** CPU time, and the waits for engines in other processes, less the part in which those waited for a core. */
export function secondsSpent(): number {
  const { user, system } = process.cpuUsage();
  const crowding = Math.max(1, (loadavg()[0] ?? 0) / availableParallelism());
  return (user + system) / 1e6 + performance.eventLoopUtilization().idle / 1000 / crowding;
}

/**
 * Runs jobs in this thread, and moves the rest to others once they look long enough to repay that. `totalBytes` is
 * the size of all the evidence to come. Recordings and saves always go to other threads, which have a limit on memory.
 */
export function spreadingRunner(totalBytes: number, { here, startThreads, spent }: Places): JobRunner {
  const inTurn = pLimit(1);
  const waiting = new Set<(threads: Promise<JobRunner>) => void>();
  const began = spent();
  let threads: Promise<JobRunner> | undefined;
  let [begunBytes, doneBytes] = [0, 0];
  let sample: { from: number; doneBytes: number } | undefined;

  function spread(most = Number.POSITIVE_INFINITY): void {
    clearInterval(timer);
    threads ??= startThreads(most);
    for (const move of waiting) move(threads);
    waiting.clear();
    inTurn.clearQueue();
  }

  function look(): void {
    const now = spent();
    if (now - began >= WARM_UP_SECONDS) sample ??= { from: now, doneBytes };
    if (!sample || now - sample.from < SAMPLE_SECONDS || begunBytes === sample.doneBytes) return;
    // The job under way counts as done, so this errs towards staying here.
    const secondsPerByte = (now - sample.from) / (begunBytes - sample.doneBytes);
    const repaid = Math.floor((secondsPerByte * (totalBytes - begunBytes)) / SECONDS_PER_THREAD);
    if (repaid > 1) spread(repaid);
  }
  const timer = setInterval(look, LOOK_MS).unref();

  async function runHere(job: EpisodeJob) {
    begunBytes += bytesIn(job.source);
    try {
      return await here.run(job);
    } finally {
      doneBytes = begunBytes;
    }
  }

  return {
    run: (job) =>
      new Promise((resolve) => {
        const move = (pool: Promise<JobRunner>) => resolve(pool.then((each) => each.run(job)));
        waiting.add(move);
        if (threads || totalBytes >= WORTH_THREADS_BYTES || isCaptured(job.rules)) return spread();
        void inTurn(async () => {
          // A replay never waits, and timers and signals must still be heard.
          await nextTurn();
          look();
          if (!waiting.delete(move)) return;
          const findings = runHere(job);
          resolve(findings);
          await Promise.allSettled([findings]);
        });
      }),
    async close() {
      clearInterval(timer);
      inTurn.clearQueue();
      // The jobs have been told already if the threads did not start.
      const started = await threads?.catch(() => undefined);
      await Promise.all([here.close(), started?.close()]);
    },
  };
}
