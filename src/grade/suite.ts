import { groupBy } from '../model/collections.js';
import type { GameScore, Gap, Sheet, SheetEpisode } from '../model/generated/sheet.js';
import { gamesOf, isCaptured, type Rubric, seedsOf } from '../model/rubric.js';
import { seedKind } from './fair-play.js';
import { mean, roundScore, seedInterval, suiteMean, trialInterval } from './statistics.js';

type Suite = Pick<Sheet, 'score' | 'outOf' | 'interval' | 'games' | 'gaps'>;

/** One game's scores, from 0 to 1, and what a full score on one seed is worth. */
interface Row {
  scores: number[];
  points: number;
}

/** What differs between a game's episodes. */
type Chance = 'trials' | Sheet['seeds'];

interface Aggregate {
  /** From what each game is worth over all of its seeds. */
  outOf(worths: number[]): number;
  score(rows: Row[], chance: Chance): Pick<Sheet, 'score' | 'interval'>;
}

const total = (values: number[]) => roundScore(values.reduce((sum, value) => sum + value, 0));

const AGGREGATES: Record<Rubric['aggregate'], Aggregate> = {
  mean: {
    outOf: () => 100,
    score(rows, chance) {
      const grid = rows.map(({ scores }) => scores);
      const interval = chance === 'trials' ? trialInterval(grid, suiteMean) : seedInterval(grid, chance === 'drawn');
      return { score: suiteMean(grid), interval };
    },
  },
  sum: {
    outOf: total,
    score(rows, chance) {
      const grid = rows.map(({ scores, points }) => scores.map((score) => score * points));
      const cells = grid.flat();
      if (chance === 'trials')
        return { score: total(cells), interval: trialInterval(grid, (each) => total(each.flat())) };
      const interval =
        seedInterval(grid, chance === 'drawn')?.map((end) => roundScore((end * cells.length) / 100)) ?? null;
      return { score: total(cells), interval };
    },
  },
};

/** The rubric's aggregate. There is a score only when the run is `sound` and every cell is verified. */
export function scoreSuite(rubric: Rubric, episodes: readonly SheetEpisode[], sound: boolean): Suite {
  const counted = episodes.filter(({ counts }) => counts);
  const byGame = groupBy(counted, ({ game }) => game);
  const rows = gamesOf(rubric).map(([game, rules]) => {
    const scores = byGame.get(game)?.map(({ score }) => score) ?? [null];
    const known = sound && scores.every((score) => score !== null) ? scores : null;
    return { game, rules, points: rules.points ?? 1, scores: known };
  });

  const games = rows.map(({ game, rules, points, scores }): GameScore => {
    const score = scores && Math.round(mean(scores) * 1e9) / 1e9;
    const worth = rubric.aggregate === 'sum' && points !== 1 && { points };
    return { game, tags: rules.tags ?? [], heldOut: !!rules.heldOut, ...worth, score };
  });
  const scoreOf = (name: string) => games.find(({ game }) => game === name)?.score ?? null;
  const gaps = rows.flatMap(({ game, rules }): Gap[] => {
    const pair = rules.heldOut?.pair;
    if (pair === undefined) return [];
    const open = scoreOf(pair);
    const hidden = scoreOf(game);
    return [
      { public: pair, heldOut: game, gap: open === null || hidden === null ? null : roundScore((open - hidden) * 100) },
    ];
  });

  const hasTrials = rows.some(({ rules }) => isCaptured(rules) && (rules.trials ?? 1) > 1);
  const aggregate = AGGREGATES[rubric.aggregate];
  const outOf = aggregate.outOf(rows.map(({ rules, points }) => points * seedsOf(rubric, rules).length));
  const known = rows.flatMap(({ scores, points }) => (scores ? [{ scores, points }] : []));
  return {
    ...(known.length < rows.length
      ? { score: null, interval: null }
      : aggregate.score(known, hasTrials ? 'trials' : seedKind(rubric))),
    outOf,
    games,
    gaps,
  };
}
