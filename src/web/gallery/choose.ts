import { gamesOf, isReplayed, type RubricFile } from '../../model/rubric.js';
import { CATALOG } from '../../replay/catalog.js';

/** A game of a rubric, by the name that may be shown. */
export interface ListedGame {
  game: string;
  heldOut: boolean;
}

export const isInArcade = (game: string) => Object.hasOwn(CATALOG.games, game);

/** A rubric's public arcade games, and an entry with no name for each game that it holds out. */
export function listedIn(rubric: RubricFile): ListedGame[] {
  return gamesOf(rubric).flatMap(([game, rules]): ListedGame[] => {
    if (rules.heldOut) return [{ game: '', heldOut: true }];
    return isReplayed(rules) && rules.engine === 'arcade' ? [{ game, heldOut: false }] : [];
  });
}

/**
 * The games of a gallery: the whole arcade, or none where no listed game is of it. Where any game is held out, only
 * those listed as public. To leave out just the held-out ones would name them.
 */
export function gamesToShow(listed: readonly ListedGame[]): string[] {
  const open = new Set(listed.filter(({ game, heldOut }) => !heldOut && isInArcade(game)).map(({ game }) => game));
  const showsAll = open.size > 0 && !listed.some(({ heldOut }) => heldOut);
  return Object.keys(CATALOG.games).filter((game) => showsAll || open.has(game));
}
