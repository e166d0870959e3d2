import { realpathSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { type Job, Worker } from 'bullmq';
import { messageOf, UsageError } from '../../model/errors.js';
import type { Findings } from '../../model/findings.js';
import { QUEUE_HINTS } from '../../model/hints.js';
import type { Source } from '../../store/source.js';
import { jobCount } from '../../system/threads.js';
import { causeOf, readFailureCode } from '../../system/user-file.js';
import { type EpisodeJob, lostJob } from '../job.js';
import { type EngineOptions, engineSettings } from '../options.js';
import { threadRunner } from '../threads.js';
import { connect, isRefusal, LEASE_MS, type QueueOptions } from './connect.js';
import { withParcel } from './parcel.js';

export interface WorkerOptions extends EngineOptions, QueueOptions {
  /** How many episodes to check at once. The default is one for each core. */
  jobs?: number;
  /** Refuse evidence outside this folder. */
  root?: string;
}

export interface RunningWorker {
  /** Stops at once. Other workers take over the episodes that were being checked. */
  close(): Promise<void>;
}

// A killed worker's episodes go to another within about ten seconds. One that kills five workers is given up.
const TAKEOVER = { lockDuration: 6000, stalledInterval: 2000, maxStalledCount: 4, runRetryDelay: 1000, drainDelay: 2 };
/** How long, in seconds, the id of a finished job stays listed when no `verify` takes it. */
const UNCLAIMED = { age: 3600 };

function checkReach({ path, entries }: Source, root: string | undefined): void {
  let real: string;
  try {
    real = realpathSync(path);
  } catch (error) {
    throw new Error(`the worker cannot see the evidence (${causeOf(error)}). It needs the same path as verify`);
  }
  const leaves = entries.some(
    (each) => each.kind === 'file' && (isAbsolute(each.path) || each.path.split('/').includes('..')),
  );
  if (leaves || (root !== undefined && !join(real, '/').startsWith(join(root, '/'))))
    throw new Error(QUEUE_HINTS.outsideRoot);
}

function realFolder(root: string): string {
  try {
    return realpathSync(root);
  } catch (error) {
    throw new UsageError(`Cannot read ${root}: ${causeOf(error)}.`, { code: readFailureCode(error) });
  }
}

/** BullMQ asks again at once, and in silence, when Redis refuses it, as a primary does that has become a replica. */
function restWhenRefused(worker: Worker, onRefusal: (cause: string) => void): void {
  let last = '';
  worker.on('error', (error) => {
    if (!isRefusal(error) || worker.isPaused()) return;
    // The rest names the script that was refused, which varies.
    const cause = error.message.replace(/\.? script: .*|\.$/s, '');
    if (cause !== last) onRefusal(cause);
    last = cause;
    void worker.pause(true);
    setTimeout(() => void (worker.closing ?? worker.resume()), TAKEOVER.runRetryDelay).unref();
  });
}

/** Checks episodes from a queue, with this machine's own engines. @throws UsageError unless Redis can hold one. */
export async function serveQueue(options: WorkerOptions): Promise<RunningWorker> {
  const { onNotice } = options;
  const concurrency = jobCount(options.jobs);
  const root = options.root === undefined ? undefined : realFolder(options.root);
  const { redis, shown, sealer, name, bullOptions } = await connect(options);
  // Always on other threads, so that a long replay does not keep this one from renewing its locks.
  const runner = await threadRunner(concurrency, engineSettings(options));
  let closing = false;

  async function check(job: EpisodeJob): Promise<Findings> {
    try {
      return await withParcel(job, (here) => {
        checkReach(here.source, job.parcel ? undefined : root);
        return runner.run(here);
      });
    } catch (error) {
      onNotice?.(`An episode was not checked: ${messageOf(error)}.`);
      return lostJob(messageOf(error));
    }
  }

  async function answer({ id = '', data }: Job<unknown>): Promise<string | null> {
    const job = sealer.open('job', id, data);
    if (!job) {
      // Taking a job that has lapsed makes its key again.
      await redis.pexpire(worker.toKey(id), LEASE_MS);
      onNotice?.('Dropped a job that has lapsed, or that the queue key did not seal.');
      return null;
    }
    const findings = await check(job);
    // A check that was cut short says nothing about the episode, so it is never answered.
    return closing ? new Promise(() => {}) : sealer.seal('findings', id, findings);
  }

  const kept = { removeOnComplete: UNCLAIMED, removeOnFail: UNCLAIMED };
  const worker = new Worker(name, answer, { ...bullOptions, concurrency, ...TAKEOVER, ...kept });
  restWhenRefused(worker, (cause) => onNotice?.(`Redis at ${shown}: ${cause}. Trying again.`));
  await worker.waitUntilReady();
  onNotice?.(`Taking episodes from ${shown}, ${concurrency} at a time, with the queue key ${sealer.keyId}.`);
  return {
    async close() {
      closing = true;
      await Promise.allSettled([worker.close(true), runner.close()]);
      redis.disconnect();
    },
  };
}
