import pLimit from 'p-limit';
import { openEngines } from '../formats/engines.js';
import type { EpisodeContext } from '../formats/format.js';
import type { Sheet } from '../model/generated/sheet.js';
import type { LoadedRubric } from '../model/rubric.js';
import type { EpisodeEntry } from '../model/run.js';
import { checkRun, listJobs } from './check-run.js';
import { contextFor, runJob } from './job.js';
import type { CheckedEpisode } from './open-episode.js';
import { type EngineOptions, engineSettings, readPolicy } from './options.js';
import { jobFor, type PlannedRun, planRun } from './plan.js';
import { revealedSheet } from './publish.js';
import type { Located } from './runs-in.js';

/** A whole run, checked and still open for a closer look. Held-out games are shown. */
export interface OpenedRun {
  planned: PlannedRun;
  /** With no trust file and no reviews. */
  sheet: Sheet;
  /** It stays open until the opener is closed. */
  episode(id: string): CheckedEpisode;
}

export interface RunOpener {
  open(located: Located, rubric: LoadedRubric): Promise<OpenedRun>;
  /** An episode's files and engines, with no check made. */
  contextOf(planned: PlannedRun, entry: EpisodeEntry): EpisodeContext;
  close(): Promise<void>;
}

/** For looking at every episode of many runs, which then share their engines. */
export function runOpener(options: EngineOptions): RunOpener {
  const policy = readPolicy({});
  const engines = openEngines(engineSettings(options));
  const inTurn = pLimit(1);
  const contextOf: RunOpener['contextOf'] = (planned, entry) => contextFor(jobFor(planned, entry), engines);

  async function open(located: Located, rubric: LoadedRubric): Promise<OpenedRun> {
    const planned = await planRun(located, rubric);
    const all = await checkRun(planned, listJobs(planned), { run: (job) => inTurn(runJob, job, engines) });
    const sheet = revealedSheet(planned, all, policy);
    return {
      planned,
      sheet,
      episode(id) {
        const episode = sheet.episodes.find((each) => each.id === id);
        const checked = all.find(({ entry }) => entry.game === episode?.game && entry.seed === episode.seed);
        if (!episode || !checked) throw new Error('An episode that was not played cannot be opened.');
        const context = contextOf(planned, checked.entry);
        return { sheet, episode, run: located, format: located.format, rubric, checked, context, async close() {} };
      },
    };
  }
  return { open, contextOf, close: engines.close };
}
