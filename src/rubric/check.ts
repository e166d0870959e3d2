import { kindOf } from '../evidence/table.js';
import { episodeId } from '../model/cell.js';
import { firstRepeat } from '../model/collections.js';
import { desktopFaults } from '../model/desktop.js';
import { UsageError } from '../model/errors.js';
import { digestJson } from '../model/json-digest.js';
import { LIMITS } from '../model/limits.js';
import {
  cellsOf,
  drawsOf,
  type GameRules,
  gamesOf,
  isCaptured,
  isUndrawn,
  type RubricFile,
  rulesOf,
  seedsOf,
} from '../model/rubric.js';

function* gameFaults(rubric: RubricFile, game: string, rules: GameRules): Generator<string> {
  if (game !== game.normalize('NFC')) yield `the name ${game} must be in Unicode's composed form, NFC`;
  yield* kindOf(rules).faults(game, rules, rubric);
  if (isCaptured(rules)) yield* desktopFaults(game, rules);
  const { alias, pair } = rules.heldOut ?? {};
  if (alias?.toLowerCase().includes(game.toLowerCase())) yield `the alias of ${game} gives its name away`;
  if (pair !== undefined && (!rulesOf(rubric, pair) || rulesOf(rubric, pair)?.heldOut)) {
    yield `${game} is paired with ${pair}, which is not one of the rubric's public games`;
  }
}

function* rubricFaults(rubric: RubricFile): Generator<string> {
  const games = gamesOf(rubric);
  const count = games.reduce((sum, [, rules]) => sum + (drawsOf(rubric, rules) || seedsOf(rubric, rules).length), 0);
  if (count > LIMITS.cells) yield `it has ${count} cells, over the limit of ${LIMITS.cells}`;
  const { order } = rubric;
  if (order && (order.length !== games.length || order.some((game) => !rulesOf(rubric, game))))
    yield 'its order must list each game once';
  for (const [game, rules] of games) yield* gameFaults(rubric, game, rules);
  const name = firstRepeat(games.flatMap(([game, { heldOut }]) => (heldOut ? [game, heldOut.alias] : [game])));
  if (name) yield `${name} is the name or alias of two games`;
  const id = firstRepeat(
    cellsOf(rubric)
      .filter((cell) => !isUndrawn(rubric, cell))
      .map(episodeId),
  );
  if (id) yield `two of its episodes would both be named ${id}`;
}

/** What a schema cannot say. @throws UsageError with the first fault. */
export function checkRubric(rubric: RubricFile, file: string): void {
  const [fault] = rubricFaults(rubric);
  if (fault) throw new UsageError(`${file}: ${fault}.`);
}

/** Released versions took such names, so only a new rubric is held to this. @throws UsageError */
export function checkNamesApart(rubric: RubricFile, file: string): void {
  const name = firstRepeat(gamesOf(rubric).map(([game]) => game.toLowerCase()));
  if (name)
    throw new UsageError(
      `${file}: two games are named ${name} but for case, so on macOS and Windows they would share a folder.`,
    );
}

/** Over everything but the digest itself. */
export function rubricDigest({ digest: _, ...rubric }: RubricFile): string {
  return digestJson(rubric);
}
