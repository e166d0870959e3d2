import { MANIFEST } from '../../formats/native/layout.js';
import { digestOf, hexOf } from '../../model/digest.js';
import type { AttemptRequest, AttemptView } from '../../record/league/protocol.js';
import { insertAll } from '../database/insert-all.js';
import type { Attempt, Entrant } from '../database/tables.js';
import { Refusal, refusing } from '../http/refusal.js';
import type { League } from '../league.js';
import { makeReceipt } from '../receipts.js';
import { findRubric } from '../rubrics.js';
import { type AttemptPlan, manifestDigest, planAttempt, planOf } from './plan.js';

const DAY_MS = 24 * 3600 * 1000;

const ownAttempts = ({ db }: League, { id }: Entrant) => db.selectFrom('attempts').where('entrant', '=', id);

/** The entrant's oldest attempt that has episodes to be played, none of which has the `excuse`. */
function unfinished(league: League, entrant: Entrant, excuse: 'failedAt' | 'retryAt') {
  const open = ownAttempts(league, entrant).where('closedAt', 'is', null);
  const unsealed = league.db
    .selectFrom('episodes')
    .select('attempt')
    .where('attempt', 'in', open.select('id'))
    .where('result', 'is', null);
  return open
    .selectAll()
    .where('id', 'in', unsealed)
    .where('id', 'not in', unsealed.where(excuse, 'is not', null))
    .orderBy('number')
    .executeTakeFirst();
}

/** Another entrant's attempt is refused just as one that does not exist. `latest` is the one to go on with, or the last. */
export async function findAttempt(league: League, entrant: Entrant, id: string): Promise<Attempt> {
  const owed = id === 'latest' && (await unfinished(league, entrant, 'retryAt'));
  if (owed) return owed;
  const own = ownAttempts(league, entrant).selectAll();
  const query = id === 'latest' ? own.orderBy('number', 'desc').limit(1) : own.where('id', '=', id);
  const attempt = /^(latest|[0-9a-f]{32})$/.test(id) && (await query.executeTakeFirst());
  if (attempt) return attempt;
  throw new Refusal('not-found', 'You have no such attempt.');
}

async function checkDailyLimit(league: League, entrant: Entrant): Promise<void> {
  const { attemptsPerDay } = league.settings.limits;
  const today = await ownAttempts(league, entrant)
    .select('startedAt')
    .where('startedAt', '>', Date.now() - DAY_MS)
    .orderBy('startedAt', 'desc')
    .execute();
  const limiting = today[attemptsPerDay - 1];
  if (!limiting) return;
  const hint = `The next may start at ${new Date(limiting.startedAt + DAY_MS).toISOString()}.`;
  throw new Refusal('forbidden', `An entrant may start ${attemptsPerDay} attempts in 24 hours.`, hint);
}

/** False where another attempt took its number first. */
function insertAttempt({ db }: League, attempt: Attempt, { run }: AttemptPlan): Promise<boolean> {
  const episodes = run.cells.map((_, place) => ({ attempt: attempt.id, place, logged: 0, crashes: 0 }));
  return db.transaction().execute(async (tx) => {
    const insert = tx.insertInto('attempts').values(attempt);
    const inserted = await insert.onConflict((conflict) => conflict.doNothing()).executeTakeFirstOrThrow();
    if (!inserted.numInsertedOrUpdatedRows) return false;
    await insertAll(tx, 'episodes', episodes);
    return true;
  });
}

/** Starts an attempt, which counts from now on. `check` fails if this league cannot host the plan's games. */
export async function startAttempt(
  league: League,
  entrant: Entrant,
  asked: AttemptRequest,
  check: (plan: AttemptPlan, rubric: string) => Promise<void>,
): Promise<Attempt> {
  const id = hexOf(digestOf(`${entrant.id} ${asked.token}`)).slice(0, 32);
  const own = ownAttempts(league, entrant).selectAll();
  const last = await own.orderBy('number', 'desc').limit(1).executeTakeFirst();
  // One that the league has failed to host still counts, but may never end, so it holds up no other.
  const open = await unfinished(league, entrant, 'failedAt');
  const same = await own.where('id', '=', id).executeTakeFirst();
  if (same) return same;
  if (open) throw new Refusal('conflict', `Your attempt ${open.number} is still open.`, 'Finish it, or forfeit it.');
  await checkDailyLimit(league, entrant);

  const number = (last?.number ?? 0) + 1;
  const { rubric } = await refusing(() => findRubric(league, asked.rubric));
  const who = { name: entrant.name, key: entrant.id, attempt: number };
  const plan = await refusing(() => planAttempt({ id, entrant: who }, asked, rubric, league.settings.limits));
  await check(plan, rubric.digest);
  const { agent, pace } = plan.run;
  const facts = { kind: 'attempt', id, number, agent, pace, rubric: rubric.digest } as const;
  const now = Date.now();
  const attempt: Attempt = {
    id,
    entrant: entrant.id,
    number,
    rubric: rubric.digest,
    plan: JSON.stringify(plan),
    receipt: makeReceipt(league, entrant, [MANIFEST, manifestDigest(plan)], facts),
    startedAt: now,
    movedAt: now,
    leftMs: null,
    idleLeftMs: league.settings.limits.abandonSeconds * 1000,
    forfeitedAt: null,
    closedAt: null,
  };
  return (await insertAttempt(league, attempt, plan)) ? attempt : startAttempt(league, entrant, asked, check);
}

/** The league then ends what is being played, and plays the rest with no input. */
export async function forfeit({ db }: League, id: string): Promise<void> {
  await db
    .updateTable('attempts')
    .set({ forfeitedAt: Date.now() })
    .where('id', '=', id)
    .where('forfeitedAt', 'is', null)
    .where('closedAt', 'is', null)
    .execute();
}

/** Undefined until it has closed and been verified. A sheet by which it counted while it was open is no verdict. */
export async function verdictOf({ db }: League, { id, rubric, closedAt }: Attempt, columns: ('sheet' | 'seal')[] = []) {
  if (closedAt === null) return undefined;
  const own = db.selectFrom('gradings').where('run', '=', id).where('rubric', '=', rubric);
  return own
    .where('verifiedAt', 'is not', null)
    .select(['row', ...columns])
    .executeTakeFirst();
}

export async function viewOf(league: League, attempt: Attempt): Promise<AttemptView> {
  const { id, number, receipt, forfeitedAt, closedAt } = attempt;
  const { run, timing, origin } = planOf(attempt);
  const rows = await league.db
    .selectFrom('episodes')
    .select(['result', 'retryAt'])
    .where('attempt', '=', id)
    .orderBy('place')
    .execute();
  const episodes = run.cells.map(({ game }, place) => ({
    game: shownGame(run, game),
    result: JSON.parse(rows[place]?.result ?? 'null'),
  }));
  const isPlayable = forfeitedAt === null && episodes.some(({ result }) => result === null);
  const isVerified = (await verdictOf(league, attempt))?.row;
  const state = closedAt === null ? (isPlayable ? 'open' : 'closing') : isVerified ? 'verified' : 'verifying';
  const { agent, pace, rubric, heldOut } = run;
  const isForfeited = forfeitedAt !== null;
  return {
    id,
    number,
    state,
    isForfeited,
    isPostponed: rows.some(({ retryAt }) => retryAt !== null),
    agent,
    rubric,
    pace,
    timing,
    origin,
    hasHeldOut: !!heldOut,
    receipt,
    episodes,
  };
}

export function shownGame({ heldOut = {} }: AttemptPlan['run'], game: string): string {
  return (Object.hasOwn(heldOut, game) && heldOut[game]) || game;
}
