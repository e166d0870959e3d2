import { UsageError } from '../../model/errors.js';
import type { Database } from '../database/tables.js';
import type { League } from '../league.js';
import { wholeId } from '../run-lookup.js';
import { nextRevision } from '../runs.js';

const BY_OPERATOR = "The league's operator withdrew it.";

/** Takes away a submission's sheets and open disputes, and ends all work on it. Its entrant is told the `refusal`. */
export function withdraw(db: Database, run: string, refusal: string): Promise<void> {
  return db.transaction().execute(async (tx) => {
    const revision = await nextRevision(tx);
    const noSheet = { sheet: null, seal: null, row: null, isSound: 0 } as const;
    await tx
      .updateTable('gradings')
      .set({ ...noSheet, refusal, revision, dueAt: null, claim: null })
      .where('run', '=', run)
      .execute();
    await tx.updateTable('runs').set({ withdrawnAt: Date.now() }).where('id', '=', run).execute();
    for (const table of ['gradedEpisodes', 'earlierSeals'] as const)
      await tx.deleteFrom(table).where('run', '=', run).execute();
    await tx.deleteFrom('disputes').where('run', '=', run).where('closedAt', 'is', null).execute();
  });
}

/** Withdraws the submission that an operator names, and gives its id. @throws UsageError */
export async function withdrawSubmission({ db }: League, given: string): Promise<string> {
  const id = await wholeId(db, given);
  const { kind } = await db.selectFrom('runs').select('kind').where('id', '=', id).executeTakeFirstOrThrow();
  if (kind === 'attempt') {
    const hint = 'A reviewer can reject its episodes.';
    throw new UsageError(`The run ${id} is an attempt, and every attempt counts.`, { code: 'conflict', hint });
  }
  await withdraw(db, id, BY_OPERATOR);
  return id;
}
