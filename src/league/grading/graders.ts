import { availableParallelism } from 'node:os';
import type { FastifyInstance } from 'fastify';
import type { Piscina } from 'piscina';
import type { RunPlan } from '../../formats/native/write/run-writer.js';
import { describeError, errnoOf } from '../../model/errors.js';
import { aliasesOf, type Rubric } from '../../model/rubric.js';
import { withheld } from '../../model/withheld.js';
import { makeScratch } from '../../system/scratch.js';
import { jobCount, startThreads } from '../../system/threads.js';
import { within } from '../../system/within.js';
import type { EngineOptions } from '../../verify/options.js';
import type { QueueKeySource } from '../../verify/queue/key.js';
import { repeat } from '../chores.js';
import { reviewChanges, standingReviews } from '../disputes/reviews.js';
import type { League } from '../league.js';
import { planOf } from '../play/plan.js';
import { findRubric } from '../rubrics.js';
import { trustOf } from '../trust.js';
import type { GradeJob } from './grade.js';
import type { GraderData, Outage } from './grader.worker.js';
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
/** That takes about an hour. An attempt whose run still cannot be fetched then stops waiting outside the mean. */
const OUTAGES_TO_RETRY = 20;
const RELEASE_MS = 2000;

const TOO_LARGE = 'Verifying it takes more memory than the league gives one run.';
const FAILED = "Verifying it failed each time. The cause is in the log of the league's operator.";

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

  async function onThread<Result>(name: string, job: GradeJob & { plan?: RunPlan }): Promise<Result> {
    if (isClosing) throw new Error('The server is stopping.');
    threads ??= startThreads('grader', queue ? 1 : most, {
      workerData,
      concurrentTasksPerWorker: queue ? most : 1,
      resourceLimits: { maxOldGenerationSizeMb: THREAD_HEAP_MB },
    });
    return (await threads).run(job, { name });
  }

  const logFailure = ({ run, failures }: Work, cause: string) =>
    app.log.error({ run, failures: failures + 1, cause }, 'verifying failed');

  /** What stands for a run whose verifying keeps failing. */
  async function inPlaceOf(job: GradeJob, error: unknown): Promise<Outcome> {
    const { run, kind } = job.work;
    if (kind === 'submission') return { refusal: errnoOf(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? TOO_LARGE : FAILED };
    const attempt = await db.selectFrom('attempts').select('plan').where('id', '=', run).executeTakeFirstOrThrow();
    return onThread('gradeUnseen', { ...job, plan: planOf(attempt).run });
  }

  /** Undefined where it is to be tried again, with nothing stored. */
  async function outcomeOf(job: GradeJob, rubric: Rubric): Promise<Outcome | undefined> {
    const { work } = job;
    const told = (error: unknown) => describeError(aliasesOf(rubric) ? withheld('Cannot verify it', error) : error);
    const tried = await onThread<Outcome | Outage>('default', job).catch((error: unknown) => ({ error }));
    if (isClosing) return undefined;
    if (!('error' in tried || 'outage' in tried)) {
      if ('refusal' in tried || !tried.hasFault) return tried;
      logFailure(work, 'An episode was not checked.');
      return work.failures < FAULTS_TO_RETRY ? undefined : tried;
    }
    const isOutage = 'outage' in tried;
    logFailure(work, isOutage ? tried.outage : told(tried.error));
    const mayWait = isOutage
      ? work.kind === 'submission' || work.failures < OUTAGES_TO_RETRY
      : work.failures < FAULTS_TO_RETRY;
    if (mayWait || work.hasSheet) return undefined;
    return inPlaceOf(job, isOutage ? undefined : tried.error).catch(
      (error: unknown) => void logFailure(work, told(error)),
    );
  }

  async function gradeOne(work: Work): Promise<void> {
    const { rubric, screenshots } = await findRubric(league, work.rubric);
    const changes = await reviewChanges(db);
    const reviews = (await standingReviews(db).select('seal').execute()).map(({ seal }) => seal);
    const job = { work, rubric: { rubric, screenshots }, trust: await trustOf(league), reviews };
    const outcome = await outcomeOf(job, rubric);
    if (isClosing) return;
    if (!outcome) return postpone(db, work);
    if (await finish(db, work, outcome, changes))
      app.log.info({ run: work.run, rubric: work.rubric }, 'sheet' in outcome ? 'stored a sheet' : 'refused a run');
  }

  async function attend(work: Work): Promise<void> {
    try {
      await gradeOne(work);
    } catch (error) {
      if (isClosing) return;
      logFailure(work, describeError(error));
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
