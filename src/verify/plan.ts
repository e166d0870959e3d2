import { UsageError } from '../model/errors.js';
import { verdictOf } from '../model/problems.js';
import { type LoadedRubric, rulesOf } from '../model/rubric.js';
import type { EpisodeEntry } from '../model/run.js';
import { rubricNamedBy } from '../rubric/find.js';
import { screenshotsOf } from '../rubric/source.js';
import { entriesUnder } from '../store/source.js';
import type { EpisodeJob } from './job.js';
import { type OpenRun, readRun, SUBMISSION_SEAL } from './read-run.js';
import type { Located } from './runs-in.js';

/** A run that has been read, with the rubric under which it will be graded. */
export interface PlannedRun extends OpenRun {
  located: Located;
  rubric: LoadedRubric | null;
}

/** @throws UsageError for a sound run that names a rubric which is not built in, unless one is `given`. */
export async function planRun(located: Located, given: LoadedRubric | null): Promise<PlannedRun> {
  const open = await readRun(located);
  const { run } = open;
  const rubric = given ?? (run.rubric && rubricNamedBy(run.rubric));
  if (rubric || !run.rubric) return { ...open, located, rubric };

  // Without its rubric nobody can tell which games are held out, so nothing that could name one is shown.
  const runFiles = [...(located.format.seals?.runFiles ?? []), SUBMISSION_SEAL];
  const problems = run.problems.filter(({ file }) => file && runFiles.includes(file));
  const hidden = { ...run, played: {}, notes: [], episodes: [], problems };
  if (verdictOf(problems) === 'rejected') return { ...open, run: hidden, submitted: null, located, rubric };
  const named = [run.rubric.name, run.rubric.digest].filter(Boolean).join(', ');
  throw new UsageError(`${located.shown} was made under a rubric that is not built in (${named}).`, {
    code: 'not-found',
    hint: (option) => `Give its file as ${option('rubric')}.`,
  });
}

export function jobFor({ run, source, submitted, rubric }: PlannedRun, episode: EpisodeEntry): EpisodeJob {
  const entries = entriesUnder(source.entries, episode.folder);
  const rules = (rubric && rulesOf(rubric.rubric, episode.game)) ?? null;
  const named = rules ? screenshotsOf(rules) : [];
  const screenshots = Object.entries(rubric?.screenshots ?? {}).filter(([like]) => named.includes(like));
  return {
    format: run.source,
    source: { path: source.path, entries },
    episode,
    rules,
    screenshots: Object.fromEntries(screenshots),
    submitted: entries.flatMap(({ name }) => {
      const digest = submitted?.get(name);
      return digest === undefined ? [] : [[name, digest] as [string, string]];
    }),
  };
}
