// Verifying is work that lies in the database until its result does. Any server takes it, and any takes it over.
import { randomUUID } from 'node:crypto';
import type { ProblemCode } from '../../model/problems.js';
import { insertAll } from '../database/insert-all.js';
import type { Database, GradedEpisode, StoredRun } from '../database/tables.js';
import { reviewChanges } from '../disputes/reviews.js';
import { nextRevision, TURN } from '../runs.js';

/** Work whose server has not renewed its claim for this long goes to another. */
export const CLAIM_MS = 6000;
/** A few restarts in a row may be anyone's doing. After this many, the run itself may be what kills its servers. */
const MOST_LAPSES = 8;
/** The verifier's own fault on a submission is tried again this often, which takes most of a day. */
const MOST_RETRIES = 16;
const LONGEST_WAIT_MS = 30_000;
const LONGEST_PAUSE_MS = 300_000;
const LONGEST_RETRY_MS = 7 * 24 * 3600_000;

export interface Work extends Pick<StoredRun, 'entrant' | 'kind' | 'object' | 'acceptedAt'> {
  run: string;
  rubric: string;
  /** The rubric that the run was played or submitted under. */
  ownRubric: string;
  failures: number;
  turn: number;
  hasSheet: boolean;
  /** Its sheet has every episode checked, and lacks no review. */
  isSound: boolean;
  /** It is an attempt that is overdue, and has no zip yet. */
  isOpen: boolean;
  /** Its claims keep lapsing, so this time it is not to be tried. */
  isSuspect: boolean;
  claim: string;
}

export interface Graded {
  sheet: string;
  seal: string;
  /** The id that a report gives its row. */
  row: string;
  episodes: Pick<GradedEpisode, 'episode' | 'evidence' | 'verdict'>[];
  earlierSeals: string[];
  /** Why episodes went unchecked: a fault of the verifier's, or the want of an engine or a tool that works. */
  uncheckedFor: ProblemCode[];
}

export const isWhole = ({ uncheckedFor }: Graded) => uncheckedFor.length === 0;
export const hasFault = ({ uncheckedFor }: Graded) => uncheckedFor.includes('verifier-fault');

/** A sheet, or why there can be none, in words for the run's entrant. */
export type Outcome = Graded | { refusal: string };

const gradingOf = (db: Database, { run, rubric }: Pick<Work, 'run' | 'rubric'>) =>
  db.updateTable('gradings').where('run', '=', run).where('rubric', '=', rubric);

const claimed = (db: Database, work: Work) => gradingOf(db, work).where('claim', '=', work.claim);

/** A claim ends with how many in a row lapsed before it, since a server that dies can note nothing. */
const lapsesUpTo = (lapsed: string | null) => (lapsed === null ? 0 : Number(lapsed.split(' ')[1] ?? 0) + 1);

/** The submissions of the entrants who are `passedOver` wait, unless they lack a review: that would put it off. */
function firstDue(db: Database, now: number, passedOver: string[]) {
  return db
    .selectFrom('gradings')
    .innerJoin('runs', 'runs.id', 'gradings.run')
    .select(['run', 'gradings.rubric', 'claim'])
    .where('dueAt', '<=', now)
    .$if(passedOver.length > 0, (due) =>
      due.where((is) =>
        is.or([is('kind', '=', 'attempt'), is('turn', '=', TURN.review), is('entrant', 'not in', passedOver)]),
      ),
    )
    .orderBy('turn')
    .orderBy('dueAt')
    .limit(1)
    .executeTakeFirst();
}

/** It is read once it has been claimed, since whatever changes it from then on also ends the claim. */
function readClaimed(db: Database, { run, rubric, claim }: Pick<Work, 'run' | 'rubric' | 'claim'>) {
  return db
    .selectFrom('gradings')
    .innerJoin('runs', 'runs.id', 'gradings.run')
    .leftJoin('attempts', 'attempts.id', 'runs.id')
    .select(['run', 'gradings.rubric', 'runs.rubric as ownRubric', 'runs.entrant', 'kind', 'object', 'acceptedAt'])
    .select(['failures', 'turn', 'row', 'closedAt', 'verifiedAt', 'isSound'])
    .where('run', '=', run)
    .where('gradings.rubric', '=', rubric)
    .where('claim', '=', claim)
    .executeTakeFirst();
}

/** Claims the work that is due first, if any is. */
export async function claimWork(db: Database, passedOver: string[] = []): Promise<Work | undefined> {
  for (;;) {
    const now = Date.now();
    const next = await firstDue(db, now, passedOver);
    if (!next) return undefined;
    const lapses = lapsesUpTo(next.claim);
    const claim = `${randomUUID()} ${lapses}`;
    await gradingOf(db, next)
      .where('dueAt', '<=', now)
      .set({ claim, dueAt: now + CLAIM_MS })
      .execute();
    const taken = await readClaimed(db, { ...next, claim });
    if (!taken) continue;
    const { row, closedAt, verifiedAt, isSound, ...work } = taken;
    const hasSheet = row !== null && verifiedAt !== null;
    const isOpen = work.kind === 'attempt' && closedAt === null;
    const isSuspect = lapses > 0 && lapses + work.failures >= MOST_LAPSES;
    const failures = work.failures + (isSuspect ? lapses : 0);
    return { ...work, failures, hasSheet, isSound: isSound === 1, isOpen, isSuspect, claim };
  }
}

