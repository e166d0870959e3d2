// Verifying is work that lies in the database until its result does. Any server takes it, and any takes it over.
import { randomUUID } from 'node:crypto';
import type { Database, GradedEpisode, StoredRun } from '../database/tables.js';
import { reviewChanges } from '../disputes/reviews.js';
import { nextRevision, TURN } from '../runs.js';

/** Work whose server has not renewed its claim for this long goes to another. */
export const CLAIM_MS = 6000;
/** A few restarts in a row may be anyone's doing. After this many, the run itself may be what kills its servers. */
const MOST_LAPSES = 8;
const LONGEST_WAIT_MS = 30_000;
const LONGEST_PAUSE_MS = 300_000;
const LONGEST_RETRY_MS = 7 * 24 * 3600_000;

export interface Work extends Pick<StoredRun, 'kind' | 'object' | 'acceptedAt'> {
  run: string;
  rubric: string;
  /** The rubric that the run was played or submitted under. */
  ownRubric: string;
  failures: number;
  turn: number;
  hasSheet: boolean;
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
  /** Whether any episode went unchecked through a fault of the verifier's. */
  hasFault: boolean;
}

/** A sheet, or why there can be none, in words for the run's entrant. */
export type Outcome = Graded | { refusal: string };

const gradingOf = (db: Database, { run, rubric }: Pick<Work, 'run' | 'rubric'>) =>
  db.updateTable('gradings').where('run', '=', run).where('rubric', '=', rubric);

const claimed = (db: Database, work: Work) => gradingOf(db, work).where('claim', '=', work.claim);

/** A claim ends with how many in a row lapsed before it, since a server that dies can note nothing. */
const lapsesUpTo = (lapsed: string | null) => (lapsed === null ? 0 : Number(lapsed.split(' ')[1] ?? 0) + 1);

/** Claims the work that is due first, if any is. */
export async function claimWork(db: Database): Promise<Work | undefined> {
  for (;;) {
    const now = Date.now();
    const next = await db
      .selectFrom('gradings')
      .innerJoin('runs', 'runs.id', 'gradings.run')
      .select([
        'run',
        'gradings.rubric',
        'runs.rubric as ownRubric',
        'kind',
        'object',
        'acceptedAt',
        'failures',
        'turn',
        'row',
        'claim',
      ])
      .where('dueAt', '<=', now)
      .orderBy('turn')
      .orderBy('dueAt')
      .limit(1)
      .executeTakeFirst();
    if (!next) return undefined;
    const lapses = lapsesUpTo(next.claim);
    const claim = `${randomUUID()} ${lapses}`;
    const taking = gradingOf(db, next).where('dueAt', '<=', now);
    const { numUpdatedRows } = await taking.set({ claim, dueAt: now + CLAIM_MS }).executeTakeFirstOrThrow();
    const { row, ...work } = next;
    const isSuspect = lapses > 0 && lapses + work.failures >= MOST_LAPSES;
    const failures = work.failures + (isSuspect ? lapses : 0);
    if (numUpdatedRows) return { ...work, failures, hasSheet: row !== null, isSuspect, claim };
  }
}

export async function renewClaim(db: Database, work: Work): Promise<void> {
  await claimed(db, work)
    .set({ dueAt: Date.now() + CLAIM_MS })
    .execute();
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

/** Gives back work that the store or the queue was away for. That is not counted as a failure of its own. */
export async function waitOut(db: Database, work: Work): Promise<void> {
  const pauseMs = Math.min(500 + (Date.now() - work.acceptedAt) / 4, LONGEST_WAIT_MS);
  await claimed(db, work)
    .set({ claim: null, dueAt: Date.now() + Math.round(pauseMs) })
    .execute();
}

/** Gives a run that has no sheet this one, for as long as the work on it goes on. */
export function storeMeanwhile(db: Database, work: Work, { sheet, seal, row }: Graded): Promise<void> {
  return db.transaction().execute(async (tx) => {
    const stored = { sheet, seal, row, revision: await nextRevision(tx), verifiedAt: Date.now() };
    await claimed(tx, work).where('sheet', 'is', null).set(stored).execute();
  });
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
    // An attempt with no score counts as 0, so the verifier's own fault is never the last word on one.
    const isRetried = work.kind === 'attempt' && 'hasFault' in outcome && outcome.hasFault;
    const next = isRetried ? afterFailure({ ...work, turn: TURN.retry }) : { claim: null, dueAt: null };
    const done = { ...next, revision, verifiedAt: Date.now() };
    const result =
      'refusal' in outcome
        ? { refusal: outcome.refusal }
        : { refusal: null, sheet: outcome.sheet, seal: outcome.seal, row: outcome.row };
    const storing = claimed(tx, work).set({ ...done, ...result });
    if (!(await storing.executeTakeFirstOrThrow()).numUpdatedRows) return false;
    if ('refusal' in outcome) return true;
    await tx.deleteFrom('gradedEpisodes').where('run', '=', run).where('rubric', '=', rubric).execute();
    const rows = outcome.episodes.map((episode, place) => ({ run, rubric, place, ...episode }));
    for (let at = 0; at < rows.length; at += 1000) {
      await tx
        .insertInto('gradedEpisodes')
        .values(rows.slice(at, at + 1000))
        .execute();
    }
    return true;
  });
}
