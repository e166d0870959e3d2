import { UsageError } from '../../model/errors.js';
import type { League } from '../league.js';
import { findRubric } from '../rubrics.js';
import { wholeId } from '../run-lookup.js';
import { TURN, waiting } from '../runs.js';

export interface RegradeOptions {
  /** A rubric's name or digest. Every run that came in under that name is graded under it. */
  rubric?: string;
  /** With `rubric`: the name that the runs came in under, where it is another. */
  from?: string;
  /** Only this run, which may have been withdrawn: the start of its id, or its page's address. */
  run?: string;
}

const AT_ONCE = 500;

/** Has stored runs verified again, and gives how many sheets that makes. The old sheets stand until then. */
export async function regrade(league: League, { rubric, from, run }: RegradeOptions = {}): Promise<number> {
  const { db } = league;
  if (from !== undefined && rubric === undefined)
    throw new UsageError((option) => `${option('from')} goes with ${option('rubric')}.`);
  const target = rubric === undefined ? undefined : (await findRubric(league, rubric)).rubric;
  const origin = from === undefined ? target : (await findRubric(league, from)).rubric;
  let chosen = db
    .selectFrom('gradings')
    .innerJoin('runs', 'runs.id', 'gradings.run')
    .innerJoin('rubrics', 'rubrics.digest', 'runs.rubric')
    .select(['run', 'gradings.rubric']);
  if (origin) chosen = chosen.whereRef('gradings.rubric', '=', 'runs.rubric').where('name', '=', origin.name);
  const id = run === undefined ? undefined : await wholeId(db, run);
  chosen = id === undefined ? chosen.where('withdrawnAt', 'is', null) : chosen.where('run', '=', id);
  const found = await chosen.execute();
  if (run !== undefined && found.length === 0)
    throw new UsageError(`The run ${run} did not come in under ${origin?.name}.`, {
      code: 'not-found',
      hint: (option) => `Give the name that it came in under as ${option('from')}.`,
    });
  if (id !== undefined) await db.updateTable('runs').set({ withdrawnAt: null }).where('id', '=', id).execute();
  const afresh = waiting(TURN.regrading);
  const rows = found.map((each) => ({ run: each.run, rubric: target?.digest ?? each.rubric, revision: 0, ...afresh }));
  for (let at = 0; at < rows.length; at += AT_ONCE) {
    await db
      .insertInto('gradings')
      .values(rows.slice(at, at + AT_ONCE))
      .onConflict((conflict) => conflict.columns(['run', 'rubric']).doUpdateSet(afresh))
      .execute();
  }
  return rows.length;
}
