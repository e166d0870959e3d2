import { groupBy, remembered } from '../../model/collections.js';
import type { Board, PaceTable, Report, ReportRun, SharedInputs } from '../../model/generated/report.js';
import { rubricNamedBy } from '../../rubric/find.js';
import { gamesToShow, isInArcade, type ListedGame, listedIn } from '../../web/gallery/choose.js';
import { agentKey, contestKey, type Labels, labelsOf } from '../labels.js';
import { paceOrder } from '../leaderboard.js';
import { whoShares } from '../shared-inputs-text.js';
import { agentPath, contestPaths, gamePath } from './paths.js';

/** A row of the report, and where it stands. */
export interface Entry {
  run: ReportRun;
  board: Board;
  contest: Contest;
  /** On the page of a league's attempt: the row whose mean it is part of. */
  mean?: ReportRun;
}

/** All the boards of one rubric, pace and mode. */
export interface Contest extends Pick<Board, 'rubric' | 'pace' | 'outOf'> {
  rubricLabel: string;
  /** Its pace and mode. */
  paceLabel: string;
  labels: Labels;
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
  contests: Contest[];
  /** By `agentPath`. */
  agents(): Map<string, [Entry, ...Entry[]]>;
  /** The ids of the runs that have another's inputs. */
  sharing: Set<string | null>;
  /** What to say of such a run. */
  sharedBy(id: string): string[];
  front: Contest | undefined;
  /** The arcade games that a visitor may try. */
  gallery: string[];
}

/** The entries that have a run's page: a row's attempts, or else itself. */
export function pagesOf(entry: Entry): Entry[] {
  return entry.run.attempts?.map((run) => ({ ...entry, run, mean: entry.run })) ?? [entry];
}

export const labelOf = ({ contest, run, mean = run }: Entry) => contest.labels.run(mean);

export const isBaseline = ({ board }: Entry) => board.class === 'human' || board.class === 'simulated';

export const scoredIn = ({ entries }: Contest, kind: Board['class']) =>
  entries.filter(({ board, run }) => board.class === kind && run.score !== null);

/** Out of 100. A game's name is a stranger's text, and may be `constructor`. */
export const scoreIn = (scores: ReportRun['games'], name: string) =>
  Object.hasOwn(scores, name) ? (scores[name] ?? null) : null;

function contestOf(boards: [Board, ...Board[]], suite: Omit<Suite, 'contests' | 'paces'>, labels: Labels): Contest {
  const [{ pace, mode, outOf }] = boards;
  const paceLabel = [pace, mode, outOf !== suite.outOf && `out of ${outOf}`].filter(Boolean).join(', ') || 'own pace';
  const contest: Contest = { ...suite, pace, paceLabel, labels, outOf, paths: contestPaths(boards[0]), entries: [] };
  contest.entries = boards.flatMap((board) => board.runs.map((run) => ({ run, board, contest })));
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
  const counted = contests.map((contest) => ({
    contest,
    official: scoredIn(contest, 'official').length,
    provisional: scoredIn(contest, 'provisional').length,
  }));
  return counted.sort((a, b) => b.official - a.official || b.provisional - a.provisional)[0]?.contest;
}

function sharingOf(sharedInputs: readonly SharedInputs[], labels: Labels): Pick<Outline, 'sharing' | 'sharedBy'> {
  const sharing = new Set<string | null>();
  for (const { episodes } of sharedInputs) for (const { run } of episodes) sharing.add(run);
  const who = remembered((shared: SharedInputs) => whoShares(shared, labels));
  const byRun = remembered(() => {
    const uses = sharedInputs.flatMap((shared) =>
      shared.episodes.map(({ run, episode }) => ({ run, episode, shared })),
    );
    return groupBy(uses, ({ run }) => run);
  });
  const sharedBy = (id: string) =>
    (byRun().get(id) ?? []).map(({ shared, episode }) => `${who(shared)}, in ${episode}.`);
  return { sharing, sharedBy };
}

function agentsIn(contests: readonly Contest[]): Map<string, [Entry, ...Entry[]]> {
  const entries = contests.flatMap((contest) => contest.entries);
  const agents = [...groupBy(entries, ({ run }) => agentKey(run)).values()];
  return new Map(agents.map((group) => [agentPath(group[0].run), group]));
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
  return {
    ...{ title, report, labels, suites, contests },
    agents: remembered(() => agentsIn(contests)),
    ...sharingOf(report.sharedInputs, labels),
    front: busiest(contests),
    gallery: gamesToShow([...suites.values()].flatMap(arcadeGamesOf)),
  };
}
