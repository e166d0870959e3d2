import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { REPLAY_ASSETS } from '../audit/public-replay.js';
import { collectProblem } from '../model/errors.js';
import type { Report, ReportRun } from '../model/generated/report.js';
import type { Sheet } from '../model/generated/sheet.js';
import type { Problem } from '../model/problems.js';
import type { LoadedRubric } from '../model/rubric.js';
import { count, firstFew } from '../model/wording.js';
import { shortDigest } from '../report/figures.js';
import { runsBehind } from '../report/join/attempts.js';
import type { JoinedSheets } from '../report/leaderboard.js';
import { publicSheet } from '../report/public-sheet.js';
import { readSheets } from '../report/read-sheets.js';
import { ASSETS, runPaths } from '../report/site/paths.js';
import { DEFAULT_TITLE, siteFiles } from '../report/site/site-files.js';
import { loadRubric, rubricNamedBy } from '../rubric/find.js';
import type { RubricSource } from '../rubric/source.js';
import { checkOutside, isWithin } from '../system/paths.js';
import { openLocator } from '../verify/locate.js';
import { runOpener } from '../verify/open-run.js';
import type { EngineOptions } from '../verify/options.js';
import type { Located, Unreadable } from '../verify/runs-in.js';
import { builtAsset } from '../web/ui/page.js';
import { evidencePublisher, type PublishedRun } from './evidence.js';
import { openSiteFolder, type SiteChanges, type SiteFolder } from './site-folder.js';

export interface SiteOptions extends EngineOptions {
  /** The site's name. */
  title?: string;
  /** Runs, bundles or folders of them. Without them, the site has no replay and no bundle. */
  evidence?: readonly string[];
  /** The sheets' rubrics that are not built in. Only they can tell which of the evidence is held out. */
  rubrics?: readonly RubricSource[];
  onNotice?(notice: string): void;
  /** Counts the runs among the evidence. */
  onProgress?(done: number, total: number): void;
}

export interface PublishedSite extends SiteChanges {
  replays: number;
  bundles: number;
}

type SheetReader = (run: ReportRun) => Sheet;

/** The rows whose rubric is at hand, by their ids. */
function rowsToFill({ boards }: Report, sheetOf: SheetReader, { rubrics = [], onNotice }: SiteOptions) {
  const given: LoadedRubric[] = rubrics.map(loadRubric);
  const lacking = new Set<string>();
  const rows = new Map<string, PublishedRun>();
  for (const { rubric: named, runs } of boards) {
    if (!named) continue;
    const rubric = given.find((each) => each.rubric.digest === named.digest) ?? rubricNamedBy(named);
    if (!rubric) lacking.add(`${named.name} (${shortDigest(named.digest)})`);
    else
      for (const run of runs.flatMap(runsBehind)) {
        const nothingYet = { isFound: false, replays: new Set<string>(), hasBundle: false };
        rows.set(run.id, {
          agent: run.agent,
          readSheet: () => sheetOf(run),
          rubric,
          paths: runPaths(run),
          ...nothingYet,
        });
      }
  }
  if (lacking.size > 0)
    onNotice?.(`There are no replays under rubrics that were not given: ${firstFew([...lacking])}.`);
  return rows;
}

/** One run that cannot be read costs only its own replays. */
async function addEvidence(
  found: readonly (Located | Unreadable)[],
  rows: readonly PublishedRun[],
  folder: SiteFolder,
  options: SiteOptions,
): Promise<void> {
  const { title = DEFAULT_TITLE, onNotice, onProgress } = options;
  const opener = runOpener(options);
  const add = evidencePublisher(rows, { folder, title, opener, onNotice });
  try {
    for (const [done, each] of found.entries()) {
      onProgress?.(done, found.length);
      const problems: Problem[] = [];
      if (!('error' in each)) await collectProblem(problems, () => add(each));
      const refusal = 'error' in each ? each.error : problems[0];
      if (refusal) onNotice?.(`Skipped ${each.shown}: ${refusal.message}`);
    }
  } finally {
    await opener.close();
  }
  const missing = rows.filter(({ isFound }) => !isFound).map(({ agent }) => agent);
  if (missing.length > 0)
    onNotice?.(`No evidence was found for ${count(missing.length, 'run')}: ${firstFew(missing)}.`);
  if (rows.some(({ replays }) => replays.size > 0))
    for (const name of REPLAY_ASSETS) await folder.put(ASSETS + name, builtAsset(name));
}

/**
 * Writes a static site into a folder, or brings the one that is there up to date. Where it fails, that one is left
 * as it was. @throws UsageError
 */
export async function publishSite(
  { report, sources }: JoinedSheets,
  out: string,
  options: SiteOptions = {},
): Promise<PublishedSite> {
  const { title, evidence = [] } = options;
  function sheetOf({ id }: ReportRun): Sheet {
    const source = sources.get(id);
    const read = typeof source === 'string' ? readSheets([source])[0] : source;
    if (!read) throw new Error('A row of the report has no sheet.');
    return publicSheet(read.sheet);
  }
  const rows = evidence.length > 0 ? rowsToFill(report, sheetOf, options) : undefined;
  const filled = [...(rows?.values() ?? [])];
  const locator = openLocator(options);
  let folder: SiteFolder | undefined;
  try {
    const found = await locator.locate(evidence);
    // A mistyped path must not take every replay off the site.
    for (const each of found)
      if ('error' in each && evidence.includes(each.shown) && !existsSync(each.shown)) throw each.error;
    // The site's own bundles are among what is found, where it lies in a folder of evidence.
    const outside = found.filter((each) => 'error' in each || !isWithin(each.shown, join(out, 'runs')));
    checkOutside(
      out,
      outside.flatMap((each) => ('error' in each ? [] : [each])),
    );
    folder = openSiteFolder(out);
    if (rows) await addEvidence(outside, filled, folder, options);

    const detailsOf = (run: ReportRun) => {
      const { replays, hasBundle } = rows?.get(run.id) ?? {};
      return { sheet: sheetOf(run), replays, hasBundle };
    };
    for (const [path, make] of siteFiles({ report, title, detailsOf })) await folder.put(path, await make());
    return {
      ...(await folder.commit()),
      replays: filled.reduce((sum, { replays }) => sum + replays.size, 0),
      bundles: filled.filter(({ hasBundle }) => hasBundle).length,
    };
  } finally {
    folder?.close();
    locator.close();
  }
}
