import type { InsertObject } from 'kysely';
import type { Database, Tables } from './tables.js';

/** Keeps one statement under either database's limit on parameters. */
const ROWS_AT_ONCE = 1000;

export async function insertAll<Name extends keyof Tables>(
  db: Database,
  table: Name,
  rows: InsertObject<Tables, Name>[],
) {
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) {
    await db
      .insertInto(table)
      .values(rows.slice(at, at + ROWS_AT_ONCE))
      .execute();
  }
}
