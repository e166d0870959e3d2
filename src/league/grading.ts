import { join } from 'node:path';
import { SHEET, SHEET_SEAL } from '../report/sheet-folder.js';
import { sheetFiles } from '../report/write-sheet.js';
import { download } from '../store/objects.js';
import { makeScratch } from '../system/scratch.js';
import type { EngineOptions } from '../verify/options.js';
import { verify } from '../verify/verify.js';
import type { League } from './league.js';
import { findRubric } from './rubrics.js';
import { trustOf } from './trust.js';

/** Verifies each run that waits, and stores its sealed public sheet. */
export async function gradeWaiting(league: League, engines: EngineOptions): Promise<void> {
  const { db, store, key } = league;
  const waiting = await db
    .selectFrom('gradings')
    .innerJoin('runs', 'runs.id', 'gradings.run')
    .select(['run', 'rubric', 'object'])
    .where('sheet', 'is', null)
    .orderBy('acceptedAt')
    .execute();
  for (const { run, rubric, object } of waiting) {
    const scratch = makeScratch();
    try {
      const zip = join(scratch.path, 'run.zip');
      await download(store, object, zip);
      const options = { ...engines, rubric: await findRubric(league, rubric), trust: await trustOf(league) };
      const { sheet, pictures } = await verify(zip, options);
      const files = await sheetFiles(sheet, pictures, key);
      await db
        .updateTable('gradings')
        .set({ sheet: String(files.get(SHEET)), seal: String(files.get(SHEET_SEAL)), verifiedAt: Date.now() })
        .where('run', '=', run)
        .where('rubric', '=', rubric)
        .execute();
    } finally {
      scratch.remove();
    }
  }
}
