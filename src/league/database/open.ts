import { type Dialect, Kysely, Migrator, PostgresDialect, SqliteAdapter, SqliteDialect, SqliteDriver } from 'kysely';
import { messageOf, UsageError } from '../../model/errors.js';
import { MIGRATIONS } from './migrations.js';
import type { Database, Tables } from './tables.js';

const PATIENCE_MS = 5000;

/** SQLite can undo a change of schema, though Kysely does not count on it. A crash then leaves no half of one. */
class WholeMigrations extends SqliteAdapter {
  override get supportsTransactionalDdl(): boolean {
    return true;
  }
}

async function sqlite(file: string): Promise<Dialect> {
  const [{ default: Libsql }, { default: Promising }] = await Promise.all([import('libsql'), import('libsql/promise')]);
  const database = new Libsql(file);
  database.exec(`pragma busy_timeout = ${PATIENCE_MS}; pragma journal_mode = wal; pragma foreign_keys = on`);
  // A transaction that reads and then writes would fail at once if another process wrote in between.
  const prepare = (text: string) => database.prepare(text === 'begin' ? 'begin immediate' : text);
  const config = { database: { prepare, close: () => database.close() } };
  // A commit waits for the disk, and every player's socket would wait with it. This `exec` runs on another thread.
  const commitTransaction = () => Promising.prototype.exec.call(database, 'commit');
  return Object.assign(new SqliteDialect(config), {
    createAdapter: () => new WholeMigrations(),
    createDriver: () => Object.assign(new SqliteDriver(config), { commitTransaction }),
  });
}

async function postgres(url: string): Promise<Dialect> {
  const { default: pg } = await import('pg');
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({ connectionString: url, types, connectionTimeoutMillis: PATIENCE_MS });
  // A connection that breaks is replaced, and the query that was using it fails by itself.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return new PostgresDialect({ pool });
}

export const isPostgres = (place: string) => /^postgres(ql)?:\/\//.test(place);

/** Opens a PostgreSQL URL or an SQLite file, and brings its schema up to date, or `upTo` one migration. @throws UsageError */
export async function openDatabase(place: string, upTo?: string): Promise<Database> {
  let db: Database | undefined;
  try {
    db = new Kysely<Tables>({ dialect: await (isPostgres(place) ? postgres(place) : sqlite(place)) });
    const wanted = Object.entries(MIGRATIONS).filter(([name]) => upTo === undefined || name <= upTo);
    const provider = { getMigrations: async () => Object.fromEntries(wanted) };
    const { error } = await new Migrator({ db, provider }).migrateToLatest();
    if (error) throw error;
    return db;
  } catch (error) {
    await db?.destroy();
    // A URL may hold a password.
    const shown = isPostgres(place) ? 'the PostgreSQL database' : place;
    throw new UsageError(`Cannot use ${shown}: ${messageOf(error)}.`, { code: 'unavailable', cause: error });
  }
}
