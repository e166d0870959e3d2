import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Job, Queue } from 'bullmq';
import pLimit from 'p-limit';
import { onExit } from 'signal-exit';
import { messageOf, UsageError } from '../../model/errors.js';
import type { Findings } from '../../model/findings.js';
import { QUEUE_HINTS } from '../../model/hints.js';
import { VERSION } from '../../system/home.js';
import { within } from '../../system/within.js';
import { type EpisodeJob, type JobRunner, lostJob } from '../job.js';
import { connect, LEASE_MS, type QueueOptions } from './connect.js';

/** Enough to keep many workers busy, and few enough that Redis stays small. */
const MOST_QUEUED = 256;
const MOST_FALSE_ANSWERS = 5;
const POLL_MS = 40;
const RENEW_MS = 1000;
const WITHDRAW_MS = 2000;
const LONGEST_OUTAGE_MS = 300_000;
/** Where BullMQ lists the ids of jobs. */
const LISTS = ['wait', 'active', 'completed', 'failed'];

interface Waiting {
  job: EpisodeJob;
  sent: boolean;
  falseAnswers: number;
  resolve(findings: Findings): void;
  reject(error: unknown): void;
}

/**
 * Runs jobs on workers. It polls, and sends again whatever Redis no longer has, so it needs no event to arrive
 * and no data to outlast a restart. Nothing from Redis reaches a sheet unless a worker sealed it.
 * @throws UsageError unless Redis can hold a queue.
 */
export async function queueRunner(options: QueueOptions): Promise<JobRunner> {
  const { onNotice } = options;
  const { redis, shown, sealer, name, bullOptions } = await connect(options);
  // Events repeat the findings, and nothing here reads them.
  const queue = new Queue<string, unknown>(name, { ...bullOptions, streams: { events: { maxLen: 1 } } });
  queue.on('error', () => {});
  const waiting = new Map<string, Waiting>();
  let closed = false;
  let answeredAt = performance.now();
  let lastFault = 'it does not answer';
  let idleCounts = 0;
  let warned = false;

  /** Puts off the expiry of jobs, so that only those of a killed `verify` lapse, and finds out which are gone. */
  async function renew(jobs: [string, Waiting][]): Promise<void> {
    await Promise.all([
      ...[...LISTS, 'events'].map((list) => redis.pexpire(queue.toKey(list), 2 * LEASE_MS)),
      ...jobs.map(async ([id, each]) => {
        each.sent = (await redis.pexpire(queue.toKey(id), LEASE_MS)) === 1;
      }),
    ]);
  }

  async function send(): Promise<void> {
    const unsent = [...waiting].filter(([, { sent }]) => !sent);
    if (unsent.length === 0) return;
    await queue.addBulk(
      unsent.map(([jobId, { job }]) => ({ name: 'episode', data: sealer.seal('job', jobId, job), opts: { jobId } })),
    );
    await renew(unsent);
  }

  /** Undefined where the job is to be sent again. */
  function findingsOf(id: string, each: Waiting, ended: Job<string, unknown>): Findings | undefined {
    const findings = sealer.open('findings', id, ended.returnvalue);
    if (findings) return findings;
    // The reason is not sealed, so its words stay off the sheet.
    if (ended.failedReason) return lostJob('the queue says that no worker could finish it');
    if (!warned) onNotice?.(`Dropped an answer that the queue key did not seal. Who else writes to ${shown}?`);
    warned = true;
    each.sent = false;
    return ++each.falseAnswers < MOST_FALSE_ANSWERS ? undefined : lostJob('no answer was sealed with the queue key');
  }

  async function take(id: string): Promise<void> {
    const ended = await queue.getJob(id);
    await queue.remove(id);
    const each = waiting.get(id);
    const findings = ended && each && !closed && findingsOf(id, each, ended);
    if (!findings) return;
    each.resolve(findings);
    waiting.delete(id);
  }

  async function collect(): Promise<void> {
    const ended = await queue.getRanges(['completed', 'failed'], 0, -1);
    await Promise.all(ended.filter((id) => waiting.has(id)).map(take));
  }

  async function lookForWorkers(): Promise<void> {
    // Some Redis services do not list their clients.
    const signs = (await queue.getWorkersCount().catch(() => 0)) + (await queue.getActiveCount());
    idleCounts = signs > 0 ? 0 : idleCounts + 1;
    if (idleCounts !== 2) return;
    const wanted = `a worker of version ${VERSION} with the queue key ${sealer.keyId}`;
    onNotice?.(`Waiting for ${wanted}. ${QUEUE_HINTS.startWorker(shown)}`);
  }

  async function poll(): Promise<void> {
    for (let renewedAt = 0; !closed; await sleep(POLL_MS)) {
      try {
        if (waiting.size > 0) {
          await send();
          await collect();
        }
        if (waiting.size > 0 && performance.now() - renewedAt > RENEW_MS) {
          await renew([...waiting]);
          await lookForWorkers();
          renewedAt = performance.now();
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
  const polling = poll();
  const inWindow = pLimit(MOST_QUEUED);

  /** BullMQ removes no job that a worker holds, and another may take it as soon as the lock has gone. */
  async function withdraw(id: string): Promise<void> {
    while ((await queue.remove(id)) === 0) await redis.del(`${queue.toKey(id)}:lock`);
  }

  async function close(): Promise<void> {
    closed = true;
    forgetSignals();
    inWindow.clearQueue();
    clearInterval(watchdog);
    const open = [...waiting.keys()];
    // Jobs may be on their way to Redis, so the poll ends first.
    const withdrawAll = () => polling.then(() => Promise.allSettled(open.map(withdraw)));
    if (open.length > 0) await within(WITHDRAW_MS, withdrawAll());
    redis.disconnect();
    await queue.close().catch(() => {});
  }

  const forgetSignals = onExit((_, signal) => {
    if (!signal) return undefined;
    // Later, since `close` changes the list of handlers that is being walked.
    void Promise.resolve()
      .then(close)
      .finally(() => process.kill(process.pid, signal));
    // This holds the signal back.
    return true;
  });

  return {
    run: (job) =>
      inWindow(
        () =>
          new Promise((resolve, reject) =>
            waiting.set(randomUUID(), { job, sent: false, falseAnswers: 0, resolve, reject }),
          ),
      ),
    close,
  };
}
