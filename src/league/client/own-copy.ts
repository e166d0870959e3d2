import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { UsageError } from '../../model/errors.js';
import { firstFew } from '../../model/wording.js';
import { openSheetFile } from '../../report/read-sheets.js';
import { SHEET } from '../../report/sheet-folder.js';
import { openLocator } from '../../verify/locate.js';
import { engineSettings } from '../../verify/options.js';
import { jobFor } from '../../verify/plan.js';
import { readRun } from '../../verify/read-run.js';
import { localRunner } from '../../verify/threads.js';

function noSuchEpisode(path: string, name: string, episodes: readonly { id: string }[]): UsageError {
  const ids = episodes.map(({ id }) => id);
  const hint = ids.length > 0 ? `It has ${firstFew(ids, 20)}.` : undefined;
  return new UsageError(`${path} has no evidence of an episode named ${name}.`, { code: 'not-found', hint });
}

/** An episode's digest owes nothing to the rubric, which only the league may have. */
async function evidenceInRun(path: string, name: string): Promise<string | undefined> {
  const locator = openLocator({});
  const runner = await localRunner(1, engineSettings({}));
  try {
    const located = await locator.locateOne(path);
    const read = await readRun(located);
    const entry = read.run.episodes.find(({ id }) => id === name);
    if (!entry) throw noSuchEpisode(path, name, read.run.episodes);
    return (await runner.run(jobFor({ ...read, located, rubric: null }, entry))).evidence;
  } finally {
    await runner.close();
    locator.close();
  }
}

/** What the league knows an episode by, from this machine's copy of its run or of its sheet. */
export async function evidenceIn(path: string, name: string): Promise<string> {
  const sheet = basename(path) === SHEET ? path : join(path, SHEET);
  const episodes = existsSync(sheet) ? openSheetFile(sheet).sheet.episodes.filter((each) => each.evidence) : undefined;
  const evidence = episodes ? episodes.find(({ id }) => id === name)?.evidence : await evidenceInRun(path, name);
  if (evidence) return evidence;
  throw noSuchEpisode(path, name, episodes ?? []);
}
