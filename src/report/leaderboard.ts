import { mean, roundScore } from '../grade/statistics.js';
import { compareText } from '../model/cell.js';
import { groupBy, remembered } from '../model/collections.js';
import type { Board, PaceTable, Report, ReportRun, SharedInputs } from '../model/generated/report.js';
import { parsePace } from '../model/pace.js';
import { type Entry, type Suite, summarise } from './join/entry.js';
import { comparePrecedence } from './join/one-row.js';
import { settle } from './join/settle.js';
import { findSharedInputs, listSharedInputs } from './join/shared-inputs.js';
import type { ReadSheet } from './read-sheets.js';

const CLASSES: Board['class'][] = ['official', 'provisional', 'human', 'simulated'];

/** People and built-in agents are baselines: they are shown, and never ranked. */
const RANKED: Board['class'][] = ['official', 'provisional'];

/** Groups by several values at once. */
function groupByAll<T>(items: Iterable<T>, keysOf: (item: T) => unknown): [T, ...T[]][] {
  return [...groupBy(items, (item) => JSON.stringify(keysOf(item))).values()];
}

/** Tick mode first, then the clocks from the slowest. */
export function paceOrder(pace: string | null): number {
  if (pace === null) return 0;
  const { mode, n } = parsePace(pace);
  return (mode === 'clock' ? 100 : 0) + n;
}

/** One board's rows, in groups that each have one suite. */
type Parts = [[Entry, ...Entry[]], ...[Entry, ...Entry[]][]];

function splitByBoard(rows: readonly Entry[]): Parts[] {
  const bySuite = [...groupBy(rows, ({ suite }) => suite).values()];
  const alike = bySuite.flatMap((group) => [...groupBy(group, (entry) => entry.class).values()]);
  return groupByAll(alike, ([{ suite, class: kind }]) => [
    suite.rubric?.digest,
    suite.pace,
    suite.mode,
    suite.outOf,
    kind,
  ]);
}

const leadOf = (parts: Parts) => parts.flat().reduce((lead, each) => (comparePrecedence(each, lead) < 0 ? each : lead));

/** Where its sheets differ on the suite, the one that has precedence describes it. */
function buildBoard(parts: Parts): Board {
  const { suite, class: kind } = parts.length === 1 ? parts[0][0] : leadOf(parts);
  const entries = parts.length === 1 ? parts[0] : parts.flat();
  const runs = entries.map(({ row }) => row);
  runs.sort((a, b) => (b.score ?? -1) - (a.score ?? -1) || compareText(a.agent, b.agent) || compareText(a.id, b.id));
  for (const [index, run] of RANKED.includes(kind) ? runs.entries() : []) {
    const above = runs[index - 1];
    if (run.score !== null) run.rank = above?.score === run.score ? above.rank : index + 1;
  }
  return { ...suite, class: kind, runs };
}

function compareBoards(a: Board, b: Board): number {
  return (
    CLASSES.indexOf(a.class) - CLASSES.indexOf(b.class) ||
    compareText(`${a.rubric?.name} ${a.rubric?.digest}`, `${b.rubric?.name} ${b.rubric?.digest}`) ||
    paceOrder(a.pace) - paceOrder(b.pace) ||
    compareText(a.mode ?? '', b.mode ?? '')
  );
}

/** An agent's, on each board. */
type Scores = (number[] | null)[];

/** Most are of one score that is round already, and rounding is slow. */
function meanScore(scores: number[]): number {
  const score = mean(scores);
  return Math.round(score * 1000) / 1000 === score ? score : roundScore(score);
}

function paceTable(boards: [Board, ...Board[]]): PaceTable {
  // By key and then by name, since no text need be built for that.
  const byKey = new Map<string | null, Map<string, Scores>>();
  const tallies: (Pick<ReportRun, 'agent' | 'key'> & { all: Scores })[] = [];
  for (const [at, { runs }] of boards.entries()) {
    for (const { agent, key, score } of runs) {
      if (!byKey.has(key)) byKey.set(key, new Map());
      let all = byKey.get(key)?.get(agent);
      if (!all) {
        all = boards.map(() => null);
        byKey.get(key)?.set(agent, all);
        tallies.push({ agent, key, all });
      }
      if (score === null) continue;
      const own = all[at];
      if (own) own.push(score);
      else all[at] = [score];
    }
  }
  const totalled = tallies.map(({ agent, key, all }) => {
    const scores = all.map((own) => own && meanScore(own));
    return { row: { agent, key, scores }, total: scores.reduce<number>((sum, score) => sum + (score ?? 0), 0) };
  });
  totalled.sort((a, b) => b.total - a.total || compareText(a.row.agent, b.row.agent));
  const agents = totalled.map(({ row }) => row);
  const { rubric, class: kind, outOf } = boards[0];
  return { rubric, class: kind, outOf, paces: boards.map(({ pace }) => pace ?? ''), agents };
}

function paceTables(boards: readonly Board[]): PaceTable[] {
  const paced = boards.filter(({ pace, rubric }) => pace !== null && rubric !== null);
  return groupByAll(paced, (board) => [board.rubric?.digest, board.mode, board.class, board.outOf])
    .filter((group) => group.length > 1)
    .map(paceTable);
}

export interface JoinedSheets {
  report: Report;
  /** The sheet behind each row, by the row's id: its file, or the sheet itself where it has none. */
  sources: Map<string, string | ReadSheet>;
}

/** Ranks rows that have been settled, in whatever order they come. */
export function rankRows(rows: readonly Entry[], sheets: number, shared: ReadonlyMap<string, SharedInputs>): Report {
  const lead = remembered(leadOf);
  const boards = splitByBoard(rows)
    .map((parts) => ({ parts, board: buildBoard(parts) }))
    .sort((a, b) => compareBoards(a.board, b.board) || comparePrecedence(lead(a.parts), lead(b.parts)))
    .map(({ board }) => board);
  return {
    format: 'tickproof-report/1',
    sheets,
    boards,
    paces: paceTables(boards),
    sharedInputs: listSharedInputs(shared),
  };
}

/** Joins sheets as `buildReport` does. Each is looked at once, and one that has a file is then let go. */
export function joinSheets(sheets: Iterable<ReadSheet>): JoinedSheets {
  const suites = new Map<string, Suite>();
  const settled = settle(Array.from(sheets, (read) => summarise(read, suites)));
  const current = settled.sheets.filter(({ hasRow }) => hasRow);
  return {
    report: rankRows(settled.rows, current.length, findSharedInputs(settled.sheets)),
    sources: new Map(current.map(({ entry }) => [entry.row.id, entry.source])),
  };
}

/** Gives each run one row under each rubric. Only those with the same pace, mode and class are ranked together. */
export function buildReport(sheets: Iterable<ReadSheet>): Report {
  return joinSheets(sheets).report;
}
