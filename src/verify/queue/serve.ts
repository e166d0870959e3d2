import { realpathSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { Worker } from 'bullmq';
import { UsageError } from '../../model/errors.js';
import type { Findings } from '../../model/findings.js';
import { QUEUE_HINTS } from '../../model/hints.js';
import type { Source } from '../../store/source.js';
import { jobCount } from '../../system/threads.js';
import { causeOf, readFailureCode } from '../../system/user-file.js';
import type { EpisodeJob } from '../job.js';
import { type EngineOptions, engineSettings } from '../options.js';
import { threadRunner } from '../threads.js';
import { connect, QUEUE } from './connect.js';

export interface WorkerOptions extends EngineOptions {
  /** The URL of the Redis server. */
  queue: string;
  /** How many episodes to check at once. The default is one for each core. */
  jobs?: number;
  /** Refuse evidence outside this folder. */
  root?: string;
  onNotice?(notice: string): void;
}

export interface RunningWorker {
  /** Stops at once. Other workers take over the episodes that were being checked. */
  close(): Promise<void>;
}

// A killed worker's episodes go to another within about ten seconds. One that kills five workers is given up.
const TAKEOVER = { lockDuration: 6000, stalledInterval: 2000, maxStalledCount: 4, runRetryDelay: 1000, drainDelay: 2 };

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

/** Checks episodes from a queue, with this machine's own engines. @throws UsageError when Redis does not answer. */
export async function serveQueue(options: WorkerOptions): Promise<RunningWorker> {
  const concurrency = jobCount(options.jobs);
  const root = options.root === undefined ? undefined : realFolder(options.root);
  const { redis, shown } = await connect(options.queue, options.onNotice);
  // Always on other threads, so that a long replay does not keep this one from renewing its locks.
  const runner = await threadRunner(concurrency, engineSettings(options));
  let closing = false;

  async function check({ data }: { data: EpisodeJob }): Promise<Findings> {
    checkReach(data.source, root);
    const findings = await runner.run(data);
    // A check that was cut short says nothing about the episode, so it is never answered.
    return closing ? new Promise(() => {}) : findings;
  }

  const worker = new Worker<EpisodeJob, Findings>(QUEUE, check, { connection: redis, concurrency, ...TAKEOVER });
  worker.on('error', () => {});
  worker.on('failed', (_, error) => options.onNotice?.(`An episode was not checked: ${error.message}.`));
  await worker.waitUntilReady();
  options.onNotice?.(`Taking episodes from ${shown}, ${concurrency} at a time.`);
  return {
    async close() {
      closing = true;
      await Promise.allSettled([worker.close(true), runner.close()]);
      redis.disconnect();
    },
  };
}
