// Brings attempts to their end: every attempt counts, whether or not its entrant comes back.
import { makeScratch } from '../../system/scratch.js';
import type { Attempt } from '../database/tables.js';
import { Refusal } from '../http/refusal.js';
import type { League } from '../league.js';
import { acceptRun } from '../runs.js';
import type { Arena } from './arena.js';
import { forfeit } from './attempts.js';
import type { SealJob } from './keeper.worker.js';
import { planOf } from './plan.js';

export const runObject = (id: string) => `runs/${id}.zip`;

/** Each open attempt, with how many of its episodes are not sealed, and how many of those a live server hosts. */
function openAttempts({ db }: League) {
  return db
    .selectFrom('attempts')
    .innerJoin('entrants', 'entrants.id', 'attempts.entrant')
    .innerJoin('episodes', 'episodes.attempt', 'attempts.id')
    .leftJoin('servers', 'servers.id', 'episodes.server')
    .select(['attempts.id', 'movedAt', 'forfeitedAt', 'suspendedAt'])
    .select(({ fn }) => [
      fn.countAll<number>().as('all'),
      fn.count<number>('result').as('sealed'),
      fn.count<number>('servers.id').as('hosted'),
    ])
    .where('closedAt', 'is', null)
    .groupBy(['attempts.id', 'suspendedAt'])
    .execute();
}

const wholeAttempt = ({ db }: League, id: string) =>
  db.selectFrom('attempts').selectAll().where('id', '=', id).executeTakeFirstOrThrow();

async function playForfeited(league: League, arena: Arena, attempt: Attempt): Promise<void> {
  const unsealed = await league.db
    .selectFrom('episodes')
    .select('place')
    .where('attempt', '=', attempt.id)
    .where('result', 'is', null)
    .orderBy('place')
    .limit(league.settings.limits.openEpisodes)
    .execute();
  for (const { place } of unsealed) {
    try {
      (await arena.host(attempt, place))?.forfeit();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
}

/** Forfeits what was abandoned, plays out what was forfeited, and cuts off entrants who have been suspended. */
export async function tendAttempts(league: League, arena: Arena): Promise<void> {
  const abandonMs = league.settings.limits.abandonSeconds * 1000;
  for (const { id, movedAt, forfeitedAt, suspendedAt, all, sealed, hosted } of await openAttempts(league)) {
    const isThis = (attempt: Attempt) => attempt.id === id;
    if (suspendedAt !== null) arena.each(isThis, (hosting) => hosting.cutOff('You are suspended from the league.'));
    if (sealed === all) continue;
    // Time for which the league was away is not held against an entrant.
    const isOverdue = Date.now() - Math.max(movedAt, arena.steadySince) > abandonMs;
    if (forfeitedAt === null && isOverdue && (hosted === 0 || !(await isInPlay(league, id)))) await forfeit(league, id);
    if (forfeitedAt === null) continue;
    arena.each(isThis, (hosting) => hosting.forfeit());
    const attempt = await wholeAttempt(league, id);
    if (!arena.hasJustFailed(attempt)) await playForfeited(league, arena, attempt);
  }
}

/** An episode that is only opened, again and again, does not keep an attempt alive. */
async function isInPlay({ db }: League, id: string): Promise<boolean> {
  const started = db.selectFrom('episodes').select('place').where('attempt', '=', id).where('files', 'is not', null);
  return (await started.innerJoin('servers', 'servers.id', 'episodes.server').executeTakeFirst()) !== undefined;
}

async function closeAttempt(league: League, arena: Arena, attempt: Attempt): Promise<void> {
  const { db, store } = league;
  const { id, entrant, rubric } = attempt;
  const rows = await db.selectFrom('episodes').select('files').where('attempt', '=', id).orderBy('place').execute();
  const episodes = rows.map(({ files }) => files ?? '{}');
  const object = runObject(id);
  const scratch = makeScratch();
  try {
    const job: SealJob = { plan: planOf(attempt), episodes, object, scratch: scratch.path };
    await (await arena.threads.keeper()).run(job, { name: 'seal' });
  } finally {
    scratch.remove();
  }
  await db.transaction().execute(async (tx) => {
    await tx.updateTable('attempts').set({ closedAt: Date.now() }).where('id', '=', id).execute();
    await acceptRun(tx, { id, entrant, kind: 'attempt', object }, rubric);
  });
  for await (const key of store.list(`attempts/${id}/`)) await store.remove(key);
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
