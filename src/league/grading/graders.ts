import { availableParallelism } from 'node:os';
import type { FastifyInstance } from 'fastify';
import type { Piscina } from 'piscina';
import { describeError, errnoOf } from '../../model/errors.js';
import { aliasesOf, type Rubric } from '../../model/rubric.js';
import { withheld } from '../../model/withheld.js';
import { jobCount, startThreads } from '../../system/threads.js';
import { after, within } from '../../system/within.js';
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
import {
  CLAIM_MS,
  claimWork,
  finish,
  type Graded,
  type Outcome,
  postpone,
  release,
  renewClaim,
  storeMeanwhile,
  type Work,
  waitOut,
} from './work.js';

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
/** An attempt that cannot be fetched, or is being verified, for this long stops waiting outside its agent's mean. */
const LONGEST_DELAY_MS = 3600_000;
const RELEASE_MS = 2000;

const TOO_LARGE = 'Verifying it takes more memory than the league gives one run.';
const FAILED = "Verifying it failed each time. The cause is in the log of the league's operator.";

const isUncounted = ({ kind, hasSheet }: Work) => kind === 'attempt' && !hasSheet;
const safely = (rubric: Rubric, error: unknown) => (aliasesOf(rubric) ? withheld('Cannot verify it', error) : error);

/** A wrong address or key stops the server at its start, and not each run later. */
async function checkQueue({ queue, queueKey }: GradingOptions, onNotice: (notice: string) => void) {
  if (queue === undefined) return undefined;
  const { connect } = await import('../../verify/queue/connect.js');
  (await connect({ queue, queueKey, onNotice })).redis.disconnect();
  return { queue, queueKey };
}

/** Has a server verify the runs that wait, for as long as it listens. @throws UsageError for a queue that is not there. */
export async function addGrading(
  app: FastifyInstance,
  league: League,
  scratch: string,
  options: GradingOptions,
): Promise<void> {
  const { db, folder, settings } = league;
  const { python, engines, engineTimeout } = options;
  const queue = await checkQueue(options, (notice) => app.log.info(notice));
  // One core is left to the clocks.
  const most = jobCount(options.jobs ?? (queue ? RUNS_IN_QUEUE : Math.max(1, availableParallelism() - 1)));
  const workerData: GraderData = {
    folder,
    places: { store: settings.store },
    scratch,
    engines: { python, engines, engineTimeout },
    queue,
  };
  const inHand = new Set<Work>();
  let threads: Promise<Piscina> | undefined;
  let reviews: GradeJob['reviews'] | undefined;
  let isClosing = false;

  async function onThread(job: GradeJob): Promise<Outcome | Outage> {
    if (isClosing) throw new Error('The server is stopping.');
    threads ??= startThreads('grader', queue ? 1 : most, {
      workerData,
      concurrentTasksPerWorker: queue ? most : 1,
      resourceLimits: { maxOldGenerationSizeMb: THREAD_HEAP_MB },
    });
    return (await threads).run(job);
  }

  const logFailure = ({ run, failures }: Work, cause: string) =>
    app.log.error({ run, failures, cause }, 'verifying failed');

  /** It has a thread of its own, since all the others may hang. */
  async function standIn(job: GradeJob): Promise<Graded> {
    const attempt = db.selectFrom('attempts').select('plan').where('id', '=', job.work.run);
    const plan = planOf(await attempt.executeTakeFirstOrThrow());
    const thread = await startThreads('grader', 1, { workerData });
    return thread.run({ ...job, plan }, { name: 'gradeUnseen' }).finally(() => thread.destroy());
  }

  /** Slow work is never cut short, since a long run may need the time. */
  function watchDelay(job: GradeJob, rubric: Rubric): NodeJS.Timeout {
    const { work } = job;
    return after(LONGEST_DELAY_MS, () => {
      logFailure(work, 'It has taken an hour, and goes on.');
      if (!isUncounted(work)) return;
      standIn(job)
        .then((graded) => storeMeanwhile(db, work, graded))
        .catch((error: unknown) => logFailure(work, describeError(safely(rubric, error))));
    }).unref();
  }

  /** What is to be stored, or else how the work is to be given back. */
  async function outcomeOf(job: GradeJob, rubric: Rubric): Promise<Outcome | typeof postpone> {
    const { work } = job;
    if (work.isSuspect) {
      logFailure(work, 'Each server that took it stopped.');
      return isUncounted(work) ? standIn(job) : postpone;
    }
    const isLastTry = work.failures >= FAULTS_TO_RETRY;
    const watch = watchDelay(job, rubric);
    let tried: Outcome | Outage;
    try {
      tried = await onThread(job).finally(() => clearTimeout(watch));
    } catch (error) {
      if (isClosing || !isLastTry || work.hasSheet) throw error;
      logFailure(work, describeError(safely(rubric, error)));
      if (work.kind === 'attempt') return standIn(job);
      return { refusal: errnoOf(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? TOO_LARGE : FAILED };
    }
    if ('outage' in tried) {
      logFailure(work, tried.outage);
      const isOverdue = isUncounted(work) && Date.now() - work.acceptedAt > LONGEST_DELAY_MS;
      return isOverdue ? standIn(job) : waitOut;
    }
    if ('refusal' in tried || !tried.hasFault) return tried;
    logFailure(work, 'An episode was not checked.');
    return isLastTry ? tried : postpone;
  }

  async function gradeOne(work: Work): Promise<void> {
    const { rubric, screenshots } = await findRubric(league, work.rubric);
    const changes = await reviewChanges(db);
    if (reviews?.changes !== changes) {
      const seals = (await standingReviews(db).select('seal').execute()).map(({ seal }) => seal);
      reviews = { seals, changes };
    }
    const job = { work, rubric: { rubric, screenshots }, reviews, trust: await trustOf(league) };
    const outcome = await outcomeOf(job, rubric).catch((error: unknown) => Promise.reject(safely(rubric, error)));
    if (typeof outcome === 'function') return outcome(db, work);
    if (await finish(db, work, outcome, job.reviews.changes))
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
  });
}
