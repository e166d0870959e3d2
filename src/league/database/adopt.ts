import { UsageError } from '../../model/errors.js';
import { openDatabase } from './open.js';
import type { Database } from './tables.js';

/**
 * Copies the rubrics and entrants of a league's SQLite file to the database that takes its place.
 * @throws UsageError where the file has runs or attempts, which would silently stop counting.
 */
export async function adoptSqlite(file: string, db: Database): Promise<void> {
  const old = await openDatabase(file);
  try {
    const run = await old.selectFrom('runs').select('id').limit(1).executeTakeFirst();
    if (run ?? (await old.selectFrom('attempts').select('id').limit(1).executeTakeFirst())) {
      const hint = 'Back the league up, and restore it with that database.';
      throw new UsageError(`${file} has runs, so the league cannot just change its database.`, {
        code: 'conflict',
        hint,
      });
    }
    for (const table of ['rubrics', 'entrants'] as const) {
      for (const row of await old.selectFrom(table).selectAll().execute()) {
        await db
          .insertInto(table)
          .values(row)
          .onConflict((conflict) => conflict.doNothing())
          .execute();
      }
    }
  } finally {
    await old.destroy();
  }
}
