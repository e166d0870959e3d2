import { mean, roundScore } from '../grade/statistics.js';
import { compareText } from '../model/cell.js';
import { groupBy } from '../model/collections.js';
import type { Board, PaceTable, Report } from '../model/generated/report.js';
import { parsePace } from '../model/pace.js';
import { joinAgents } from './join/agents.js';
import { averageAttempts, nameEntrants } from './join/attempts.js';
import { type Entry, type Suite, summarise } from './join/entry.js';
import { knownReviews } from './join/known-reviews.js';
import { chooseSheets, noteOtherClaims } from './join/one-row.js';
import { withoutScores } from './join/row.js';
import { sharedInputs } from './join/shared-inputs.js';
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

/** The first entry, which has precedence, describes the suite. */
function buildBoard(entries: [Entry, ...Entry[]]): Board {
  const [{ suite, class: kind }] = entries;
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

function paceTable(boards: [Board, ...Board[]]): PaceTable {
  const runs = boards.flatMap((board) => board.runs.map((run) => ({ board, run })));
  const agents = groupByAll(runs, ({ run }) => [run.agent, run.key]).map((own) => {
    const scoreOn = (wanted: Board) => {
      const scores = own.flatMap(({ board, run }) => (board === wanted ? (run.score ?? []) : []));
      return scores.length > 0 ? roundScore(mean(scores)) : null;
    };
    return { agent: own[0].run.agent, key: own[0].run.key, scores: boards.map(scoreOn) };
  });
  const total = (scores: (number | null)[]) => scores.reduce<number>((sum, score) => sum + (score ?? 0), 0);
  agents.sort((a, b) => total(b.scores) - total(a.scores) || compareText(a.agent, b.agent));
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

/** Joins sheets as `buildReport` does. Each is looked at once, and one that has a file is then let go. */
export function joinSheets(sheets: Iterable<ReadSheet>): JoinedSheets {
  const suites = new Map<string, Suite>();
  return joinEntries(Array.from(sheets, (read) => summarise(read, suites)));
}

/** Joins sheets that have been summarised. It sets fields of each entry and of its row, and changes nothing deeper. */
export function joinEntries(entries: readonly Entry[]): JoinedSheets {
  const reviews = knownReviews(entries);
  const chosen = chooseSheets(entries, reviews);
  const current = [...new Set(chosen.values())];
  noteOtherClaims(chosen);
  nameEntrants(current);
  joinAgents(current);
  for (const entry of current) {
    const overtaken = entry.row.score === null ? null : reviews.overtaken(entry);
    if (overtaken === null) continue;
    entry.row = withoutScores(entry.row, overtaken);
    if (entry.class === 'official') entry.class = 'provisional';
  }

  const boardOf = ({ suite, class: kind }: Entry) => [suite.rubric?.digest, suite.pace, suite.mode, suite.outOf, kind];
  const boards = groupByAll(averageAttempts(current), boardOf).map(buildBoard).sort(compareBoards);
  const report: Report = {
    format: 'tickproof-report/1',
    sheets: current.length,
    boards,
    paces: paceTables(boards),
    sharedInputs: sharedInputs(chosen, reviews),
  };
  return { report, sources: new Map(current.map(({ row, source }) => [row.id, source])) };
}

/** Gives each run one row under each rubric. Only those with the same pace, mode and class are ranked together. */
export function buildReport(sheets: Iterable<ReadSheet>): Report {
  return joinSheets(sheets).report;
}
