import { mean, roundScore } from '../grade/statistics.js';
import { compareText } from '../model/cell.js';
import { groupBy } from '../model/collections.js';
import type { Board, PaceTable, Report, ReportRun, SharedInputs } from '../model/generated/report.js';
import type { Sheet } from '../model/generated/sheet.js';
import { parsePace } from '../model/pace.js';
import type { ReadSheet } from './read-sheets.js';
import { whyNoScore } from './sheet.js';

const CLASSES = ['official', 'provisional', 'simulated'] as const;

/** Fewer inputs than this can be the same by chance. */
const FEWEST_TELLING_INPUTS = 3;

/** Groups by several values at once. */
function groupByAll<T>(items: Iterable<T>, keysOf: (item: T) => unknown): [T, ...T[]][] {
  return [...groupBy(items, (item) => JSON.stringify(keysOf(item))).values()];
}

/** A sheet's own word is not enough: anyone can write "official" into a file. */
function classify({ sheet, verifier }: ReadSheet): Board['class'] {
  if (sheet.origins.includes('simulated')) return 'simulated';
  return sheet.standing === 'official' && verifier !== null ? 'official' : 'provisional';
}

/** Tick mode first, then the clocks from the slowest. */
function paceOrder(pace: string | null): number {
  if (pace === null) return 0;
  const { mode, n } = parsePace(pace);
  return (mode === 'clock' ? 100 : 0) + n;
}

function describeRun({ sheet, verifier }: ReadSheet, runs: number): ReportRun {
  const { agent, played, score, interval, weightedScore, latency, cost, trust, evidence } = sheet;
  const outOf100 = (scores: (number | null)[]) =>
    scores.every((each) => each !== null) ? roundScore(mean(scores) * 100) : null;
  const tags = groupByAll(
    sheet.games.flatMap((game) => game.tags.map((tag) => ({ tag, score: game.score }))),
    ({ tag }) => tag,
  );
  return {
    rank: null,
    agent,
    model: played.model ?? null,
    hardware: played.hardware ?? null,
    runs,
    score,
    interval,
    weightedScore,
    latency,
    cost,
    trust,
    verifier,
    evidence,
    episodes: sheet.episodes.filter(({ counts, verdict }) => counts && verdict === 'verified').length,
    reviewed: sheet.episodes.filter(({ reviews }) => reviews?.some(({ effect }) => effect === 'applied')).length,
    incomplete: score === null ? whyNoScore(sheet) : null,
    games: Object.fromEntries(sheet.games.map((game) => [game.game, outOf100([game.score])])),
    tags: Object.fromEntries(tags.map((group) => [group[0].tag, outOf100(group.map((each) => each.score))])),
  };
}

function buildBoard(sheets: [ReadSheet, ...ReadSheet[]], runsOf: (sheet: Sheet) => number): Board {
  const [{ sheet: first }] = sheets;
  const runs = sheets.map((each) => describeRun(each, runsOf(each.sheet)));
  runs.sort(
    (a, b) => (b.score ?? -1) - (a.score ?? -1) || compareText(a.agent, b.agent) || compareText(a.evidence, b.evidence),
  );
  for (const [index, run] of runs.entries()) {
    const above = runs[index - 1];
    if (run.score !== null) run.rank = above?.score === run.score ? above.rank : index + 1;
  }
  const rubric = first.rubric && { name: first.rubric.name, digest: first.rubric.digest, custom: first.rubric.custom };
  return { rubric, pace: first.pace, mode: first.mode, class: classify(sheets[0]), outOf: first.outOf, runs };
}

