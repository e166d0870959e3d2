import { episodeId, isSeed } from '../model/cell.js';
import { UsageError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { cellsOf, type GameRules, gamesOf, type RubricFile, rulesOf, seedsOf } from '../model/rubric.js';

function firstRepeat(values: readonly string[]): string | undefined {
  const seen = new Set<string>();
  return values.find((value) => seen.has(value) || !seen.add(value));
}

function* faultsOfGame(rubric: RubricFile, game: string, rules: GameRules): Generator<string> {
  if (game !== game.normalize('NFC')) yield `the name ${game} must be in Unicode's composed form, NFC`;
  if (rules.evidence === 'replay') {
    if (rules.limitTicks > LIMITS.ticks) yield `the limitTicks of ${game} is over the limit of ${LIMITS.ticks}`;
    if (!seedsOf(rubric, rules).every((seed) => isSeed(seed ?? ''))) yield `a seed of ${game} does not fit in 64 bits`;
  } else {
    const total = rules.ladder.reduce((sum, { points }) => sum + points, 0);
    const names = rules.ladder.map(({ name }) => name);
    if (Math.abs(total - 100) > 1e-6)
      yield `the ladder of ${game} has ${Number(total.toFixed(6))} points, and must have 100`;
    if (firstRepeat(names)) yield `the ladder of ${game} has two rungs named "${firstRepeat(names)}"`;
    if (names.includes('none')) yield `a rung of ${game} is named "none", which a review uses to mean no rung`;
    if (rules.budgetSeconds > LIMITS.videoSeconds)
      yield `the budget of ${game} is over the limit of ${LIMITS.videoSeconds} seconds`;
  }
  const { alias, pair } = rules.heldOut ?? {};
  if (alias?.toLowerCase().includes(game.toLowerCase())) yield `the alias of ${game} gives its name away`;
  if (pair !== undefined && (!rulesOf(rubric, pair) || rulesOf(rubric, pair)?.heldOut)) {
    yield `${game} is paired with ${pair}, which is not one of the rubric's public games`;
  }
}

function* faultsOf(rubric: RubricFile): Generator<string> {
  const games = gamesOf(rubric);
  const count = games.reduce((sum, [, rules]) => sum + seedsOf(rubric, rules).length, 0);
  if (count > LIMITS.cells) yield `it has ${count} cells, over the limit of ${LIMITS.cells}`;
  const { order } = rubric;
  if (order && (order.length !== games.length || order.some((game) => !rulesOf(rubric, game))))
    yield 'its order must list each game once';
  for (const [game, rules] of games) yield* faultsOfGame(rubric, game, rules);
  const name = firstRepeat(games.flatMap(([game, { heldOut }]) => (heldOut ? [game, heldOut.alias] : [game])));
  if (name) yield `${name} is the name or alias of two games`;
  const id = firstRepeat(cellsOf(rubric).map(episodeId));
  if (id) yield `two of its episodes would both be named ${id}`;
}

/** What a schema cannot say. @throws UsageError with the first fault. */
export function checkRubric(rubric: RubricFile, file: string): void {
  const [fault] = faultsOf(rubric);
  if (fault) throw new UsageError(`${file}: ${fault}.`);
}
