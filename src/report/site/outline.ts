import { groupBy } from '../../model/collections.js';
import type { Board, PaceTable, Report, ReportRun } from '../../model/generated/report.js';
import { rubricNamedBy } from '../../rubric/find.js';
import { gamesToShow, isInArcade, type ListedGame, listedIn } from '../../web/gallery/choose.js';
import { agentKey, contestKey, type Labels, labelsOf } from '../labels.js';
import { paceOrder } from '../leaderboard.js';
import { whoShares } from '../shared-inputs-text.js';
import { agentPath, contestPaths, gamePath, type RunPaths, runPaths } from './paths.js';

/** A row of the report, and where it stands. */
export interface Entry {
  run: ReportRun;
  board: Board;
  contest: Contest;
  label: string;
  paths: RunPaths;
  /** On the page of a league's attempt: the row whose mean it is part of. */
  mean?: ReportRun;
}

/** All the boards of one rubric, pace and mode. */
export interface Contest extends Pick<Board, 'rubric' | 'pace' | 'outOf'> {
  rubricLabel: string;
  /** Its pace and mode. */
  paceLabel: string;
  paths: ReturnType<typeof contestPaths>;
  /** Official ones first. */
  entries: Entry[];
  games: Game[];
}

export type Game = Board['games'][number] & { path: string };

/** All the contests under one rubric. */
export interface Suite extends Pick<Contest, 'rubric' | 'rubricLabel' | 'games' | 'outOf'> {
  contests: Contest[];
  paces: PaceTable[];
}

/** A report, arranged for its pages to look things up in. */
export interface Outline {
  title: string;
  report: Report;
  labels: Labels;
  /** By `rubric?.digest`. */
  suites: Map<string | undefined, Suite>;
  entries: Entry[];
  /** By `agentPath`. */
  agents: Map<string, [Entry, ...Entry[]]>;
  /** What to say of each run that has another's inputs, by its id. */
  sharing: Map<string | null, string[]>;
  front: Contest | undefined;
  /** The arcade games that a visitor may try. */
  gallery: string[];
}

/** The entries that have a run's page: a row's attempts, or else itself. */
export function pagesOf(entry: Entry): Entry[] {
  return entry.run.attempts?.map((run) => ({ ...entry, run, paths: runPaths(run), mean: entry.run })) ?? [entry];
}

export const isBaseline = ({ board }: Entry) => board.class === 'human' || board.class === 'simulated';

export const scoredIn = ({ entries }: Contest, kind: Board['class']) =>
  entries.filter(({ board, run }) => board.class === kind && run.score !== null);

/** Out of 100. A game's name is a stranger's text, and may be `constructor`. */
export const scoreIn = (scores: ReportRun['games'], name: string) =>
  Object.hasOwn(scores, name) ? (scores[name] ?? null) : null;

function contestOf(boards: [Board, ...Board[]], suite: Omit<Suite, 'contests' | 'paces'>, labels: Labels): Contest {
  const [{ pace, mode, outOf }] = boards;
  const paceLabel = [pace, mode, outOf !== suite.outOf && `out of ${outOf}`].filter(Boolean).join(', ') || 'own pace';
  const contest: Contest = { ...suite, pace, paceLabel, outOf, paths: contestPaths(boards[0]), entries: [] };
  contest.entries = boards.flatMap((board) =>
    board.runs.map((run) => ({ run, board, contest, label: labels.run(run), paths: runPaths(run) })),
  );
  return contest;
}

/** The first board, which is an official one if any is, names the rubric and its games. Any sheet can claim a digest. */
function suiteOf(boards: [Board, ...Board[]], paces: PaceTable[], labels: Labels): Suite {
  const [{ rubric, outOf, games: listed }] = boards;
  const games = listed.map((game) => ({ ...game, path: gamePath(rubric, game.game) }));
  const suite = { rubric, rubricLabel: labels.rubric(rubric), games, outOf };
  const contests = [...groupBy(boards, contestKey).values()].map((group) => contestOf(group, suite, labels));
  return { ...suite, contests: contests.sort((a, b) => paceOrder(a.pace) - paceOrder(b.pace)), paces };
}

/** By official runs first, so that no number of strangers' runs takes the front page from them. */
function busiest(contests: readonly Contest[]): Contest | undefined {
  const more = (a: Contest, b: Contest, kind: Board['class']) => scoredIn(b, kind).length - scoredIn(a, kind).length;
  return contests.toSorted((a, b) => more(a, b, 'official') || more(a, b, 'provisional'))[0];
}

function sharingOf({ sharedInputs }: Report, labels: Labels): Outline['sharing'] {
  const lines = sharedInputs.flatMap((shared) => {
    const who = whoShares(shared, labels);
    return shared.episodes.map(({ run, episode }) => ({ run, line: `${who}, in ${episode}.` }));
  });
  return new Map([...groupBy(lines, ({ run }) => run)].map(([run, group]) => [run, group.map(({ line }) => line)]));
}

/** With its held-out games. A sheet does not say what runs a game, so any rubric but a built-in one goes by names. */
export function arcadeGamesOf({ rubric, games }: Suite): ListedGame[] {
  const builtIn = rubric && rubricNamedBy(rubric);
  return builtIn ? listedIn(builtIn.rubric) : games.filter(({ game, heldOut }) => heldOut || isInArcade(game));
}

export function outlineOf(report: Report, title: string): Outline {
  const labels = labelsOf(report);
  const paces = groupBy(report.paces, ({ rubric }) => rubric?.digest);
  const byRubric = [...groupBy(report.boards, ({ rubric }) => rubric?.digest)];
  const suites = new Map(
    byRubric.map(([digest, boards]) => [digest, suiteOf(boards, paces.get(digest) ?? [], labels)]),
  );
  const contests = [...suites.values()].flatMap((suite) => suite.contests);
  const entries = contests.flatMap((contest) => contest.entries);
  const agents = [...groupBy(entries, ({ run }) => agentKey(run)).values()];
  return {
    ...{ title, report, labels, suites, entries },
    agents: new Map(agents.map((group) => [agentPath(group[0].run), group])),
    sharing: sharingOf(report, labels),
    front: busiest(contests),
    gallery: gamesToShow([...suites.values()].flatMap(arcadeGamesOf)),
  };
}
