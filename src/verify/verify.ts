import { basename } from 'node:path';
import pLimit from 'p-limit';
import { bearsUnder } from '../grade/reviews.js';
import type { Policy } from '../grade/sheet.js';
import { untrustedSigners } from '../grade/standing.js';
import type { Sheet } from '../model/generated/sheet.js';
import { aliasesOf } from '../model/rubric.js';
import { withheld } from '../model/withheld.js';
import { count } from '../model/wording.js';
import { bytesIn, litterKind } from '../store/source.js';
import { jobCount } from '../system/threads.js';
import { checkRun, listJobs } from './check-run.js';
import type { EpisodeJob, JobRunner } from './job.js';
import { openLocator } from './locate.js';
import { engineSettings, readPolicy, type VerifyOptions } from './options.js';
import { setAsideGuesses } from './outsiders.js';
import { type PlannedRun, planRun } from './plan.js';
import { publish } from './publish.js';
import { type Located, setAside, type Unreadable } from './runs-in.js';
import { localRunner, thriftyRunner } from './threads.js';

/** How many runs are open at once for a queue, whose workers may be many. */
const RUNS_IN_QUEUE = 32;

export interface Verified {
  /** The run's path as the user would write it. */
  shown: string;
  /** The run's folder on disk, or null in a zip. */
  folder: string | null;
  sheet: Sheet;
  /** The pictures that the sheet names, in base64, by their path from it. */
  pictures: Record<string, string>;
}

/** Only the kinds of litter are named, since its paths could name a held-out game. */
function noticeSkipped({ skipped, holdsRuns }: Located, tell: (notice: string) => void): void {
  const kinds = new Set(skipped.map((name) => litterKind(basename(name))));
  if (kinds.size > 0) tell(`skipped what is not evidence: ${[...kinds].sort().join(', ')}.`);
  if (holdsRuns) tell('there is another run within it, which was not verified. Move that one out.');
}

function noticeAstray(graded: Sheet, policy: Policy, tell: (notice: string) => void): void {
  const evidence = new Set(graded.episodes.map((episode) => episode.evidence));
  const astray = policy.reviews.filter(
    ({ review }) => evidence.has(review.evidence) && !bearsUnder(review, graded.rubric?.digest),
  );
  if (astray.length > 0)
    tell(`${count(astray.length, 'review')} of this evidence did not apply, being made under another rubric.`);
}

/** A run that will be rejected for its signer is not worth a replay. */
function setAsideUntrusted({ run }: PlannedRun, { requireTrusted, trust }: Policy): void {
  if (!requireTrusted || untrustedSigners(run, trust).length === 0) return;
  for (const { problems } of run.episodes.filter((each) => each.problems.length === 0))
    problems.push({ code: 'not-checked', message: 'It was not checked, since its signer is not trusted.' });
}

/** A failure may quote any name in the evidence, and an episode that is in no run may be named after its game. */
function told(failure: Unreadable, { rubric }: Policy, { reveal }: VerifyOptions): Unreadable {
  if (reveal || aliasesOf(rubric?.rubric ?? null) === undefined) return { shown: failure.shown, error: failure.error };
  const { shown } = failure.around ?? failure;
  return { shown, error: withheld(`Cannot verify ${shown}`, failure.error) };
}

function startRunner(found: (Located | Unreadable)[], threads: number, options: VerifyOptions): Promise<JobRunner> {
  const engines = engineSettings(options);
  if (options.jobs !== undefined) return localRunner(threads, engines);
  const bytes = found.reduce((sum, each) => sum + ('error' in each ? 0 : bytesIn(each.source)), 0);
  return thriftyRunner(threads, engines, bytes);
}

/** Verifies runs that have been found, several at once on one runner, and gives them in order. */
async function* verifyLocated(
  found: (Located | Unreadable)[],
  policy: Policy,
  options: VerifyOptions,
  lent?: JobRunner,
): AsyncGenerator<Verified | Unreadable> {
  const most = jobCount(options.jobs);
  let runner: Promise<JobRunner> | undefined = lent && Promise.resolve({ run: lent.run, async close() {} });
  if (options.queue !== undefined) {
    runner = (await import('./queue/runner.js')).queueRunner({ ...options, queue: options.queue });
    await runner;
  }
  let done = 0;
  let total = 0;

  async function verifyOne(located: Located): Promise<Verified> {
    const planned = await planRun(located, policy.rubric);
    await setAsideGuesses(planned, policy);
    setAsideUntrusted(planned, policy);
    const jobs = listJobs(planned);
    total += jobs.length;
    options.onProgress?.(done, total);
    async function run(job: EpisodeJob) {
      runner ??= startRunner(found, found.length > 1 ? most : Math.min(most, jobs.length), options);
      const findings = await (await runner).run(job);
      options.onProgress?.(++done, total);
      return findings;
    }
    const { hides, ...published } = publish(planned, await checkRun(planned, jobs, { run }), policy, options.reveal);
    const { shown, folder } = (hides && located.around) || located;
    const tell = (notice: string) => options.onNotice?.(`${shown}: ${notice}`);
    noticeSkipped(located, tell);
    noticeAstray(published.sheet, policy, tell);
    return { shown, folder, ...published };
  }

  const inTurn = pLimit(options.queue === undefined ? most + 1 : RUNS_IN_QUEUE);
  const settle = (each: Located) =>
    inTurn(verifyOne, each).catch((error: unknown) => ({ ...setAside(each.shown, error), around: each.around }));
  const pending = found.map((each) => ('error' in each ? each : settle(each)));
  try {
    for (let next = pending.shift(); next; next = pending.shift()) {
      const result = await next;
      yield 'error' in result ? told(result, policy, options) : result;
    }
  } finally {
    inTurn.clearQueue();
    await runner?.then(
      (each) => each.close(),
      () => {},
    );
  }
}

/**
 * Verifies every run at the paths. One that cannot be read at all is given as an error, and the others go on.
 * `onFound` hears of them all before the first is checked.
 * @throws UsageError when the rubric, the trust file or a review cannot be used.
 */
export async function* verifyEach(
  paths: readonly string[],
  options: VerifyOptions & { onFound?(runs: Pick<Verified, 'shown' | 'folder'>[], unreadable: number): void } = {},
): AsyncGenerator<Verified | Unreadable> {
  const policy = readPolicy(options);
  const locator = openLocator(options);
  try {
    const found = await locator.locate(paths);
    const runs = found.flatMap((each) => ('error' in each ? [] : [each]));
    options.onFound?.(runs, found.length - runs.length);
    yield* verifyLocated(found, policy, options);
  } finally {
    locator.close();
  }
}

/**
 * Verifies one run: a folder, a bundle, or another benchmark's output. Bad evidence gives a sheet that rejects it.
 * @throws UsageError when the path holds no run or several, or the operator's files cannot be used.
 */
export async function verify(path: string, options: VerifyOptions = {}): Promise<Verified> {
  return verifyOn(undefined, path, options);
}

/** `verify`, with the episodes checked on a runner that the caller keeps open, and under a policy that it has read. */
export async function verifyOn(
  runner: JobRunner | undefined,
  path: string,
  options: VerifyOptions,
  policy = readPolicy(options),
): Promise<Verified> {
  const locator = openLocator(options);
  try {
    const found = await locator.locateOne(path).catch((error: unknown) => setAside(path, error));
    for await (const result of verifyLocated([found], policy, options, runner)) {
      if ('error' in result) throw result.error;
      return result;
    }
    throw new Error('A run that was found gave no result.');
  } finally {
    locator.close();
  }
}
