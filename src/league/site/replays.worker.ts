// Makes a run's replays and its bundle for download, by the same rules as a static site, and stores them.
import { createReadStream, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { workerData } from 'piscina';
import { publishSite } from '../../publish/publish-site.js';
import { joinSheets } from '../../report/leaderboard.js';
import { runPaths } from '../../report/site/paths.js';
import type { RubricSource } from '../../rubric/source.js';
import { download } from '../../store/objects.js';
import type { EngineOptions } from '../../verify/options.js';
import { borrowScratch, type WithScratch } from '../lent-scratch.js';
import { openStore, type Places } from '../places.js';
import type { RowGrading } from './standings.js';

export interface ReplaysData {
  folder: string;
  places: Places;
  options: EngineOptions & { title?: string };
}

export interface ReplaysJob {
  grading: RowGrading;
  rubric: RubricSource;
  /** Where the files go in the store. */
  prefix: string;
}

const { folder, places, options }: ReplaysData = workerData;
const store = openStore(folder, places);

/** Gives how many of them could not be made. */
export default async function makeReplays(job: WithScratch<ReplaysJob>): Promise<number> {
  const { grading, rubric, prefix } = job;
  const scratch = borrowScratch(job);
  const [zip, out] = [join(scratch, 'run.zip'), join(scratch, 'site')];
  await download(store, grading.object, zip);
  let missed = 0;
  const joined = joinSheets([{ sheet: grading.sheet, verifier: null }]);
  await publishSite(joined, out, { ...options, evidence: [zip], rubrics: [rubric], onNotice: () => missed++ });
  const { page, sheet } = runPaths({ id: grading.row });
  const made = join(out, dirname(page));
  for (const name of readdirSync(made).filter((each) => each !== basename(page) && each !== basename(sheet)))
    await store.put(prefix + name, createReadStream(join(made, name)));
  // What was made from the run's earlier sheets.
  for await (const key of store.list(`${dirname(prefix)}/`)) if (!key.startsWith(prefix)) await store.remove(key);
  return missed;
}
