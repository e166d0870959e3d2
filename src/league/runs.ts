import { UsageError } from '../model/errors.js';
import { getIfThere } from '../store/objects.js';
import type { Database, StoredRun } from './database/tables.js';
import type { League } from './league.js';

/** What is verified first. An entrant waits for an attempt's sheet, and nobody for a whole league's regrading. */
export const TURN = { attempt: 0, review: 0, submission: 1, regrading: 2, retry: 3 } as const;

/** The columns of a grading that is to be done afresh. Whoever is at work on it loses their claim. */
export const waiting = (turn: number) => ({ dueAt: Date.now(), turn, claim: null, failures: 0 });

/**
 * Takes a run whose zip is in the store, to be verified under a rubric and ranked. Taking it again changes nothing.
 * Give it a transaction, so that the run is taken together with whatever acknowledges it.
 */
export async function acceptRun(
  db: Database,
  run: Omit<StoredRun, 'acceptedAt' | 'rubric' | 'withdrawnAt'>,
  rubric: string,
): Promise<void> {
  await db
    .insertInto('runs')
    .values({ ...run, rubric, acceptedAt: Date.now() })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  await db
    .insertInto('gradings')
    .values({ run: run.id, rubric, revision: 0, ...waiting(TURN[run.kind]) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/**
 * Counts a change to what the site shows. Call it first in its transaction: the others then wait, so changes are
 * committed in the order of their numbers.
 */
export async function nextRevision(tx: Database): Promise<number> {
  const counted = tx.updateTable('board').set((row) => ({ revision: row('revision', '+', 1) }));
  return (await counted.returning('revision').executeTakeFirstOrThrow()).revision;
}

export async function currentRevision(db: Database): Promise<number> {
  return (await db.selectFrom('board').select('revision').executeTakeFirstOrThrow()).revision;
}

/** The runs whose zips are in the store. */
export const storedRuns = (db: Database) =>
  db
    .selectFrom('runs')
    .select('object')
    .where('id', 'not in', db.selectFrom('attempts').select('id').where('closedAt', 'is', null));

/** A league that was given another store would scatter its runs over two. @throws UsageError */
export async function checkHasRuns({ db, store }: Pick<League, 'db' | 'store'>): Promise<void> {
  const run = await storedRuns(db).limit(1).executeTakeFirst();
  if (!run || (await getIfThere(store, run.object))?.destroy()) return;
  throw new UsageError("The league's runs are not in this store.", {
    code: 'not-found',
    hint: (option) => `Give the ${option('store')} that has them. To move them, back the league up and restore it.`,
  });
}
