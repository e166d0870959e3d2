import { availableParallelism } from 'node:os';
import type { FastifyInstance } from 'fastify';
import type { Piscina } from 'piscina';
import { describeError, UsageError } from '../../model/errors.js';
import { aliasesOf, type Rubric } from '../../model/rubric.js';
import { withheld } from '../../model/withheld.js';
import { jobCount } from '../../system/threads.js';
import { after, within } from '../../system/within.js';
import type { EngineOptions } from '../../verify/options.js';
import type { QueueKeySource } from '../../verify/queue/key.js';
import { repeat } from '../chores.js';
import { reviewChanges, standingReviews } from '../disputes/reviews.js';
import type { League } from '../league.js';
import { lendScratch } from '../lent-scratch.js';
import { planOf } from '../play/plan.js';
import { findRubric } from '../rubrics.js';
import { startServerThreads } from '../threads.js';
import { trustOf } from '../trust.js';
import type { GradeJob } from './grade.js';
import type { GraderData, Outage } from './grader.worker.js';
import {
  afterDeaths,
  afterError,
  afterOutage,
  afterOutcome,
  isUncounted,
  LONGEST_DELAY_MS,
  type Next,
} from './outcome.js';
import {
  CLAIM_MS,
  claimWork,
  finish,
  type Graded,
  isWhole,
  type Outcome,
  postpone,
  release,
  renewClaim,
  storeMeanwhile,
  type Work,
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
/** A try that has lasted this long goes on beside the others, so that it holds up nobody else's run. */
const SLOW_MS = 300_000;
/** How many more may do so than the server has jobs. */
const MORE_ASIDE = 3;
const LONGEST_TRY_MS = 24 * 3600_000;
const IDLE_THREAD_MS = 60_000;
const RELEASE_MS = 2000;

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
    engines: { python, engines, engineTimeout },
    queue,
  };
  /** Each try that is under way, with what cuts it short. */
  const inHand = new Map<Work, AbortController>();
  const slow = new Set<Work>();
  let threads: Promise<Piscina> | undefined;
  let reviews: GradeJob['reviews'] | undefined;
  let isClosing = false;

  /** Each run has a thread to itself, so that one can be ended, or run out of memory, and harm no other. */
  async function onThread(job: GradeJob, signal: AbortSignal): Promise<Outcome | Outage> {
    if (isClosing) throw new Error('The server is stopping.');
    threads ??= startServerThreads(app.log, 'grader', 1, {
      workerData,
      maxThreads: 2 * most + MORE_ASIDE,
      idleTimeout: IDLE_THREAD_MS,
      resourceLimits: { maxOldGenerationSizeMb: THREAD_HEAP_MB },
    });
    const pool = await threads;
    return lendScratch(scratch, job, (lent) => pool.run(lent, { signal })).catch((error: unknown) => {
      // No error of a thread's keeps its class, so this is the want of a folder.
      if (error instanceof UsageError) return { outage: describeError(error) };
      throw error;
    });
  }

  const logFailure = ({ run, failures }: Work, cause: string) =>
    app.log.error({ run, failures, cause }, 'verifying failed');

  /** It has a thread of its own, since all the others may hang. */
  async function standIn(job: GradeJob): Promise<Graded> {
    const thread = await startServerThreads(app.log, 'grader', 1, { workerData });
    return lendScratch(scratch, job, (lent) => thread.run(lent, { name: 'gradeUnseen' })).finally(() =>
      thread.destroy(),
    );
  }

  function watchDelay(job: GradeJob, rubric: Rubric, ending: AbortController): NodeJS.Timeout[] {
    const { work } = job;
    function countMeanwhile(): void {
      logFailure(work, 'It has taken an hour, and goes on.');
      if (!isUncounted(work)) return;
      standIn(job)
        .then((graded) => storeMeanwhile(db, work, graded))
        .catch((error: unknown) => logFailure(work, describeError(safely(rubric, error))));
    }
    function cutShort(): void {
      logFailure(work, 'It has taken a day, and is ended.');
      ending.abort();
    }
    const watches = [after(SLOW_MS, () => slow.add(work)), after(LONGEST_DELAY_MS, countMeanwhile)];
    return [...watches, after(LONGEST_TRY_MS, cutShort)].map((watch) => watch.unref());
  }

  async function tryOnce(job: GradeJob, rubric: Rubric, ending: AbortController): Promise<Next> {
    const { work } = job;
    if (work.isOpen) return 'no-score';
    if (work.isSuspect) {
      logFailure(work, 'Each server that took it stopped.');
      return afterDeaths(work);
    }
    const watches = watchDelay(job, rubric, ending);
    try {
      const tried = await onThread(job, ending.signal);
      if ('outage' in tried) {
        logFailure(work, tried.outage);
        return afterOutage(work, tried);
      }
      if ('sheet' in tried && !isWhole(tried))
        logFailure(work, `An episode was not checked: ${tried.uncheckedFor.join(', ')}.`);
      return afterOutcome(work, tried);
    } catch (error) {
      if (isClosing) throw error;
      if (!ending.signal.aborted) logFailure(work, describeError(safely(rubric, error)));
      return afterError(work, error);
    } finally {
      watches.forEach(clearTimeout);
    }
  }

  async function gradeOne(work: Work, ending: AbortController): Promise<void> {
    const { rubric, screenshots } = await findRubric(league, work.rubric);
    const changes = await reviewChanges(db);
    if (reviews?.changes !== changes) {
      const seals = (await standingReviews(db).select('seal').execute()).map(({ seal }) => seal);
      reviews = { seals, changes };
    }
    const planned = db.selectFrom('attempts').select('plan').where('id', '=', work.run);
    const plan = work.kind === 'attempt' ? planOf(await planned.executeTakeFirstOrThrow()) : undefined;
    const job = { work, plan, rubric: { rubric, screenshots }, reviews, trust: await trustOf(league) };
    const next = await tryOnce(job, rubric, ending);
    if (typeof next === 'function') return next(db, work);
    const outcome =
      next === 'no-score' ? await standIn(job).catch((error: unknown) => Promise.reject(safely(rubric, error))) : next;
    if (await finish(db, work, outcome, job.reviews.changes))
      app.log.info({ run: work.run, rubric: work.rubric }, 'sheet' in outcome ? 'stored a sheet' : 'refused a run');
  }

  async function attend(work: Work): Promise<void> {
    const ending = new AbortController();
    inHand.set(work, ending);
    try {
      await gradeOne(work, ending);
    } catch (error) {
      if (isClosing) return;
      logFailure(work, describeError(error));
      await postpone(db, work);
    } finally {
      inHand.delete(work);
      slow.delete(work);
    }
  }

  const hasRoom = () => inHand.size - Math.min(slow.size, most + MORE_ASIDE) < most;

  /** Where the database fails, a claim lapses by itself. */
  async function takeWork(): Promise<void> {
    while (hasRoom() && !isClosing) {
      // Or one entrant's bundles could take every place that is kept for slow runs.
      const work = await claimWork(
        db,
        Array.from(slow, ({ entrant }) => entrant),
      );
      if (!work) return;
      if (isClosing) return release(db, work);
      void attend(work)
        .catch((err: unknown) => app.log.error({ err, chore: 'grading' }, 'a chore failed'))
        .finally(wake);
    }
  }

  const wake = repeat(app, 'grading', 100, takeWork);
  repeat(app, 'claims', CLAIM_MS / 4, () =>
    Promise.all(Array.from(inHand, async ([work, ending]) => (await renewClaim(db, work)) || ending.abort())),
  );
  app.addHook('onClose', async () => {
    isClosing = true;
    await within(RELEASE_MS, Promise.allSettled(Array.from(inHand.keys(), (work) => release(db, work))));
    await (await threads)?.destroy();
  });
}
