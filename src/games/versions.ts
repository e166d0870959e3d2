import { CATALOG } from './catalog.js';
import type { Game } from './game.js';

/** Every version of every game. When a released game is revised, its old file stays, and is listed under its name. */
export const VERSIONS = {
  games: CATALOG,
  earlierGames: {} as Readonly<Record<string, readonly Game<unknown>[]>>,
};
