import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { seedKind } from '../grade/fair-play.js';
import { UsageError } from '../model/errors.js';
import { formatJson } from '../model/json.js';
import { loadRubric } from '../rubric/find.js';
import type { RubricSource } from '../rubric/source.js';
import { generateKey } from '../sign/keys.js';
import { addTrustedKey } from '../sign/trust.js';
import { isLitter } from '../store/source.js';
import { cannotWrite, makeFolder, rewriteWhole, writeAllWhole } from '../system/write-whole.js';
import { adoptSqlite } from './database/adopt.js';
import { isPostgres, openDatabase } from './database/open.js';
import type { League } from './league.js';
import { checkStore, KEY, keyIn, openStore, type Places, SETTINGS, SQLITE, TRUST } from './places.js';
import { addRubric } from './rubrics.js';
import { checkHasRuns } from './runs.js';
import { defaultSettings, readSettings, type Settings } from './settings.js';

export function checkPlaces({ db }: Places): void {
  if (db !== undefined && !isPostgres(db)) throw new UsageError((option) => `${option('db')} takes a postgres:// URL.`);
}

/** @throws UsageError */
export async function openLeague(folder: string, places: Places = {}): Promise<League> {
  if (!existsSync(join(folder, SETTINGS))) {
    const hint = '`tickproof league init` makes one.';
    throw new UsageError(`There is no league in ${folder}.`, { code: 'not-found', hint });
  }
  const saved = readSettings(join(folder, SETTINGS));
  const settings = { ...saved, db: places.db ?? saved.db, store: places.store ?? saved.store };
  checkPlaces(settings);
  const key = keyIn(folder);
  const store = openStore(folder, settings);
  const db = await openDatabase(settings.db ?? join(folder, SQLITE));
  const [hasNewDb, hasNewStore] = [settings.db && !saved.db, settings.store && !saved.store];
  if (hasNewDb || hasNewStore) {
    try {
      if (hasNewStore) await Promise.all([checkStore(store), checkHasRuns({ db, store })]);
      if (hasNewDb && existsSync(join(folder, SQLITE))) await adoptSqlite(join(folder, SQLITE), db);
      // They are remembered, or the next command would quietly work on the files that were left behind.
      const remembered = { ...saved, db: saved.db ?? settings.db, store: saved.store ?? settings.store };
      rewriteWhole(join(folder, SETTINGS), formatJson(remembered));
    } catch (error) {
      await db.destroy();
      throw error;
    }
  }
  return { folder, trustFile: join(folder, TRUST), settings, key, db, store, close: () => db.destroy() };
}

/** Opens a league for one piece of work. */
export async function withLeague<T>(folder: string, places: Places, work: (league: League) => Promise<T>): Promise<T> {
  const league = await openLeague(folder, places);
  try {
    return await work(league);
  } finally {
    await league.close();
  }
}

/** One that only its owner may enter. @throws UsageError where it has files already. */
export function makeEmptyFolder(folder: string): void {
  try {
    makeFolder(folder, 0o700);
  } catch (error) {
    throw cannotWrite(folder, error);
  }
  if (!readdirSync(folder).every(isLitter)) {
    throw new UsageError(`${folder} is already in use.`, { code: 'conflict', hint: 'Choose an empty folder.' });
  }
  chmodSync(folder, 0o700);
}

/** Makes a league in a new folder, which only its owner may enter. @throws UsageError */
export async function initLeague(folder: string, rubrics: readonly RubricSource[], places: Places = {}) {
  checkPlaces(places);
  const loaded = rubrics.map(loadRubric);
  if (places.db !== undefined) await (await openDatabase(places.db)).destroy();
  if (places.store !== undefined) await checkStore(openStore(folder, places));
  makeEmptyFolder(folder);
  const key = generateKey(join(folder, KEY));
  addTrustedKey(join(folder, TRUST), key, 'league', ['recorder', 'verifier']);
  const settings: Settings = { db: places.db, store: places.store, ...defaultSettings() };
  writeAllWhole([[join(folder, SETTINGS), formatJson(settings), 0o600]]);
  await withLeague(folder, {}, async (league) => {
    for (const rubric of loaded) await addRubric(league, rubric);
  });
  const withFixedSeeds = loaded.flatMap(({ rubric }) => (seedKind(rubric) === 'fixed' ? rubric.name : []));
  return { publicKey: key.publicKey, trustFile: join(folder, TRUST), withFixedSeeds };
}
