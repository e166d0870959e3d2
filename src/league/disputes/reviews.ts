import type { OperandValueExpressionOrList } from 'kysely';
import { getIfThere } from '../../store/objects.js';
import { readReview } from '../../verify/read-reviews.js';
import type { Database, Entrant, Tables } from '../database/tables.js';
import { findEntrant } from '../entrants.js';
import { Refusal, refusing } from '../http/refusal.js';
import { checkStanding } from '../http/signed.js';
import type { League } from '../league.js';
import { nextRevision, TURN, waiting } from '../runs.js';
import { attachmentObject, noteUpload } from '../uploads.js';

/** All but those of reviewers who were removed. */
export const standingReviews = (db: Database) =>
  db
    .selectFrom('reviews')
    .where('reviewer', 'not in', db.selectFrom('entrants').select('id').where('revoked', '=', 'removed'));

/** It rises whenever a review comes or goes. */
export async function reviewChanges(db: Database): Promise<number> {
  const taken = db.selectFrom('reviews').select(({ fn }) => fn.countAll<number>().as('all'));
  const removed = db.selectFrom('entrants').select('id').where('revoked', '=', 'removed');
  return (await taken.executeTakeFirstOrThrow()).all + (await removed.execute()).length;
}

type SomeEvidence = OperandValueExpressionOrList<Tables, 'gradedEpisodes' | 'earlierSeals', 'evidence'>;

/** Has each run that has some of this evidence, or was joined from it, graded again. Gives how many sheets that is. */
export async function regradeHolders(tx: Database, evidence: SomeEvidence) {
  const holdersIn = (table: 'gradedEpisodes' | 'earlierSeals') =>
    tx.selectFrom(table).select('run').where('evidence', 'in', evidence);
  const { numUpdatedRows } = await tx
    .updateTable('gradings')
    .set({ ...waiting(TURN.review), isSound: 0 })
    .where('run', 'in', holdersIn('gradedEpisodes').union(holdersIn('earlierSeals')))
    .executeTakeFirstOrThrow();
  return Number(numUpdatedRows);
}

/** Starts a reviewer's transaction. Their key may have been revoked while their request was on its way. */
export async function beginDecision(tx: Database, { id }: Entrant): Promise<void> {
  await nextRevision(tx);
  checkStanding(await findEntrant(tx, id));
}

/** Takes a reviewer's own review. It answers the disputes of its evidence, and each run that has that is graded again. */
export async function takeReview(league: League, sender: Entrant, seal: string): Promise<{ digest: string }> {
  const { db } = league;
  const { digest, review, reviewer } = await refusing(() => readReview({ seal }, null));
  const { evidence, rubric } = review;
  if (reviewer.fingerprint !== sender.id) throw new Refusal('forbidden', 'The review was signed with another key.');
  const holders = db.selectFrom('gradedEpisodes').select('run').where('evidence', '=', evidence);
  if (!(await holders.where('rubric', '=', rubric).limit(1).executeTakeFirst()))
    throw new Refusal('not-found', "The league has not verified that evidence under the review's rubric.");
  for (const attached of review.attachments) {
    const object = attachmentObject(attached.digest);
    // It then stays for long enough to have this review.
    await noteUpload(db, object);
    const content = await getIfThere(league.store, object);
    if (!content) throw new Refusal('conflict', `The attachment ${attached.name} has not been uploaded.`);
    content.destroy();
  }

  await db.transaction().execute(async (tx) => {
    await beginDecision(tx, sender);
    const { numInsertedOrUpdatedRows } = await tx
      .insertInto('reviews')
      .values({ digest, evidence, reviewer: sender.id, seal, takenAt: Date.now() })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    if (!numInsertedOrUpdatedRows) return;
    await regradeHolders(tx, [evidence]);
    const answer = review.reason.replaceAll('\0', '');
    const answering = tx
      .updateTable('disputes')
      .set({ reviewer: sender.id, review: digest, answer, closedAt: Date.now() })
      .where('evidence', '=', evidence)
      .where('closedAt', 'is', null);
    await (review.decision === 'reject' ? answering : answering.where('rubric', '=', rubric)).execute();
  });
  return { digest };
}
