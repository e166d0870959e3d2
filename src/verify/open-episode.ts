import { openEngines } from '../formats/engines.js';
import type { EpisodeContext, Format } from '../formats/format.js';
import type { Checked } from '../grade/episodes.js';
import { episodeId } from '../model/cell.js';
import { UsageError } from '../model/errors.js';
import type { Sheet, SheetEpisode } from '../model/generated/sheet.js';
import { type LoadedRubric, shownName } from '../model/rubric.js';
import type { EpisodeEntry } from '../model/run.js';
import { firstFew } from '../model/wording.js';
import { foldersAbove } from '../store/source.js';
import { checkRun } from './check-run.js';
import { contextFor, runJob } from './job.js';
import { openLocator } from './locate.js';
import { engineSettings, readPolicy, type VerifyOptions } from './options.js';
import { jobFor, type PlannedRun, planRun } from './plan.js';
import { revealedSheet } from './publish.js';
import type { Located } from './runs-in.js';

/** One episode, checked and still open for a closer look. Held-out games are shown. */
export interface CheckedEpisode {
  /** The run's sheet, as far as this one episode tells it. */
  sheet: Sheet;
  episode: SheetEpisode;
  run: Pick<Located, 'shown' | 'folder'>;
  format: Format;
  rubric: LoadedRubric | null;
  checked: Checked;
  /** Its files as they are, whether or not they match their seal, and its engines. */
  context: EpisodeContext;
  close(): Promise<void>;
}

/** By its id, by the id under a held-out game's alias, or by its game where that has one episode. */
function entryNamed({ run, rubric, located }: PlannedRun, name: string): EpisodeEntry {
  const shownGame = ({ game }: EpisodeEntry) => (rubric ? shownName(rubric.rubric, game) : game);
  const shownId = (entry: EpisodeEntry) =>
    shownGame(entry) === entry.game ? entry.id : episodeId({ game: shownGame(entry), seed: entry.seed });
  const wanted = name.normalize('NFC').replace(/\/$/, '');
  const ofGame = run.episodes.filter((each) => each.game === wanted || shownGame(each) === wanted);
  const entry =
    run.episodes.find((each) => each.id === wanted || shownId(each) === wanted) ?? (ofGame.length === 1 && ofGame[0]);
  if (entry) return entry;
  const ids = run.episodes.map(shownId);
  const problem = ids.length === 0 ? run.problems[0] : undefined;
  const has = problem?.message ?? `It has ${ids.length > 0 ? firstFew(ids, 20) : 'none'}.`;
  throw new UsageError(`${located.shown} has no episode named ${name}. ${has}`, {
    code: 'not-found',
    hint: problem?.hint,
  });
}

/** Checks one episode of a run in this thread. @throws UsageError where there is no such run or episode. */
export async function openEpisode(path: string, name: string, options: VerifyOptions = {}): Promise<CheckedEpisode> {
  const policy = readPolicy(options);
  const locator = openLocator(options);
  const engines = openEngines(engineSettings(options));
  async function close() {
    await engines.close();
    locator.close();
  }
  try {
    const whole = await planRun(await locator.locateOne(path), policy.rubric);
    const entry = entryNamed(whole, name);
    const job = jobFor(whole, entry);
    const elsewhere = new Set(whole.run.episodes.filter((each) => each !== entry).map(({ folder }) => folder));
    const submitted =
      whole.submitted &&
      new Map([...whole.submitted].filter(([file]) => !foldersAbove(file).some((folder) => elsewhere.has(folder))));
    const planned = { ...whole, submitted, run: { ...whole.run, episodes: [entry] } };
    const [checked] = await checkRun(planned, entry.problems.length === 0 ? [job] : [], {
      run: (each) => runJob(each, engines),
    });
    const sheet = revealedSheet(planned, checked ? [checked] : [], policy);
    const episode = sheet.episodes.find(({ game, seed }) => game === entry.game && seed === entry.seed);
    if (!checked || !episode) throw new Error('An episode that was checked is not on its sheet.');
    const context = contextFor(job, engines);
    const { located, rubric } = planned;
    return { sheet, episode, run: located, format: located.format, rubric, checked, context, close };
  } catch (error) {
    await close();
    throw error;
  }
}
