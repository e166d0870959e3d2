import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Kysely } from 'kysely';
import { digestOfStream } from '../../model/digest.js';
import { UsageError } from '../../model/errors.js';
import { formatJson } from '../../model/json.js';
import { publicKeyPem } from '../../sign/public-key.js';
import { readUserFile } from '../../system/user-file.js';
import { writeAllWhole } from '../../system/write-whole.js';
import { MIGRATIONS } from '../database/migrations.js';
import { openDatabase } from '../database/open.js';
import { checkPlaces, makeEmptyFolder } from '../folder.js';
import { checkStore, KEY, keyIn, openStore, type Places, SETTINGS, SQLITE, TRUST } from '../places.js';
import { readSettings } from '../settings.js';
import { MANIFEST, MANIFEST_FILE, type Manifest, OBJECTS, tableFile } from './contents.js';

/** A backup's tables are those of its own release. */
type AnyDatabase = Kysely<Record<string, Record<string, unknown>>>;

const ROWS_AT_ONCE = 200;

function readManifest(backup: string): Manifest {
  const file = join(backup, MANIFEST_FILE);
  if (!existsSync(file))
    throw new UsageError(`${backup} has no ${MANIFEST_FILE}, so it is not a whole backup.`, { code: 'not-found' });
  const text = readUserFile(file, 1024 ** 3).toString();
  try {
    return MANIFEST.parse(JSON.parse(text));
  } catch (cause) {
    throw new UsageError(`${file} is damaged, or is of a later release.`, { cause });
  }
}

async function checkBackup(backup: string, { files, schema }: Manifest): Promise<void> {
  if (!Object.hasOwn(MIGRATIONS, schema)) throw new UsageError(`${backup} was made by a later release.`);
  for (const [name, digest] of Object.entries(files)) {
    const file = join(backup, name);
    if (!existsSync(file)) throw new UsageError(`${file} is missing from the backup.`, { code: 'not-found' });
    if ((await digestOfStream(createReadStream(file))) !== digest)
      throw new UsageError(`${file} has changed since the backup was made.`);
  }
}

async function fillTable(db: AnyDatabase, name: string, file: string): Promise<void> {
  const rows: Record<string, unknown>[] = [];
  const insert = () => db.insertInto(name).values(rows.splice(0)).execute();
  // A migration may have put a first row there.
  await db.deleteFrom(name).execute();
  for await (const line of createInterface(createReadStream(file)))
    if (rows.push(JSON.parse(line)) === ROWS_AT_ONCE) await insert();
  if (rows.length > 0) await insert();
}

/** Makes a league from a backup, in a new folder and an empty database of either kind. @throws UsageError */
export async function restore(backup: string, folder: string, places: Places = {}): Promise<Manifest> {
  checkPlaces(places);
  const manifest = readManifest(backup);
  await checkBackup(backup, manifest);
  const store = openStore(folder, places);
  if (places.store !== undefined) await checkStore(store);
  makeEmptyFolder(folder);
  const db = (await openDatabase(places.db ?? join(folder, SQLITE), manifest.schema)) as unknown as AnyDatabase;
  try {
    if (await db.selectFrom('rubrics').select('digest').limit(1).executeTakeFirst()) {
      const hint = 'Restore into an empty one.';
      throw new UsageError('The database holds a league already.', { code: 'conflict', hint });
    }
    for (const name of Object.keys(manifest.files).filter((each) => each.startsWith(OBJECTS)))
      await store.put(name.slice(OBJECTS.length), createReadStream(join(backup, name)));
    await db.transaction().execute(async (tx) => {
      for (const name of manifest.tables) await fillTable(tx, name, join(backup, tableFile(name)));
    });
  } finally {
    await db.destroy();
  }
  // The settings come last, since they make the folder a league.
  writeAllWhole([
    [join(folder, KEY), readFileSync(join(backup, KEY)), 0o600],
    [join(folder, `${KEY}.pub`), publicKeyPem(keyIn(backup).publicKey)],
    [join(folder, TRUST), readFileSync(join(backup, TRUST))],
    [join(folder, SETTINGS), formatJson({ ...readSettings(join(backup, SETTINGS)), ...places }), 0o600],
  ]);
  return manifest;
}
