// Every run with its sealed public sheets, from which anyone can make the board again.
import { z } from 'zod';
import { type RunView, timeText } from '../api.js';
import type { Database } from '../database/tables.js';
import { publicDisputes } from '../disputes/disputes.js';
import { readInput } from '../http/input.js';
import { RUN_ID } from '../run-id.js';
import { gradingView } from '../run-lookup.js';

const PAGE = 200;
const LIST_QUERY = z.strictObject({ after: z.string().regex(RUN_ID).optional() });

const runsIn = (db: Database) =>
  db
    .selectFrom('runs')
    .innerJoin('entrants', 'entrants.id', 'runs.entrant')
    .select(['runs.id', 'kind', 'name as entrant', 'acceptedAt']);

const dated = <Run extends { acceptedAt: number }>({ acceptedAt, ...run }: Run) => ({
  ...run,
  acceptedAt: timeText(acceptedAt),
});

export async function runView(db: Database, run: string): Promise<RunView> {
  const gradings = await db.selectFrom('gradings').selectAll().where('run', '=', run).orderBy('rubric').execute();
  const disputes: RunView['disputes'] = [];
  for (const { rubric, sheet } of gradings)
    if (sheet !== null) disputes.push(...(await publicDisputes(db, run, rubric, () => JSON.parse(sheet))));
  const listed = await runsIn(db).where('runs.id', '=', run).executeTakeFirstOrThrow();
  return { ...dated(listed), gradings: gradings.map(gradingView), disputes };
}

export async function listRuns(db: Database, query: unknown) {
  const { after = '' } = readInput(LIST_QUERY, { ...(query as object) });
  const runs = await runsIn(db).where('runs.id', '>', after).orderBy('runs.id').limit(PAGE).execute();
  return { runs: runs.map(dated), next: runs[PAGE - 1]?.id ?? null };
}
