import { LATENCY_LIMIT_MS } from '../grade/statistics.js';
import { groupBy } from '../model/collections.js';
import type { Board, PaceTable, Report, ReportRun, SharedInputs } from '../model/generated/report.js';
import { count, firstFew, millisecondsText, rounded } from '../model/wording.js';
import { type Block, type Cell, type ColumnOf, facts, list, section, table } from './document/blocks.js';
import { costOrRequests, entrantText, gapText, intervalText, p95Text, shortDigest } from './figures.js';
import { type Labels, labelsOf } from './labels.js';
import { paceChart } from './pace-chart.js';
import { whoShares } from './shared-inputs-text.js';
import { CLASS_MEANINGS, paceTerms, runTerms } from './terms.js';

/** A table of every run in every game is beyond a reader, or a browser, long before it is beyond a spreadsheet. */
const MOST_BROKEN_DOWN = 500;

const RUNS: ColumnOf<ReportRun> = { name: 'Runs', numeric: true, of: ({ runs }) => runs };

function limitColumn(runs: readonly ReportRun[]): ColumnOf<ReportRun> {
  const limit = runs.find(({ latency }) => latency)?.latency?.limitMs ?? LATENCY_LIMIT_MS;
  return {
    name: `Under ${limit} ms`,
    of({ latency }) {
      if (!latency || latency.passes === null) return null;
      return latency.passes ? { text: 'yes', tone: 'good' } : { text: 'no', tone: 'warn' };
    },
  };
}

function ranking(runs: readonly ReportRun[], outOf: number, labels: Labels): Block[] {
  return table(runs, [
    { name: 'Rank', numeric: true, of: ({ rank }) => rank },
    { name: 'Agent', of: labels.run },
    {
      name: `Score of ${outOf}`,
      numeric: true,
      of: ({ score, interval }) => ({ text: String(score), bar: { value: score ?? 0, outOf, interval } }),
    },
    RUNS,
    { name: 'Entrant', of: ({ entrant }) => entrant && entrantText(entrant) },
    { name: '95% interval', numeric: true, of: ({ interval }) => intervalText(interval) },
    { name: 'Weighted', numeric: true, of: ({ weightedScore }) => weightedScore && rounded(weightedScore) },
    { name: 'Gap', numeric: true, of: ({ gap }) => gap && gapText(gap) },
    { name: 'p50', numeric: true, of: ({ latency }) => latency && millisecondsText(latency.p50) },
    { name: 'p95', numeric: true, of: ({ latency }) => latency && p95Text(latency) },
    limitColumn(runs),
    { name: 'Cost', numeric: true, of: ({ cost }) => cost && costOrRequests(cost) },
    { name: 'Reviewed', numeric: true, of: ({ reviewed }) => reviewed || null },
    { name: 'Model', of: ({ model }) => model },
    { name: 'Hardware', always: true, of: ({ hardware }) => hardware },
    { name: 'Trust', of: ({ trust }) => trust },
  ]);
}

/** Scores out of 100 by game or by tag, with the shorter side across. */
function breakdown(all: readonly ReportRun[], field: 'games' | 'tags', what: string, labels: Labels): Block[] {
  const runs = all.slice(0, MOST_BROKEN_DOWN);
  const names = [...new Set(runs.flatMap((run) => Object.keys(run[field])))].sort();
  const cell = (run: ReportRun, name: string): Cell | null => {
    const score = Object.hasOwn(run[field], name) ? run[field][name] : null;
    return typeof score === 'number' ? { text: rounded(score), heat: score / 100 } : null;
  };
  const score = { numeric: true, always: true };
  if (names.length === 0 || runs.length === 0) return [];
  if (all.length <= Math.min(names.length, runs.length)) {
    return table(names, [
      { name: what, of: (name) => name },
      ...runs.map((run) => ({ ...score, name: labels.run(run), of: (name: string) => cell(run, name) })),
    ]);
  }
  const scores = table(runs, [
    { name: 'Agent', of: labels.run },
    ...names.map((name) => ({ ...score, name, of: (run: ReportRun) => cell(run, name) })),
  ]);
  const text = `These are the first ${runs.length} of ${all.length} runs. The JSON, the CSV and the site have them all.`;
  return runs.length < all.length ? [...scores, { kind: 'text', text }] : scores;
}

