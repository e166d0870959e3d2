import { availableParallelism } from 'node:os';
import type { FastifyInstance } from 'fastify';
import type { Piscina } from 'piscina';
import { describeError, errnoOf } from '../../model/errors.js';
import { aliasesOf } from '../../model/rubric.js';
import { withheld } from '../../model/withheld.js';
import { makeScratch } from '../../system/scratch.js';
import { jobCount, startThreads } from '../../system/threads.js';
import { within } from '../../system/within.js';
import type { EngineOptions } from '../../verify/options.js';
import type { QueueKeySource } from '../../verify/queue/key.js';
import { repeat } from '../chores.js';
import { reviewSeals } from '../disputes/reviews.js';
import type { League } from '../league.js';
import { findRubric } from '../rubrics.js';
import { trustOf } from '../trust.js';
import type { GradeJob } from './grade.js';
import type { GraderData } from './grader.worker.js';
import { CLAIM_MS, claimWork, finish, type Outcome, postpone, release, renewClaim, type Work } from './work.js';

export interface GradingOptions extends EngineOptions {
  /** How many runs this server verifies at once. */
  jobs?: number;
  /** The URL of a Redis server. Workers then check the episodes. */
  queue?: string;
  queueKey?: QueueKeySource;
}

const RUNS_IN_QUEUE = 8;
const THREAD_HEAP_MB = 2048;
/** After this many failures, a sheet that blames the verifier is better than none. */
const FAULTS_TO_RETRY = 3;
const RELEASE_MS = 2000;

/** A wrong address or key stops the server at its start, and not each run later. */
async function checkQueue({ queue, queueKey }: GradingOptions, onNotice: (notice: string) => void) {
  if (queue === undefined) return undefined;
  const { connect } = await import('../../verify/queue/connect.js');
  (await connect({ queue, queueKey, onNotice })).redis.disconnect();
  return { queue, queueKey };
}

/** Has a server verify the runs that wait, for as long as it listens. @throws UsageError for a queue that is not there. */
export async function addGrading(app: FastifyInstance, league: League, options: GradingOptions): Promise<void> {
  const { db, folder, settings } = league;
  const { python, engines, engineTimeout } = options;
  const queue = await checkQueue(options, (notice) => app.log.info(notice));
  // One core is left to the clocks.
  const most = jobCount(options.jobs ?? (queue ? RUNS_IN_QUEUE : Math.max(1, availableParallelism() - 1)));
  const scratch = makeScratch();
  const workerData: GraderData = {
    folder,
    places: { store: settings.store },
    scratch: scratch.path,
    engines: { python, engines, engineTimeout },
    queue,
  };
  const inHand = new Set<Work>();
  let threads: Promise<Piscina> | undefined;
  let isClosing = false;

  async function onThread(job: GradeJob): Promise<Outcome> {
    if (isClosing) throw new Error('The server is stopping.');
    threads ??= startThreads('grader', queue ? 1 : most, {
      workerData,
      concurrentTasksPerWorker: queue ? most : 1,
      resourceLimits: { maxOldGenerationSizeMb: THREAD_HEAP_MB },
    });
    return (await threads).run(job);
  }

  async function gradeOne(work: Work): Promise<void> {
    const { rubric, screenshots } = await findRubric(league, work.rubric);
    const reviews = await reviewSeals(db);
    const job = { work, rubric: { rubric, screenshots }, trust: await trustOf(league), reviews };
    const outcome = await onThread(job).catch((error: unknown): Outcome => {
      const ranOutOfMemory = errnoOf(error) === 'ERR_WORKER_OUT_OF_MEMORY';
      if (ranOutOfMemory && work.kind === 'submission' && work.failures >= FAULTS_TO_RETRY)
        return { refusal: 'Verifying it takes more memory than the league gives one run.' };
      throw aliasesOf(rubric) ? withheld('Cannot verify it', error) : error;
    });
    if ('hasFault' in outcome && outcome.hasFault && work.failures < FAULTS_TO_RETRY)
      throw new Error('An episode was not checked.');
    if (await finish(db, work, outcome, reviews.length))
      app.log.info({ run: work.run, rubric: work.rubric }, 'sheet' in outcome ? 'verified a run' : 'refused a run');
  }

  async function attend(work: Work): Promise<void> {
    try {
      await gradeOne(work);
    } catch (error) {
      if (isClosing) return;
      app.log.error({ run: work.run, failures: work.failures + 1, cause: describeError(error) }, 'verifying failed');
      await postpone(db, work);
    }
  }

  let hands = 0;
  /** Goes on until nothing is due. Where the database fails, the claim lapses by itself. */
  async function keepWorking(first: Work): Promise<void> {
    for (let work: Work | undefined = first; work && !isClosing; work = await claimWork(db)) {
      const held = work;
      inHand.add(held);
      await attend(held).finally(() => inHand.delete(held));
      if (isClosing) return;
    }
  }

  repeat(app, 'grading', 100, async () => {
    while (hands < most && !isClosing) {
      const work = await claimWork(db);
      if (!work) return;
      hands++;
      void keepWorking(work)
        .catch((err: unknown) => app.log.error({ err, chore: 'grading' }, 'a chore failed'))
        .finally(() => hands--);
    }
  });
  repeat(app, 'claims', CLAIM_MS / 4, () => Promise.all([...inHand].map((work) => renewClaim(db, work))));
  app.addHook('onClose', async () => {
    isClosing = true;
    await within(RELEASE_MS, Promise.allSettled([...inHand].map((work) => release(db, work))));
    await (await threads)?.destroy();
    scratch.remove();
  });
}
