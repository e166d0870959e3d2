import type { Sheet } from '../../model/generated/sheet.js';
import type { TrustFile } from '../../model/generated/trust.js';
import { type Entry, type Suite, summarise } from '../../report/join/entry.js';
import { joinEntries } from '../../report/leaderboard.js';
import { eachSheet } from '../../report/read-sheets.js';
import { SHEET, SHEET_SEAL } from '../../report/sheet-folder.js';
import type { Database } from '../database/tables.js';

const AT_ONCE = 200;

/** The league's report under one trust file. Each sheet is read once, and only what ranks it is kept. */
export function standingsOf(db: Database, trust: TrustFile) {
  const entries = new Map<string, Entry>();
  const suites = new Map<string, Suite>();
  let readTo = 0;

  async function readChanges(): Promise<number> {
    const changed = await db
      .selectFrom('gradings')
      .innerJoin('runs', 'runs.id', 'gradings.run')
      .select(['run', 'gradings.rubric', 'revision', 'acceptedAt', 'sheet', 'seal'])
      .where('revision', '>', readTo)
      .orderBy('revision')
      .limit(AT_ONCE)
      .execute();
    for (const { run, rubric, revision, acceptedAt, sheet, seal } of changed) {
      const file = `${run} ${rubric}`;
      const stored = sheet === null || seal === null ? [] : [new Map([[SHEET, sheet]]).set(SHEET_SEAL, seal)];
      // Whoever sent a run first keeps their claim to it, in whatever order its copies are graded again.
      for (const read of eachSheet(stored, { trust }))
        entries.set(file, summarise({ ...read, file, madeAt: acceptedAt }, suites));
      readTo = revision;
    }
    return changed.length;
  }

  /** The report as it is now, and the way to the sheet behind each row. */
  return async function update() {
    while ((await readChanges()) === AT_ONCE);
    const { report, sources } = joinEntries([...entries.values()].map((each) => ({ ...each, row: { ...each.row } })));
    async function gradingOf(row: string) {
      const [run = '', rubric = ''] = String(sources.get(row)).split(' ');
      const { sheet, object } = await db
        .selectFrom('gradings')
        .innerJoin('runs', 'runs.id', 'gradings.run')
        .select(['sheet', 'object'])
        .where('run', '=', run)
        .where('gradings.rubric', '=', rubric)
        .executeTakeFirstOrThrow();
      return { row, run, rubric, object, sheet: JSON.parse(sheet ?? '') as Sheet };
    }
    return { report, rows: [...sources.keys()], gradingOf };
  };
}

export type Standings = Awaited<ReturnType<ReturnType<typeof standingsOf>>>;
export type RowGrading = Awaited<ReturnType<Standings['gradingOf']>>;