/** One line for each reason, with the runs that have it. */
function whyProvisional(runs: readonly ReportRun[], labels: Labels): string[] {
  const reasons = runs.flatMap((run) => run.provisionalBecause.map((reason) => ({ reason, run })));
  return [...groupBy(reasons, ({ reason }) => reason)].map(([reason, group]) => {
    const who = group.length === runs.length ? 'All' : firstFew(group.map(({ run }) => labels.run(run)));
    return `${who}: ${reason}`;
  });
}

function boardBlocks(board: Board, labels: Labels): Block[] {
  const scored = board.runs.filter(({ score }) => score !== null);
  const incomplete = table(
    board.runs.filter(({ score }) => score === null),
    [
      { name: 'Agent', of: labels.run },
      RUNS,
      { name: 'Why it has no score', of: (run) => run.incomplete },
      { name: 'Hardware', of: ({ hardware }) => hardware },
    ],
  );
  const title = [labels.rubric(board.rubric), board.pace, board.mode].filter(Boolean).join(', ');
  const digest = board.rubric ? ` Rubric ${shortDigest(board.rubric.digest)}.` : '';
  return section(`${title}: ${board.class}`, [
    { kind: 'text', text: CLASS_MEANINGS[board.class] + digest },
    ...ranking(scored, board.outOf, labels),
    ...section(
      'Why they are provisional',
      list(board.class === 'provisional' ? whyProvisional(scored, labels) : []),
      3,
    ),
    ...section('Incomplete, and not ranked', incomplete, 3),
    ...section('By tag, out of 100', breakdown(scored, 'tags', 'Tag', labels), 3),
    ...section('By game, out of 100', breakdown(scored, 'games', 'Game', labels), 3),
  ]);
}

function paceBlocks(paceTable: PaceTable, labels: Labels): Block[] {
  type Row = PaceTable['agents'][number];
  const { rubric, class: kind, outOf, paces, agents } = paceTable;
  return section(`${labels.rubric(rubric)} across paces: ${kind}`, [
    {
      kind: 'text',
      text: `Scores out of ${outOf}. Where an agent has several complete runs at a pace, this is their mean.`,
    },
    { kind: 'chart', chart: paceChart(paceTable, labels) },
    ...table(agents, [
      { name: 'Agent', of: labels.agent },
      ...paces.map((name, at) => ({ name, numeric: true, always: true, of: ({ scores }: Row) => scores[at] })),
    ]),
  ]);
}

/** One line for each set of agents. */
function sharedLines(shared: readonly SharedInputs[], labels: Labels): string[] {
  return [...groupBy(shared, (log) => whoShares(log, labels))].map(([who, logs]) => {
    const where = logs.map(({ inputs, episodes }) => `${episodes[0]?.episode} (${inputs} inputs)`);
    return `${who}, in ${firstFew(where)}.`;
  });
}

export function reportBlocks(report: Report): Block[] {
  const { sheets, boards, paces, sharedInputs } = report;
  const labels = labelsOf(report);
  const terms = [...paceTerms(boards.map(({ pace }) => pace)), ...runTerms(boards.flatMap(({ runs }) => runs))];
  return [
    { kind: 'heading', level: 1, text: 'Leaderboard' },
    {
      kind: 'text',
      text: `From ${count(sheets, 'sheet')}. Runs are ranked together only under the same rubric, pace and mode.`,
    },
    ...section('Input logs that runs share', list(sharedLines(sharedInputs, labels))),
    ...boards.flatMap((board) => boardBlocks(board, labels)),
    ...paces.flatMap((each) => paceBlocks(each, labels)),
    ...section('Terms', terms.length > 0 ? [facts(terms)] : []),
  ];
}
