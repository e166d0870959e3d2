// A bundle is noted in the database before it goes into the store, so that one which no run came to have is found.
// The store is never searched for such: it may hold the bundles of runs that a restored database does not know.
import { randomBytes } from 'node:crypto';
import type { Readable } from 'node:stream';
import type { Database } from './database/tables.js';
import { Refusal } from './http/refusal.js';
import type { League } from './league.js';

/** How long the store may take over a bundle that a server has whole. */
const PATIENCE_MS = 3600_000;

/** For the transaction that gives the object to a run. @throws Refusal where it has been given up. */
export async function keepUpload(tx: Database, object: string): Promise<void> {
  const keeping = tx.deleteFrom('uploads').where('object', '=', object).where('startedAt', 'is not', null);
  const { numDeletedRows } = await keeping.executeTakeFirstOrThrow();
  if (!numDeletedRows) throw new Refusal('unavailable', 'The league took too long to store it.', 'Send it again.');
}

/** Stores a bundle under a key of its own. Unless `accept` keeps it, it is removed within an hour or so. */
export async function storeBundle({ db, store }: League, content: Readable, accept: (object: string) => Promise<void>) {
  const object = `bundles/${randomBytes(16).toString('hex')}.zip`;
  await db.insertInto('uploads').values({ object, startedAt: Date.now() }).execute();
  await store.put(object, content);
  await accept(object);
}

/** Each is given up first, so that no run can take it while it is removed. */
export async function removeOrphans({ db, store }: League): Promise<void> {
  const overdue = db.updateTable('uploads').where('startedAt', '<', Date.now() - PATIENCE_MS);
  await overdue.set({ startedAt: null }).execute();
  for (const { object } of await db.selectFrom('uploads').select('object').where('startedAt', 'is', null).execute()) {
    await store.discard(object);
    await db.deleteFrom('uploads').where('object', '=', object).execute();
  }
}
