import { UsageError } from '../../model/errors.js';
import { formatJson } from '../../model/json.js';
import { rewriteWhole } from '../../system/write-whole.js';
import type { Database, Entrant } from '../database/tables.js';
import { findEntrant } from '../entrants.js';
import type { League } from '../league.js';
import { nextRevision } from '../runs.js';
import { trustOf } from '../trust.js';
import { regradeHolders } from './reviews.js';

export type Revocation = NonNullable<Entrant['revoked']>;

/** Has each run that they reviewed graded again, and opens the disputes that they closed. */
async function undoDecisions(tx: Database, reviewer: string) {
  const reviewed = tx.selectFrom('reviews').select('evidence').where('reviewer', '=', reviewer);
  const unanswered = { closedAt: null, reviewer: null, review: null, answer: null };
  const reopening = tx.updateTable('disputes').set(unanswered).where('reviewer', '=', reviewer);
  return {
    sheets: await regradeHolders(tx, reviewed),
    disputes: Number((await reopening.executeTakeFirstOrThrow()).numUpdatedRows),
  };
}

/** Takes nothing more from a reviewer. One who is retired can still be removed. @throws UsageError */
export async function revokeReviewer(league: League, nameOrId: string, revoked: Revocation) {
  const outcome = await league.db.transaction().execute(async (tx) => {
    await nextRevision(tx);
    const { id, name, role, revoked: before } = await findEntrant(tx, nameOrId);
    if (role !== 'reviewer')
      throw new UsageError(`${name} is not a reviewer.`, { hint: '`tickproof league suspend` stops an entrant.' });
    if (before === 'removed' && revoked === 'retired')
      throw new UsageError(`${name} was removed, which is for good.`, { code: 'conflict' });
    const { length: reviews } = await tx.selectFrom('reviews').select('digest').where('reviewer', '=', id).execute();
    const nothingUndone = { name, reviews, sheets: 0, disputes: 0 };
    if (before === revoked) return nothingUndone;
    await tx.updateTable('entrants').set({ revoked, revokedAt: Date.now() }).where('id', '=', id).execute();
    return { ...nothingUndone, ...(revoked === 'removed' && (await undoDecisions(tx, id))) };
  });
  rewriteWhole(league.trustFile, formatJson(await trustOf(league)));
  return outcome;
}