/** False where the work has been withdrawn, or is to be done afresh, or has gone to another server. */
export async function renewClaim(db: Database, work: Work): Promise<boolean> {
  const renewal = claimed(db, work).set({ dueAt: Date.now() + CLAIM_MS });
  return (await renewal.executeTakeFirstOrThrow()).numUpdatedRows > 0;
}

/** Gives work back, for any server to take at once. */
export async function release(db: Database, work: Work): Promise<void> {
  await claimed(db, work).set({ claim: null, dueAt: Date.now() }).execute();
}

/** It waits longer each time. Once nobody is waiting for it, the pause may grow to days. */
function afterFailure({ failures, turn }: Pick<Work, 'failures' | 'turn'>) {
  const pauseMs = Math.min(500 * 2 ** failures, turn === TURN.retry ? LONGEST_RETRY_MS : LONGEST_PAUSE_MS);
  // Runs that failed together are tried apart, since one may have brought the others down.
  const dueAt = Date.now() + Math.round(pauseMs * (1 - Math.random() / 4));
  return { claim: null, dueAt, failures: failures + 1, turn };
}

/** Gives back work that failed. */
export async function postpone(db: Database, work: Work): Promise<void> {
  await claimed(db, work).set(afterFailure(work)).execute();
}

/** Gives back work that keeps failing, on a run whose sheet may stand meanwhile. Nobody waits for it any longer. */
export const retryLater = (db: Database, work: Work) => postpone(db, { ...work, turn: TURN.retry });

/** Gives back work that the store or the queue was away for. That is not counted as a failure of its own. */
export async function waitOut(db: Database, work: Work): Promise<void> {
  const pauseMs = Math.min(500 + (Date.now() - work.acceptedAt) / 4, LONGEST_WAIT_MS);
  await claimed(db, work)
    .set({ claim: null, dueAt: Date.now() + Math.round(pauseMs) })
    .execute();
}

/** Gives a run that has no sheet this one, for as long as the work on it goes on. Nobody waits for it any longer. */
export async function storeMeanwhile(db: Database, work: Work, { sheet, seal, row }: Graded): Promise<void> {
  const turn = TURN.retry;
  await db.transaction().execute(async (tx) => {
    const stored = { sheet, seal, row, turn, revision: await nextRevision(tx), verifiedAt: Date.now() };
    await claimed(tx, work).set(stored).execute();
  });
  work.turn = turn;
}

/** An attempt with no score counts as 0, so this machine's fault is never the last word on one. */
function isRetried({ kind, isOpen, failures }: Work, outcome: Outcome): boolean {
  if ('refusal' in outcome || isOpen) return false;
  return kind === 'attempt' ? !isWhole(outcome) : hasFault(outcome) && failures < MOST_RETRIES;
}

/** Stores the outcome of work that was done after that many `reviewChanges`. Gives false where it is out of date. */
export function finish(db: Database, work: Work, outcome: Outcome, reviews: number): Promise<boolean> {
  const { run, rubric } = work;
  return db.transaction().execute(async (tx) => {
    const revision = await nextRevision(tx);
    // A review that came or went meanwhile could not know that this run has its evidence.
    if ((await reviewChanges(tx)) !== reviews) {
      await release(tx, work);
      return false;
    }
    const next = isRetried(work, outcome) ? afterFailure({ ...work, turn: TURN.retry }) : { claim: null, dueAt: null };
    const done = { ...next, revision, verifiedAt: Date.now() };
    const result =
      'refusal' in outcome
        ? { refusal: outcome.refusal }
        : {
            refusal: null,
            sheet: outcome.sheet,
            seal: outcome.seal,
            row: outcome.row,
            isSound: isWhole(outcome) ? (1 as const) : (0 as const),
          };
    const storing = claimed(tx, work).set({ ...done, ...result });
    if (!(await storing.executeTakeFirstOrThrow()).numUpdatedRows) return false;
    if ('refusal' in outcome) return true;
    for (const table of ['gradedEpisodes', 'earlierSeals'] as const)
      await tx.deleteFrom(table).where('run', '=', run).where('rubric', '=', rubric).execute();
    const episodes = outcome.episodes.map((episode, place) => ({ run, rubric, place, ...episode }));
    await insertAll(tx, 'gradedEpisodes', episodes);
    const earlierSeals = outcome.earlierSeals.map((evidence) => ({ run, rubric, evidence }));
    await insertAll(tx, 'earlierSeals', earlierSeals);
    return true;
  });
}
