// An upload is noted in the database before it goes into the store, so one that no run or review came to have is found.
// The store is never searched for such: it may hold the bundles of runs that a restored database does not know.
import { randomBytes } from 'node:crypto';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { hexOf } from '../model/digest.js';
import { readReview } from '../verify/read-reviews.js';
import type { Database } from './database/tables.js';
import { Refusal } from './http/refusal.js';
import type { League } from './league.js';

/** How long the store may take over a bundle that a server has whole. */
const PATIENCE_MS = 3600_000;

const ATTACHMENTS = 'attachments/';

export const attachmentObject = (digest: string) => ATTACHMENTS + hexOf(digest);

const tooLate = () => new Refusal('unavailable', 'The league took too long to store it.', 'Send it again.');

/** Gives an object an hour from now to be kept. @throws Refusal while it is being removed. */
export async function noteUpload(db: Database, object: string): Promise<void> {
  const startedAt = Date.now();
  const { numInsertedOrUpdatedRows } = await db
    .insertInto('uploads')
    .values({ object, startedAt })
    .onConflict((conflict) =>
      conflict.column('object').doUpdateSet({ startedAt }).where('uploads.startedAt', 'is not', null),
    )
    .executeTakeFirstOrThrow();
  if (!numInsertedOrUpdatedRows) throw tooLate();
}

/** For the transaction that gives the object to a run. @throws Refusal where it has been given up. */
export async function keepUpload(tx: Database, object: string): Promise<void> {
  const keeping = tx.deleteFrom('uploads').where('object', '=', object).where('startedAt', 'is not', null);
  const { numDeletedRows } = await keeping.executeTakeFirstOrThrow();
  if (!numDeletedRows) throw tooLate();
}

/** Stores a bundle under a key of its own. Unless `accept` keeps it, it is removed within an hour or so. */
export async function storeBundle({ db, store }: League, content: Readable, accept: (object: string) => Promise<void>) {
  const object = `bundles/${randomBytes(16).toString('hex')}.zip`;
  await noteUpload(db, object);
  await store.put(object, content);
  await accept(object);
}

/** An attachment is known by its digest, so any review may have it, even one that was taken before this upload. */
async function attachedObjects(db: Database): Promise<Set<string>> {
  const attached = new Set<string>();
  for (const { seal } of await db.selectFrom('reviews').select('seal').execute()) {
    for (const { digest } of readReview({ seal }, null).review.attachments) attached.add(attachmentObject(digest));
    // Players' sockets share this thread.
    await nextTurn();
  }
  return attached;
}

/** Each is given up first, so that no run or review can take it while it is removed. */
export async function removeOrphans({ db, store }: League): Promise<void> {
  const overdue = db.updateTable('uploads').where('startedAt', '<', Date.now() - PATIENCE_MS);
  await overdue.set({ startedAt: null }).execute();
  const givenUp = await db.selectFrom('uploads').select('object').where('startedAt', 'is', null).execute();
  const attached = givenUp.some(({ object }) => object.startsWith(ATTACHMENTS)) ? await attachedObjects(db) : undefined;
  for (const { object } of givenUp) {
    if (!attached?.has(object)) await store.discard(object);
    await db.deleteFrom('uploads').where('object', '=', object).execute();
  }
}
