import { episodeId } from '../../model/cell.js';
import { digestOf } from '../../model/digest.js';
import { collectProblem } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import { formatJson } from '../../model/json.js';
import { type Pace, parsePace } from '../../model/pace.js';
import type { Problem } from '../../model/problems.js';
import type { EpisodeEntry, Run } from '../../model/run.js';
import type { BundleContents, RunContents } from '../format.js';
import { readSettings, type Settings } from './config.js';
import { type Launch, launchInDigest, MASK } from './credentials.js';
import { CONFIG, ERROR, INPUTS, RECORDING, RESULT, SUMMARY } from './layout.js';
import { CLOCK_SLACK_SECONDS, checkSummary, checkTimes, readSummary, secondsBetween } from './summary.js';

/** What a Minigames run tells each episode's job. */
export type MinigamesExpected = {
  /** Tells runs apart. It is the same after masking and after a resume. */
  run: string;
  version: string;
  pace: Pace;
  record: boolean;
  resumed: boolean;
  timeouts: { 'idle-timeout': number | null; 'total-timeout': number | null };
  /** The longest that the run can have lasted, where it has ended. */
  runSeconds: number | null;
};

const MASKED = `What looks like a credential in the command line is shown as ${MASK}.`;

/** Games that have a result and that the run does not list. They stay on the sheet, so that no loss drops out unseen. */
function unlistedGames(files: Files, games: readonly string[]): string[] {
  const listed = new Set(games);
  return [...files.sizes.keys()]
    .flatMap((file) => /^[A-Za-z0-9][\w-]{0,99}(?=\/result\.json$)/.exec(file) ?? [])
    .filter((game) => !listed.has(game));
}

function whyNoResult(files: Files, game: string): Problem[] {
  const result = `${game}/${RESULT}`;
  const error = `${game}/${ERROR}`;
  if (files.sizes.has(result)) return [];
  const file = files.sizes.has(error) ? error : result;
  const cause = file === error ? `The runner failed on this game, and wrote ${error}` : `There is no ${result}`;
  return [{ code: 'evidence-missing', message: `${cause}.`, file, hint: 'Resume the run to play it.' }];
}

function describeRun({ config }: Settings, hasSummary: boolean): string[] {
  const resumes = config.resumed.length;
  return [
    [...config.command, config.image, config.agent].some((text) => text.includes(MASK)) && MASKED,
    resumes > 0 &&
      `The run was resumed ${resumes === 1 ? 'once' : `${resumes} times`}. The evidence does not show which games were played again.`,
    !hasSummary && `There is no ${SUMMARY}: the runner stopped early, or is still running.`,
  ].filter((note) => note !== false);
}

const labelOf = ({ image, agent }: Launch) => `${image}: ${agent}`.slice(0, 300);

export async function read(files: Files): Promise<RunContents<MinigamesExpected>> {
  const settings = readSettings(files);
  const { config, seed, problems } = settings;
  const hasSummary = files.sizes.has(SUMMARY);
  const summary = hasSummary ? await collectProblem(problems, () => readSummary(files)) : undefined;
  const wrongTimes = checkTimes(config, summary);
  problems.push(...wrongTimes, ...(summary ? await checkSummary(files, config.games, summary) : []));

  const { version, started, command, record } = config;
  const inDigest = launchInDigest(config);
  const expected: MinigamesExpected = {
    run: digestOf(JSON.stringify([version, started, inDigest.command])),
    version,
    pace: parsePace(config.pace),
    record,
    resumed: config.resumed.length > 0,
    timeouts: { 'idle-timeout': config.idle_timeout, 'total-timeout': config.total_timeout },
    runSeconds:
      summary && wrongTimes.length === 0 ? secondsBetween(started, summary.ended) + CLOCK_SLACK_SECONDS : null,
  };
  const listGame = (game: string, known: Problem[]): EpisodeEntry<MinigamesExpected> => ({
    id: episodeId({ game, seed }),
    game,
    seed,
    folder: `${game}/`,
    problems: known,
    expected,
  });
  const unlisted: Problem = {
    code: 'not-played',
    message: `It has a result, and ${CONFIG} does not list it. The list was shortened, or another run left it here.`,
  };
  return {
    agent: labelOf(config),
    agentInDigest: labelOf(inDigest),
    played: { command },
    pace: config.pace,
    rubric: { name: 'minigames' },
    planned: config.games.map((game) => ({ game, seed })),
    episodes: [
      ...config.games.map((game) => listGame(game, whyNoResult(files, game))),
      ...unlistedGames(files, config.games).map((game) => listGame(game, [unlisted])),
    ],
    problems,
    notes: describeRun(settings, hasSummary),
  };
}

/** The agent's logs stay behind. So does the text of a traceback, which may quote the command line. */
export async function bundle(files: Files, run: Run): Promise<BundleContents> {
  const inGames = (...names: string[]) =>
    run.episodes.flatMap(({ folder }) => names.map((name) => folder + name)).filter((file) => files.sizes.has(file));
  const errors = inGames(ERROR);
  const replaced = new Map(errors.map((file) => [file, Buffer.from('The traceback was left out of the bundle.\n')]));
  const { config, holdsCredentials } = readSettings(files);
  if (holdsCredentials) replaced.set(CONFIG, Buffer.from(formatJson(config)));
  return {
    names: [CONFIG, ...(files.sizes.has(SUMMARY) ? [SUMMARY] : []), ...inGames(INPUTS, RESULT, RECORDING), ...errors],
    replaced,
    notices: [
      holdsCredentials &&
        `What looks like a credential in ${CONFIG} is masked in the bundle. Your own copy is unchanged.`,
      errors.length > 0 && `The text of each ${ERROR} is left out, since a traceback may quote the command line.`,
    ].filter((notice) => notice !== false),
  };
}