function paceTables(boards: readonly Board[]): PaceTable[] {
  const paced = boards.filter(({ pace, rubric }) => pace !== null && rubric !== null);
  const groups = groupByAll(paced, (board) => [board.rubric?.digest, board.mode, board.class, board.outOf]).filter(
    (group) => group.length > 1,
  );
  return groups.map((group) => {
    const names = [...new Set(group.flatMap(({ runs }) => runs.map(({ agent }) => agent)))].sort();
    const scoreOn = ({ runs }: Board, name: string) => {
      const scores = runs.flatMap(({ agent, score }) => (agent === name && score !== null ? [score] : []));
      return scores.length > 0 ? roundScore(mean(scores)) : null;
    };
    const total = (scores: (number | null)[]) => scores.reduce<number>((sum, score) => sum + (score ?? 0), 0);
    const agents = names.map((agent) => ({ agent, scores: group.map((board) => scoreOn(board, agent)) }));
    const { rubric, class: kind, outOf } = group[0];
    return {
      rubric,
      class: kind,
      outOf,
      paces: group.map(({ pace }) => pace ?? ''),
      agents: agents.sort((a, b) => total(b.scores) - total(a.scores)),
    };
  });
}

function sharedInputs(sheets: readonly ReadSheet[]): SharedInputs[] {
  const logs = sheets.flatMap(({ sheet: { agent, pace, evidence, episodes } }) =>
    episodes.flatMap(({ id, game, inputsDigest, activity }) => {
      const inputs = activity?.inputs ?? 0;
      return inputsDigest && inputs >= FEWEST_TELLING_INPUTS
        ? [{ game, inputsDigest, inputs, use: { agent, pace, episode: id, evidence } }]
        : [];
    }),
  );
  return groupByAll(logs, ({ game, inputsDigest }) => [game, inputsDigest])
    .filter((group) => group.some(({ use }) => use.agent !== group[0].use.agent))
    .map((group) => ({ game: group[0].game, inputs: group[0].inputs, episodes: group.map(({ use }) => use) }));
}

/** Of the sheets of one submission, a listed verifier's latest stands alone, since it may carry a later review. */
function current(sheets: ReadSheet[]): ReadSheet[] {
  const sealed = sheets.filter(({ verifier }) => verifier !== null);
  if (sealed.length === 0)
    return groupByAll(sheets, ({ sheet }) => [sheet.agent, sheet.score, sheet.games]).map(([first]) => first);
  return sealed.sort((a, b) => compareText(a.verifiedAt ?? '', b.verifiedAt ?? '')).slice(-1);
}

/** Joins sheets. Only those with the same rubric, pace, mode and class are ranked together. */
export function buildReport(given: readonly ReadSheet[]): Report {
  const ordered = given.toSorted(
    ({ sheet: a }, { sheet: b }) => compareText(a.agent, b.agent) || compareText(a.evidence, b.evidence),
  );
  const sheets = groupByAll(ordered, ({ sheet }) => [
    sheet.evidence,
    sheet.rubric?.digest,
    sheet.signers.map(({ fingerprint }) => fingerprint),
  ]).flatMap(current);

  // An agent's runs are counted over every class, and incomplete ones too: each was a try.
  const trial = ({ agent, rubric, pace, mode }: Sheet) => JSON.stringify([agent, rubric?.digest, pace, mode]);
  const tries = groupBy(sheets, ({ sheet }) => trial(sheet));
  const counts = new Map(
    [...tries].map(([key, group]) => [key, new Set(group.map(({ sheet }) => sheet.evidence)).size]),
  );

  const boards = groupByAll(sheets, (each) => [
    each.sheet.rubric?.digest,
    each.sheet.pace,
    each.sheet.mode,
    each.sheet.outOf,
    classify(each),
  ])
    .map((group) => buildBoard(group, (sheet) => counts.get(trial(sheet)) ?? 1))
    .sort(
      (a, b) =>
        CLASSES.indexOf(a.class) - CLASSES.indexOf(b.class) ||
        compareText(`${a.rubric?.name} ${a.rubric?.digest}`, `${b.rubric?.name} ${b.rubric?.digest}`) ||
        paceOrder(a.pace) - paceOrder(b.pace) ||
        compareText(a.mode ?? '', b.mode ?? ''),
    );
  return {
    format: 'tickproof-report/1',
    sheets: sheets.length,
    boards,
    paces: paceTables(boards),
    sharedInputs: sharedInputs(sheets),
  };
}
