import type { Database, StoredRun } from './database/tables.js';

/**
 * Takes a run whose zip is in the store, to be verified under a rubric and ranked. Taking it again changes nothing.
 * Give it a transaction, so that the run is taken together with whatever acknowledges it.
 */
export async function acceptRun(db: Database, run: Omit<StoredRun, 'acceptedAt'>, rubric: string): Promise<void> {
  await db
    .insertInto('runs')
    .values({ ...run, acceptedAt: Date.now() })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  await db
    .insertInto('gradings')
    .values({ run: run.id, rubric })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}
