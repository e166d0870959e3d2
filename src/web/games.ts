import type { Game } from '../games/game.js';

declare const tickproofGames: Record<string, Game<unknown>> | undefined;

/** An arcade game, once the page has run its `gameScript`, inline or from a file. */
export function gameInPage(name: string): Game<unknown> | undefined {
  return typeof tickproofGames === 'undefined' ? undefined : tickproofGames[name];
}
