import { type Cell, cellKey, compareSeeds, compareText, episodeId } from '../model/cell.js';
import { distinct, groupBy } from '../model/collections.js';
import { type Findings, noFindings, publicFindings } from '../model/findings.js';
import type { Prices } from '../model/generated/prices.js';
import type { SheetEpisode } from '../model/generated/sheet.js';
import { type Problem, verdictOf, withHintInMessage } from '../model/problems.js';
import { cellsOf, isUndrawn, type Rubric } from '../model/rubric.js';
import type { EpisodeEntry } from '../model/run.js';
import { costOf } from './cost.js';

const MOST_PROBLEMS = 20;

export interface Checked {
  entry: EpisodeEntry;
  findings: Findings;
}

/** The first few problems, worst first, and a count of the rest for each code. */
export function listProblems(problems: readonly Problem[]): Problem[] {
  const rank = (problem: Problem) => ['rejected', 'unscored', 'needs-review'].indexOf(verdictOf([problem]));
  const told = distinct(problems.map(withHintInMessage), ({ code, message }) => `${code} ${message}`);
  const sorted = told.sort((a, b) => rank(a) - rank(b));
  const rest = [...groupBy(sorted.slice(MOST_PROBLEMS), ({ code }) => code)];
  return [
    ...sorted.slice(0, MOST_PROBLEMS),
    ...rest.map(([code, { length }]) => ({ code, message: `${length} more problems are not listed.` })),
  ];
}

function sheetRow({ entry, findings }: Checked, counts: boolean, prices: Prices | null): SheetEpisode {
  const { checks, problems, score, ticks, otherRules } = findings;
  const all = [...entry.problems, ...problems];
  if (all.length === 0 && score === null) all.push({ code: 'verifier-fault', message: 'The checks gave no score.' });
  const verdict = verdictOf(all);
  const { id, game, seed } = entry;
  return {
    id,
    game,
    seed,
    verdict,
    score: verdict === 'verified' ? score : null,
    ticks,
    checks,
    problems: listProblems(all),
    counts: counts && otherRules === undefined,
    ...publicFindings(findings),
    cost: costOf([findings.usage], prices) ?? undefined,
  };
}

function unplayed(cell: Cell): Checked {
  const problems: Problem[] = [{ code: 'not-played', message: 'This cell was not played.' }];
  return { entry: { ...cell, id: episodeId(cell), folder: '', problems, expected: null }, findings: noFindings() };
}

/** A row for each cell of the rubric, in its order, and then for each episode outside it. */
export function sheetEpisodes(
  checked: readonly Checked[],
  rubric: Rubric | null,
  prices: Prices | null,
  drawn: readonly Cell[] = [],
): SheetEpisode[] {
  const byCell = groupBy(checked, ({ entry }) => (entry.fillsNoCell ? '' : cellKey(entry)));
  const secret = new Set(drawn.map(({ seed }) => seed));
  const counted = (rubric ? cellsOf(rubric, drawn) : []).flatMap((cell) => {
    const played = rubric && isUndrawn(rubric, cell) ? undefined : byCell.get(cellKey(cell));
    if (played) byCell.delete(cellKey(cell));
    // A drawn seed stays secret until it has been played.
    return (played ?? [unplayed(secret.has(cell.seed) ? { ...cell, seed: null } : cell)]).map((each) =>
      sheetRow(each, true, prices),
    );
  });
  const outside = [...byCell.values()].flat().map((each) => sheetRow(each, false, prices));
  outside.sort((a, b) => compareText(a.game, b.game) || compareSeeds(a.seed, b.seed) || compareText(a.id, b.id));
  return [...counted, ...outside];
}
