import { groupBy } from '../../model/collections.js';
import type { Sheet } from '../../model/generated/sheet.js';
import type { TrustFile } from '../../model/generated/trust.js';
import { type Suite, summarise } from '../../report/join/entry.js';
import { eachSheet } from '../../report/read-sheets.js';
import { runningReport } from '../../report/running-report.js';
import { SHEET, SHEET_SEAL } from '../../report/sheet-folder.js';
import { fingerprintOf } from '../../sign/public-key.js';
import { readTrust } from '../../sign/trust.js';
import type { Grading } from '../database/tables.js';
import type { League } from '../league.js';
import { loadSummaries, type Summary, saveSummaries } from './summaries.js';

const AT_ONCE = 200;
/** Fewer sheets than this are quicker to read again than all of them are to save. */
const WORTH_SAVING = 100;

const sourceOf = ({ run, rubric }: Pick<Grading, 'run' | 'rubric'>) => `${run} ${rubric}`;
const stampOf = ({ revision, verifiedAt }: Pick<Grading, 'revision' | 'verifiedAt'>) => `${revision} ${verifiedAt}`;

function keysBehind({ signers, episodes }: Sheet): string[] {
  const reviewers = episodes.flatMap(({ reviews = [] }) => reviews.map(({ reviewer }) => reviewer));
  return [...signers, ...reviewers].map(({ fingerprint }) => fingerprint);
}

/** The fingerprints and the rubrics of which two trust files do not say the same. */
function differences(...files: [TrustFile, TrustFile]): Set<string> {
  const said = files.flatMap((file) => {
    const { keys, rubrics } = readTrust(file);
    const byKey = groupBy(keys.entries(), ([, { fingerprint }]) => fingerprint);
    const ofKeys = Array.from(byKey, ([of, own]) => ({ of, what: JSON.stringify(own.map(([at]) => file.keys[at])) }));
    return [...ofKeys, ...[...new Set(rubrics)].map((of) => ({ of, what: '' }))];
  });
  const differing = [...groupBy(said, ({ of }) => of)].filter(([, [one, other]]) => one.what !== other?.what);
  return new Set(differing.map(([of]) => of));
}

/** The league's report. A sheet is read once, and again only if the trust file changes in what bears on it. */
export function standingsOf({ db, folder, key }: League) {
  const running = runningReport();
  const summaries = loadSummaries(folder) ?? { trust: { keys: [] }, bySource: new Map<string, Summary>() };
  const { bySource } = summaries;
  const suites = new Map<string, Suite>();
  for (const { entry } of bySource.values()) running.put(entry);
  for (const suite of new Set(Array.from(bySource.values(), ({ entry }) => entry.suite)))
    suites.set(JSON.stringify(suite), suite);
  let readTo = 0;
  let unsaved = 0;
  const gradings = db.selectFrom('gradings').innerJoin('runs', 'runs.id', 'gradings.run');

  function forget(source: string): void {
    bySource.delete(source);
    running.remove(source);
  }

  function adopt(trust: TrustFile): void {
    const changed = differences(summaries.trust, trust);
    summaries.trust = trust;
    for (const [source, { restsOn }] of changed.size > 0 ? bySource : []) {
      if (!restsOn.some((each) => changed.has(each))) continue;
      forget(source);
      readTo = 0;
    }
  }

  /** Gives how many of them are still at those revisions. */
  async function read(revisions: number[]): Promise<number> {
    const rows = await gradings
      .select(['run', 'gradings.rubric', 'revision', 'verifiedAt', 'acceptedAt', 'sheet', 'seal'])
      .where('revision', 'in', revisions)
      .execute();
    for (const { sheet, seal, ...row } of rows) {
      const file = sourceOf(row);
      const stored = new Map([[SHEET, sheet ?? '']]).set(SHEET_SEAL, seal ?? '');
      for (const each of eachSheet([stored], { trust: summaries.trust })) {
        // Whoever sent a run first keeps their claim to it, in whatever order its copies are graded again.
        const entry = summarise({ ...each, file, madeAt: row.acceptedAt }, suites);
        const restsOn = [fingerprintOf(key.publicKey), row.rubric, ...keysBehind(each.sheet)];
        bySource.set(file, { entry, stamp: stampOf(row), restsOn });
        running.put(entry);
        unsaved++;
      }
    }
    return rows.length;
  }

  async function readChanges(): Promise<void> {
    const changed = await db
      .selectFrom('gradings')
      .select(['run', 'rubric', 'revision', 'verifiedAt', 'row'])
      .where('revision', '>', readTo)
      .orderBy('revision')
      .execute();
    for (const each of changed) if (each.row === null) forget(sourceOf(each));
    const listed = changed.filter(({ row }) => row !== null);
    if (readTo === 0) {
      const stored = new Set(listed.map(sourceOf));
      for (const source of bySource.keys()) if (!stored.has(source)) forget(source);
    }
    const wanted = listed
      .filter((row) => bySource.get(sourceOf(row))?.stamp !== stampOf(row))
      .map(({ revision }) => revision);
    let found = 0;
    for (let at = 0; at < wanted.length; at += AT_ONCE) found += await read(wanted.slice(at, at + AT_ONCE));
    readTo = changed.at(-1)?.revision ?? readTo;
    // The others were graded again meanwhile.
    if (found < wanted.length) await readChanges();
  }

  return {
    /** The report as it is now. It takes over the rows of the one before it. */
    async report(trust: TrustFile) {
      adopt(trust);
      await readChanges();
      return running.report();
    },
    /** What is behind a row of the last report, by the start of its id. */
    async gradingOf(start: string) {
      const found = running.find(start);
      if (!found) return undefined;
      const [run = '', rubric = ''] = String(found.source).split(' ');
      const stored = gradings.select(['sheet', 'object']).where('run', '=', run).where('gradings.rubric', '=', rubric);
      const { sheet, object } = await stored.executeTakeFirstOrThrow();
      return { row: found.row.id, run, rubric, object, sheet: JSON.parse(sheet ?? '') as Sheet };
    },
    /** @throws UsageError */
    save(): void {
      if (unsaved < WORTH_SAVING) return;
      unsaved = 0;
      saveSummaries(folder, summaries);
    },
  };
}

export type RowGrading = NonNullable<Awaited<ReturnType<ReturnType<typeof standingsOf>['gradingOf']>>>;
