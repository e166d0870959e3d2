import { createReadStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { sql } from 'kysely';
import { digestOfStream } from '../../model/digest.js';
import { UsageError } from '../../model/errors.js';
import { formatJson } from '../../model/json.js';
import { folderStore, getIfThere } from '../../store/objects.js';
import { MIGRATIONS } from '../database/migrations.js';
import type { Database } from '../database/tables.js';
import { makeEmptyFolder } from '../folder.js';
import type { League } from '../league.js';
import { KEY, SETTINGS, TRUST } from '../places.js';
import { storedRuns } from '../runs.js';
import { trustOf } from '../trust.js';
import { KEPT_TABLES, MANIFEST_FILE, type Manifest, OBJECTS, tableFile } from './contents.js';

const ROWS_AT_ONCE = 500;
const MOST_TRIES = 10;
/** The files of open attempts come first, since they go when an attempt closes. None of these ever changes. */
const PREFIXES = ['attempts/', 'runs/', 'bundles/', 'attachments/'];

async function* linesOf(db: Database, { name, key }: (typeof KEPT_TABLES)[number]): AsyncGenerator<string> {
  const columns = sql.join(key.map((column) => sql.id(column)));
  for (let after = sql``; ; ) {
    const query = sql<Record<string, unknown>>`
      select * from ${sql.id(name)} ${after} order by ${columns} limit ${ROWS_AT_ONCE}`;
    const { rows } = await query.execute(db);
    const last = rows.at(-1);
    if (!last) return;
    yield rows.map((row) => `${JSON.stringify(row)}\n`).join('');
    after = sql`where (${columns}) > (${sql.join(key.map((column) => last[column]))})`;
  }
}

/** Reads the database as it is at one moment, and holds up no writer. */
function atOneMoment<T>({ db, settings }: League, read: (db: Database) => Promise<T>): Promise<T> {
  return db.connection().execute(async (connection) => {
    const begin = settings.db === undefined ? sql`begin deferred` : sql`begin isolation level repeatable read`;
    await begin.execute(connection);
    try {
      return await read(connection);
    } finally {
      await sql`rollback`.execute(connection);
    }
  });
}

async function openAttempts(db: Database): Promise<string[]> {
  return (await db.selectFrom('attempts').select('id').where('closedAt', 'is', null).execute()).map(({ id }) => id);
}

/** Copies all of a league, which may be running, into a new folder that only its owner may enter. */
export async function backUp(league: League, out: string): Promise<Manifest> {
  const { db, store, folder } = league;
  makeEmptyFolder(out);
  const target = folderStore(out);
  const files: Manifest['files'] = {};
  async function keep(name: string, content: Readable | string): Promise<void> {
    await target.put(name, typeof content === 'string' ? Buffer.from(content) : content);
    files[name] = await digestOfStream(createReadStream(join(out, name)));
  }
  async function keepNewObjects(): Promise<void> {
    for (const prefix of PREFIXES) {
      for await (const key of store.list(prefix)) {
        const content = files[OBJECTS + key] ? undefined : await getIfThere(store, key);
        if (content) await keep(OBJECTS + key, content);
      }
    }
  }
  /** An object is stored before any row names it. But an attempt that closes takes its open files away. */
  async function keepTables(): Promise<boolean> {
    const wereOpen = await atOneMoment(league, async (moment) => {
      for (const table of KEPT_TABLES) await keep(tableFile(table.name), Readable.from(linesOf(moment, table)));
      return openAttempts(moment);
    });
    await keepNewObjects();
    const areOpen = new Set(await openAttempts(db));
    return wereOpen.every((id) => areOpen.has(id));
  }

  // Most of the bytes go first, so that little can change between the tables and the rest.
  await keepNewObjects();
  for (let tries = 1; !(await keepTables()); tries++) {
    if (tries < MOST_TRIES) continue;
    const hint = 'Back it up when it is less busy, into a new folder.';
    throw new UsageError('Attempts kept closing while the league was copied.', { code: 'unavailable', hint });
  }
  for (const { object } of await storedRuns(db).execute()) {
    if (!files[OBJECTS + object] && !(await getIfThere(store, object))?.destroy()) {
      throw new UsageError(`The store has no ${object}, which the database lists.`, {
        code: 'not-found',
        hint: (option) => `Give the ${option('store')} that the league is served with.`,
      });
    }
  }
  // The places may hold a password, and a restored league must not write to those of the one that it replaces.
  await keep(SETTINGS, formatJson({ ...league.settings, db: undefined, store: undefined }));
  await keep(TRUST, formatJson(await trustOf(league)));
  await keep(KEY, readFileSync(join(folder, KEY), 'utf8'));
  const manifest: Manifest = {
    format: 'tickproof-league-backup/1',
    madeAt: new Date().toISOString(),
    schema: Object.keys(MIGRATIONS).sort().at(-1) ?? '',
    tables: KEPT_TABLES.map(({ name }) => name),
    files,
  };
  await target.put(MANIFEST_FILE, Buffer.from(formatJson(manifest)));
  return manifest;
}
