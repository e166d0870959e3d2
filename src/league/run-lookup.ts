import { UsageError } from '../model/errors.js';
import { runPaths } from '../report/site/paths.js';
import type { Database, Grading } from './database/tables.js';
import { Refusal } from './http/refusal.js';
import { RUN_ID, runIdIn } from './run-id.js';
import { TURN } from './runs.js';

type Shown = Pick<Grading, 'rubric' | 'dueAt' | 'turn' | 'row' | 'sheet' | 'seal'>;

/** What anyone may see of a grading. */
export function gradingView({ rubric, dueAt, turn, row, sheet, seal }: Shown) {
  const isWaiting = dueAt !== null && turn !== TURN.retry;
  return { rubric, isWaiting, page: row && runPaths({ id: row }).page, sheet, seal };
}

/**
 * A run and one of its rubrics. The start of a run's id gives the rubric that it came in under, and the start of a
 * row's id, which is in its page's address, gives that row's.
 */
export async function findGrading(db: Database, start: string, rubric?: string) {
  if (!RUN_ID.test(start)) throw new Refusal('invalid', 'A run is named by 12 or more hex digits of its id.');
  const [least, most] = [start, start.padEnd(64, 'f')];
  const gradings = db
    .selectFrom('gradings')
    .innerJoin('runs', 'runs.id', 'gradings.run')
    .select(['run', 'gradings.rubric', 'object']);
  const ofRun = gradings.where('run', '>=', least).where('run', '<=', most);
  const byRun = await ofRun
    .where(({ eb, ref }) => eb('gradings.rubric', '=', rubric ?? ref('runs.rubric')))
    .limit(2)
    .execute();
  if (byRun.length > 1) throw new Refusal('conflict', 'Several runs have an id that starts so.', 'Give all of it.');
  const ofRow = gradings.where('row', '>=', least).where('row', '<=', most).orderBy('acceptedAt');
  const found = byRun[0] ?? (await ofRow.limit(1).executeTakeFirst());
  if (found && (rubric === undefined || found.rubric === rubric)) return found;
  throw new Refusal('not-found', `The league has no run ${start}${rubric === undefined ? '' : ' under that rubric'}.`);
}

/** The whole id of the run that an operator names, by the start of its id or by its page's address. @throws UsageError */
export async function wholeId(db: Database, given: string): Promise<string> {
  try {
    return (await findGrading(db, runIdIn(given))).run;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new UsageError(error.message, { code: 'not-found', hint: error.hint });
  }
}
