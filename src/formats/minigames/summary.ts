import { unlessProblem } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import type { MinigamesConfig } from '../../model/generated/minigames-config.js';
import { type MinigamesSummary, validate } from '../../model/generated/minigames-summary.js';
import { parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import type { Problem } from '../../model/problems.js';
import { readResult } from './episode.js';
import { CONFIG, RESULT, SUMMARY } from './layout.js';

const LIST_OF = { won: 'passed', lost: 'failed', unfinished: 'incomplete' } as const;
const LISTS = Object.values(LIST_OF);

/** Times are cut to whole seconds, and a host's clock may be set while it runs. */
export const CLOCK_SLACK_SECONDS = 2;

export function readSummary(files: Files): MinigamesSummary {
  return parseJson(files.read(SUMMARY, LIMITS.lineBytes), validate, SUMMARY);
}

export function secondsBetween(from: string, to: string): number {
  return (Date.parse(to) - Date.parse(from)) / 1000;
}

/** The start, each resume and the end must be real times, in that order. */
export function checkTimes({ started, resumed }: MinigamesConfig, summary: MinigamesSummary | undefined): Problem[] {
  const times = [started, ...resumed, ...(summary ? [summary.ended] : [])];
  const at = times.findIndex((time, n) => !(secondsBetween(times[n - 1] ?? time, time) >= -CLOCK_SLACK_SECONDS));
  if (at < 0) return [];
  const file = at > resumed.length ? SUMMARY : CONFIG;
  const message = `${file} has the time ${times[at]}, which is no date or is before the run's start or last resume.`;
  return [{ code: 'timing-impossible', message, file }];
}

async function* contradictions(files: Files, games: string[], summary: MinigamesSummary): AsyncGenerator<string> {
  const listed = new Map(LISTS.flatMap((list) => summary[list].map((game) => [game, list] as const)));
  for (const game of games) {
    const file = `${game}/${RESULT}`;
    const result = files.sizes.has(file) ? await unlessProblem(() => readResult(files, file)) : null;
    // A result that cannot be read is its own episode's problem.
    if (result === undefined || listed.get(game) === LIST_OF[result?.outcome ?? 'unfinished']) continue;
    const says = listed.has(game) ? `has ${game} under "${listed.get(game)}"` : `leaves out ${game}`;
    yield `${says}, and ${file} ${result ? `says "${result.outcome}"` : 'is not there'}`;
  }
  for (const list of LISTS) {
    if (summary[list].join() !== games.filter((game) => listed.get(game) === list).join())
      yield `has a "${list}" that does not follow the games of ${CONFIG}`;
  }
  if (summary.score !== summary.passed.length)
    yield `has a score of ${summary.score}, and ${summary.passed.length} under "passed"`;
  if (summary.total !== games.length) yield `has a total of ${summary.total}, and ${CONFIG} lists ${games.length}`;
}

/** The summary must be the one that the runner would write from these results. */
export async function checkSummary(files: Files, games: string[], summary: MinigamesSummary): Promise<Problem[]> {
  const problems: Problem[] = [];
  for await (const cause of contradictions(files, games, summary))
    problems.push({ code: 'inconsistent', message: `${SUMMARY} ${cause}.`, file: SUMMARY });
  return problems;
}
