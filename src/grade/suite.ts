import type { GameScore, Gap, Sheet, SheetEpisode } from '../model/generated/sheet.js';
import { gamesOf, type Rubric, seedsOf } from '../model/rubric.js';
import { mean, roundScore, seedInterval, suiteMean } from './statistics.js';

type Suite = Pick<Sheet, 'score' | 'outOf' | 'interval' | 'games' | 'gaps'>;

/** The rubric's aggregate. There is a score only when the run is `sound` and every cell is verified. */
export function scoreSuite(rubric: Rubric, episodes: readonly SheetEpisode[], sound: boolean): Suite {
  const scoresByGame = new Map<string, (number | null)[]>();
  for (const { game, score } of episodes.filter(({ counts }) => counts)) {
    const scores = scoresByGame.get(game) ?? [];
    scoresByGame.set(game, scores);
    scores.push(score);
  }
  const rows = gamesOf(rubric).map(([game, rules]) => {
    const scores = scoresByGame.get(game) ?? [null];
    const known = sound && scores.every((score) => score !== null) ? scores : null;
    return { game, rules, points: rules.points ?? 1, scores: known };
  });

  const games = rows.map(({ game, rules, scores }): GameScore => {
    const score = scores && Math.round(mean(scores) * 1e9) / 1e9;
    return { game, tags: rules.tags ?? [], heldOut: !!rules.heldOut, score };
  });
  const scoreOf = (name: string) => games.find(({ game }) => game === name)?.score ?? null;
  const gaps = rows.flatMap(({ game, rules }): Gap[] => {
    const pair = rules.heldOut?.pair;
    if (pair === undefined) return [];
    const [open, hidden] = [scoreOf(pair), scoreOf(game)];
    return [
      { public: pair, heldOut: game, gap: open === null || hidden === null ? null : roundScore((open - hidden) * 100) },
    ];
  });

  const isSum = rubric.aggregate === 'sum';
  const outOf = isSum
    ? roundScore(rows.reduce((sum, { rules, points }) => sum + points * seedsOf(rubric, rules).length, 0))
    : 100;
  const grid = rows.flatMap(({ scores, points }) =>
    scores ? [isSum ? scores.map((score) => score * points) : scores] : [],
  );
  if (grid.length < rows.length) return { score: null, outOf, interval: null, games, gaps };
  const interval = seedInterval(grid);
  if (!isSum) return { score: suiteMean(grid), outOf, interval, games, gaps };
  const cells = grid.flat();
  const score = roundScore(cells.reduce((sum, points) => sum + points, 0));
  return {
    score,
    outOf,
    interval: interval?.map((end) => roundScore((end * cells.length) / 100)) ?? null,
    games,
    gaps,
  };
}
