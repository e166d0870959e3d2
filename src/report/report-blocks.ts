import { groupBy } from '../model/collections.js';
import type { Board, PaceTable, Report, ReportRun, SharedInputs } from '../model/generated/report.js';
import { count, firstFew, millisecondsText, rounded } from '../model/wording.js';
import { type Block, type Cell, type ColumnOf, list, section, table } from './document/blocks.js';
import { costText, intervalText, shortDigest } from './figures.js';

const ABOUT: Record<Board['class'], string> = {
  official: 'A listed recorder witnessed these runs, and a listed verifier sealed their sheets.',
  provisional: 'Each of these lacks a listed witness, rubric, reviewer or verifier, or has no score.',
  human: 'People played these runs. They are baselines, not entries.',
  simulated: 'Built-in agents played these runs in simulated time. They are baselines, not entries.',
};

function suiteName(rubric: Board['rubric']): string {
  return rubric ? `${rubric.name}${rubric.custom ? ' (custom suite)' : ''}` : 'No rubric';
}

const AGENT_COLUMNS: ColumnOf<ReportRun>[] = [
  { name: 'Agent', of: ({ agent }) => agent },
  { name: 'Runs', numeric: true, of: ({ runs }) => runs },
];

function ranking(runs: readonly ReportRun[], outOf: number): Block[] {
  return table(runs, [
    { name: 'Rank', numeric: true, of: ({ rank }) => rank },
    ...AGENT_COLUMNS,
    {
      name: `Score of ${outOf}`,
      numeric: true,
      of: ({ score, interval }) => ({ text: String(score), bar: { value: score ?? 0, outOf, interval } }),
    },
    { name: '95% interval', numeric: true, of: ({ interval }) => intervalText(interval) },
    {
      name: 'Weighted',
      numeric: true,
      of: ({ weightedScore }) => (weightedScore === null ? null : rounded(weightedScore)),
    },
    { name: 'p50', numeric: true, of: ({ latency }) => latency && millisecondsText(latency.p50) },
    { name: 'p95', numeric: true, of: ({ latency }) => latency && millisecondsText(latency.p95) },
    {
      name: 'Under 200 ms',
      of: ({ latency }) => latency && (latency.passes ? { text: 'yes', tone: 'good' } : { text: 'no', tone: 'warn' }),
    },
    { name: 'Cost', numeric: true, of: ({ cost }) => cost && costText(cost) },
    { name: 'Reviewed', numeric: true, of: ({ reviewed }) => reviewed || null },
    { name: 'Model', of: ({ model }) => model },
    { name: 'Hardware', always: true, of: ({ hardware }) => hardware },
    { name: 'Trust', of: ({ trust }) => trust },
  ]);
}

/** Scores out of 100 by game or by tag, with the shorter side across. */
function breakdown(runs: readonly ReportRun[], field: 'games' | 'tags', what: string): Block[] {
  const names = [...new Set(runs.flatMap((run) => Object.keys(run[field])))].sort();
  const cell = (run: ReportRun, name: string): Cell | null => {
    const score = Object.hasOwn(run[field], name) ? run[field][name] : null;
    return typeof score === 'number' ? { text: rounded(score), heat: score / 100 } : null;
  };
  const score = { numeric: true, always: true };
  if (names.length === 0 || runs.length === 0) return [];
  if (runs.length <= names.length) {
    return table(names, [
      { name: what, of: (name) => name },
      ...runs.map((run) => ({ ...score, name: run.agent, of: (name: string) => cell(run, name) })),
    ]);
  }
  return table(runs, [
    { name: 'Agent', of: ({ agent }) => agent },
    ...names.map((name) => ({ ...score, name, of: (run: ReportRun) => cell(run, name) })),
  ]);
}

function boardBlocks(board: Board): Block[] {
  const ranked = board.runs.filter(({ score }) => score !== null);
  const incomplete = table(
    board.runs.filter(({ score }) => score === null),
    [
      ...AGENT_COLUMNS,
      { name: 'Why it has no score', of: (run) => run.incomplete },
      { name: 'Hardware', of: ({ hardware }) => hardware },
    ],
  );
  const title = [suiteName(board.rubric), board.pace, board.mode].filter(Boolean).join(', ');
  return section(`${title}: ${board.class}`, [
    {
      kind: 'text',
      text: `${ABOUT[board.class]}${board.rubric ? ` Rubric ${shortDigest(board.rubric.digest)}.` : ''}`,
    },
    ...ranking(ranked, board.outOf),
    ...section('Incomplete, and not ranked', incomplete, 3),
    ...section('By tag, out of 100', breakdown(ranked, 'tags', 'Tag'), 3),
    ...section('By game, out of 100', breakdown(ranked, 'games', 'Game'), 3),
  ]);
}

function paceBlocks({ rubric, class: kind, outOf, paces, agents }: PaceTable): Block[] {
  type Row = PaceTable['agents'][number];
  return section(`${suiteName(rubric)} across paces: ${kind}`, [
    {
      kind: 'text',
      text: `Scores out of ${outOf}. Where an agent has several complete runs at a pace, this is their mean.`,
    },
    {
      kind: 'chart',
      chart: {
        label: 'Score at each pace',
        axis: 'Pace',
        steps: paces,
        series: agents.map(({ agent, scores }) => ({ label: agent, values: scores })),
        outOf,
      },
    },
    ...table(agents, [
      { name: 'Agent', of: ({ agent }) => agent },
      ...paces.map((name, at) => ({ name, numeric: true, always: true, of: ({ scores }: Row) => scores[at] })),
    ]),
  ]);
}

/** One line for each set of agents. */
function sharedLines(shared: readonly SharedInputs[]): string[] {
  const byAgents = groupBy(shared, ({ episodes }) => firstFew([...new Set(episodes.map(({ agent }) => agent))]));
  return [...byAgents].map(([agents, logs]) => {
    const where = logs.map(({ inputs, episodes }) => `${episodes[0]?.episode} (${inputs} inputs)`);
    return `${agents} have the same inputs, apart from any shift in time, in ${firstFew(where)}.`;
  });
}

export function reportBlocks(report: Report): Block[] {
  return [
    { kind: 'heading', level: 1, text: 'Leaderboard' },
    {
      kind: 'text',
      text: `From ${count(report.sheets, 'sheet')}. Runs are ranked together only under the same rubric, pace and mode.`,
    },
    ...section('Input logs that two agents share', list(sharedLines(report.sharedInputs))),
    ...report.boards.flatMap(boardBlocks),
    ...report.paces.flatMap(paceBlocks),
  ];
}
