import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue } from 'bullmq';
import pLimit from 'p-limit';
import { messageOf, UsageError } from '../../model/errors.js';
import type { Findings } from '../../model/findings.js';
import { QUEUE_HINTS } from '../../model/hints.js';
import { VERSION } from '../../system/home.js';
import { type EpisodeJob, type JobRunner, lostJob } from '../job.js';
import { connect, QUEUE } from './connect.js';

/** Enough to keep many workers busy, and few enough that Redis stays small. */
const MOST_QUEUED = 256;
const POLL_MS = 40;
const RECOUNT_MS = 1000;
const LONGEST_OUTAGE_MS = 300_000;
/** For the results of a `verify` that was stopped before it took them. */
const KEEP = { age: 3600 };

interface Waiting {
  job: EpisodeJob;
  sent: boolean;
  resolve(findings: Findings): void;
  reject(error: unknown): void;
}

/**
 * Runs jobs on workers. It polls, and sends again whatever Redis no longer has, so it needs no event to arrive
 * and no data to outlast a restart.
 * @throws UsageError when Redis does not answer.
 */
export async function queueRunner(url: string, onNotice?: (notice: string) => void): Promise<JobRunner> {
  const { redis, shown } = await connect(url, onNotice);
  // Events carry findings, which may be of held-out games, and nothing here reads them.
  const queue = new Queue<EpisodeJob, Findings>(QUEUE, { connection: redis, streams: { events: { maxLen: 1 } } });
  queue.on('error', () => {});
  const waiting = new Map<string, Waiting>();
  let closed = false;
  let answeredAt = performance.now();
  let lastFault = 'it does not answer';
  let idleCounts = 0;

  async function send(): Promise<void> {
    const unsent = [...waiting].filter(([, { sent }]) => !sent);
    if (unsent.length === 0) return;
    await queue.addBulk(
      unsent.map(([jobId, { job }]) => ({
        name: 'episode',
        data: job,
        opts: { jobId, removeOnComplete: KEEP, removeOnFail: KEEP },
      })),
    );
    for (const [, each] of unsent) each.sent = true;
  }

  async function collect(): Promise<void> {
    const ended = (await queue.getRanges(['completed', 'failed'], 0, -1)).filter((id) => waiting.has(id));
    const take = async (id: string) => {
      const job = await queue.getJob(id);
      if (!job) return;
      await queue.remove(id);
      waiting.get(id)?.resolve(job.returnvalue ?? lostJob(job.failedReason));
      waiting.delete(id);
    };
    await Promise.all(ended.map(take));
  }

  /** A job that only moved between two lists is sent again to no effect, since its id is still there. */
  async function recount(): Promise<void> {
    const known = new Set(await queue.getRanges(['waiting', 'active', 'completed', 'failed'], 0, -1));
    for (const [id, each] of waiting) each.sent &&= known.has(id);
    // Some Redis services do not list their clients.
    idleCounts =
      (await queue.getWorkersCount().catch(() => 0)) + (await queue.getActiveCount()) > 0 ? 0 : idleCounts + 1;
    if (idleCounts === 2) onNotice?.(`Waiting for a worker of version ${VERSION}. ${QUEUE_HINTS.startWorker(shown)}`);
  }

  async function poll(): Promise<void> {
    for (let countedAt = 0; !closed; await sleep(POLL_MS)) {
      try {
        if (waiting.size > 0) {
          await send();
          await collect();
        }
        if (waiting.size > 0 && performance.now() - countedAt > RECOUNT_MS) {
          await recount();
          countedAt = performance.now();
        }
        answeredAt = performance.now();
      } catch (error) {
        if (!closed && messageOf(error) !== lastFault)
          onNotice?.(`Redis at ${shown}: ${messageOf(error)}. Trying again.`);
        lastFault = messageOf(error);
      }
    }
  }

  const watchdog = setInterval(() => {
    if (performance.now() - answeredAt < LONGEST_OUTAGE_MS) return;
    const error = new UsageError(
      `Gave up on Redis at ${shown} after ${LONGEST_OUTAGE_MS / 60_000} minutes: ${lastFault}.`,
      { code: 'unavailable' },
    );
    for (const { reject } of waiting.values()) reject(error);
    waiting.clear();
  }, POLL_MS);
  void poll();

  const inWindow = pLimit(MOST_QUEUED);
  return {
    run: (job) =>
      inWindow(
        () => new Promise((resolve, reject) => waiting.set(randomUUID(), { job, sent: false, resolve, reject })),
      ),
    async close() {
      closed = true;
      inWindow.clearQueue();
      clearInterval(watchdog);
      redis.disconnect();
      await queue.close().catch(() => {});
    },
  };
}
