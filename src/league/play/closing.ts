// Brings attempts to their end: every attempt counts, whether or not its entrant comes back.
import { groupBy } from '../../model/collections.js';
import { makeScratch } from '../../system/scratch.js';
import type { Attempt } from '../database/tables.js';
import { Refusal } from '../http/refusal.js';
import type { League } from '../league.js';
import { acceptRun, TURN, waiting } from '../runs.js';
import type { Arena } from './arena.js';
import { countTime } from './deadlines.js';
import type { SealJob } from './keeper.worker.js';
import { planOf } from './plan.js';

/** How long the league may take to play out and seal an attempt whose time is up. */
const CLOSING_MS = 3600_000;

export const runObject = (id: string) => `runs/${id}.zip`;

/** Each open attempt, with how many of its episodes are sealed, in play on a live server, and not to be hosted. */
function openAttempts({ db }: League) {
  return db
    .selectFrom('attempts')
    .innerJoin('entrants', 'entrants.id', 'attempts.entrant')
    .innerJoin('episodes', 'episodes.attempt', 'attempts.id')
    .leftJoin('servers', 'servers.id', 'episodes.server')
    .select(['attempts.id', 'movedAt', 'leftMs', 'idleLeftMs', 'forfeitedAt', 'suspendedAt'])
    .select(({ fn }) => [
      fn.countAll<number>().as('all'),
      fn.count<number>('result').as('sealed'),
      // An episode that is only opened, again and again, is not in play.
      fn.count<number>('servers.id').filterWhere('files', 'is not', null).as('inPlay'),
      fn.count<number>('retryAt').as('failing'),
    ])
    .where('closedAt', 'is', null)
    .groupBy(['attempts.id', 'suspendedAt'])
    .execute();
}

const wholeAttempt = ({ db }: League, id: string) =>
  db.selectFrom('attempts').selectAll().where('id', '=', id).executeTakeFirstOrThrow();

/** Hosts the episodes that need no player: those that are to be tried again, and all that were forfeited. */
async function hostAlone(league: League, arena: Arena, id: string, isForfeited: boolean): Promise<void> {
  const due = await league.db
    .selectFrom('episodes')
    .select('place')
    .where('attempt', '=', id)
    .where('result', 'is', null)
    .where((is) => is.or([is('retryAt', '<=', Date.now()), ...(isForfeited ? [is('retryAt', 'is', null)] : [])]))
    .orderBy('place')
    .limit(league.settings.limits.openEpisodes)
    .execute();
  if (due.length === 0) return;
  const attempt = await wholeAttempt(league, id);
  for (const { place } of due) {
    await arena.host(attempt, place).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
    });
  }
}

/** Keeps each attempt's time, plays out what was forfeited, and cuts off entrants who have been suspended. */
export async function tendAttempts(league: League, arena: Arena): Promise<void> {
  for (const { forfeitedAt, suspendedAt, all, sealed, inPlay, failing, ...attempt } of await openAttempts(league)) {
    const isThis = ({ id }: Attempt) => id === attempt.id;
    if (suspendedAt !== null) arena.each(isThis, (hosting) => hosting.cutOff('You are suspended from the league.'));
    if (sealed === all || !arena.canHost) continue;
    const isForfeited = forfeitedAt !== null;
    if (isForfeited) arena.each(isThis, (hosting) => hosting.forfeit());
    else await countTime(league, { ...attempt, isInPlay: inPlay > 0, isPostponed: failing > 0 });
    if (isForfeited || failing > 0) await hostAlone(league, arena, attempt.id, isForfeited);
  }
}

/**
 * Has each attempt count, with no score for now, that is still open when it should long have ended. Whose fault that is
 * cannot be known: a player can leave a save that crashes a game, or fill a disk. One of which nothing was shown cannot
 * be known to be bad, so it may wait.
 */
export async function countOverdue({ db, settings }: League): Promise<void> {
  const shown = db.selectFrom('episodes').select('place').where('files', 'is not', null);
  const overdue = await db
    .selectFrom('attempts')
    .select(['id', 'entrant', 'rubric'])
    .where('closedAt', 'is', null)
    .where('startedAt', '<', Date.now() - settings.limits.attemptSeconds * 1000 - CLOSING_MS)
    .where((is) => is.or([is('forfeitedAt', 'is not', null), is.exists(shown.where('attempt', '=', is.ref('id')))]))
    .execute();
  for (const { id, entrant, rubric } of overdue)
    await db
      .transaction()
      .execute((tx) => acceptRun(tx, { id, entrant, kind: 'attempt', object: runObject(id) }, rubric));
}

async function closeAttempt(league: League, arena: Arena, attempt: Attempt): Promise<void> {
  const { db, store } = league;
  const { id, entrant, rubric } = attempt;
  const rows = await db.selectFrom('episodes').select('files').where('attempt', '=', id).orderBy('place').execute();
  const episodes = rows.map(({ files }) => files ?? '{}');
  const object = runObject(id);
  const scratch = makeScratch(arena.scratch);
  try {
    const job: SealJob = { plan: planOf(attempt), episodes, object, scratch: scratch.path };
    await (await arena.threads.keeper()).run(job, { name: 'seal' });
  } finally {
    await scratch.removeInBackground();
  }
  await db.transaction().execute(async (tx) => {
    const closing = tx.updateTable('attempts').set({ closedAt: Date.now() }).where('id', '=', id);
    if (!(await closing.where('closedAt', 'is', null).executeTakeFirstOrThrow()).numUpdatedRows) return;
    await acceptRun(tx, { id, entrant, kind: 'attempt', object }, rubric);
    // It may have been taken already, for being overdue.
    const afresh = { ...waiting(TURN.attempt), verifiedAt: null };
    await tx.updateTable('gradings').set(afresh).where('run', '=', id).execute();
  });
  for await (const key of store.list(`attempts/${id}/`)) await store.remove(key);
}

/** Removes the episodes' files of closed attempts, which a server that was killed as it closed one leaves. */
export async function removeClosedFiles({ db, store }: League): Promise<void> {
  const keys: string[] = [];
  for await (const key of store.list('attempts/')) keys.push(key);
  for (const [id, own] of groupBy(keys, (key) => key.split('/')[1] ?? '')) {
    const closed = db.selectFrom('attempts').select('id').where('id', '=', id).where('closedAt', 'is not', null);
    if (await closed.executeTakeFirst()) for (const key of own) await store.remove(key);
  }
}

/** Seals each attempt whose episodes are all sealed, and takes its run to be verified. Two servers may do it at once. */
export async function closeAttempts(league: League, arena: Arena): Promise<void> {
  for (const { id } of (await openAttempts(league)).filter(({ all, sealed }) => sealed === all)) {
    const attempt = await wholeAttempt(league, id);
    if (attempt.closedAt !== null || arena.hasJustFailed(attempt)) continue;
    await closeAttempt(league, arena, attempt).catch(async (error: unknown) => {
      const isClosed = (await wholeAttempt(league, id)).closedAt !== null;
      if (!isClosed) arena.noteFailure(attempt, 'an attempt could not be sealed', error);
    });
  }
}
