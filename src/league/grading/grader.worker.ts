// Verifies whole runs, away from the thread that carries players' sockets.
import { join } from 'node:path';
import { workerData } from 'piscina';
import { describeError } from '../../model/errors.js';
import { withheld } from '../../model/withheld.js';
import { download } from '../../store/objects.js';
import type { JobRunner } from '../../verify/job.js';
import { type EngineOptions, engineSettings } from '../../verify/options.js';
import type { QueueOptions } from '../../verify/queue/connect.js';
import { packParcel } from '../../verify/queue/parcel.js';
import { localRunner } from '../../verify/threads.js';
import { borrowScratch, type WithScratch } from '../lent-scratch.js';
import { keyIn, openStore, type Places } from '../places.js';
import type { AttemptPlan } from '../play/plan.js';
import { type GradeJob, grade, standIn } from './grade.js';
import type { Graded, Outcome } from './work.js';

export interface GraderData {
  folder: string;
  places: Places;
  engines: EngineOptions;
  queue?: Pick<QueueOptions, 'queue' | 'queueKey'>;
}

const { folder, places, engines, queue }: GraderData = workerData;
const key = keyIn(folder);
const store = openStore(folder, places);
let connection: Promise<JobRunner> | undefined;

function connected(options: QueueOptions): Promise<JobRunner> {
  connection ??= import('../../verify/queue/runner.js')
    .then(({ queueRunner }) => queueRunner(options))
    .catch((error: unknown) => {
      connection = undefined;
      throw error;
    });
  return connection;
}

/** Sends each episode to the workers with its files. One whose files cannot travel is checked here. */
async function throughQueue(options: QueueOptions, here: JobRunner, zip: string, object: string): Promise<JobRunner> {
  const workers = await connected(options);
  const url = await store.linkTo?.(object);
  return {
    async run(job) {
      const packed = await packParcel(job, job.source.path === zip ? url : undefined);
      return packed ? workers.run(packed) : here.run(job);
    },
    close: here.close,
  };
}

/** The run could not be fetched, or its workers reached, or the machine had no room, so nothing is known against it. */
export interface Outage {
  outage: string;
  /** The run itself may have taken the room. */
  mayBeOwn?: boolean;
}

export default async function gradeStored(job: WithScratch<GradeJob>): Promise<Outcome | Outage> {
  const zip = join(borrowScratch(job), 'bundle.zip');
  const here = await localRunner(1, engineSettings(engines));
  let runner: JobRunner | undefined;
  try {
    await download(store, job.work.object, zip);
    runner = queue ? await throughQueue(queue, here, zip, job.work.object) : here;
    return await grade(job, zip, runner, key);
  } catch (error) {
    if (!runner) return { outage: describeError(error) };
    const { code, message } = withheld('Cannot verify it', error);
    if (code !== 'unavailable' && code !== 'io') throw error;
    return { outage: message, mayBeOwn: code === 'io' };
  } finally {
    await here.close();
  }
}

export async function gradeUnseen(job: WithScratch<GradeJob & { plan: AttemptPlan }>): Promise<Graded> {
  return standIn(job, join(borrowScratch(job), 'run'), key);
}
