import { readFileSync } from 'node:fs';
import type { Game } from '../games/game.js';
import { findGame, type GameInfo } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import { built } from '../system/built.js';
import { packagePath } from '../system/home.js';

interface Entry extends GameInfo {
  /** The name of its source in `src/games/catalog/`, and of what is built from that. */
  file: string;
}

const gameFile = (file: string) => packagePath('dist', 'games', file);

/** Every version of every game of the arcade, as the build listed them. Reading it loads no game. */
export const CATALOG: { games: Record<string, Entry>; earlierGames: Record<string, Entry[]> } = JSON.parse(
  readFileSync(gameFile('catalog.json'), 'utf8'),
);

function fileOf(name: string, version?: string): string {
  const entry = findGame(CATALOG, name, version);
  if (entry) return entry.file;
  const hint = `Its games are ${Object.keys(CATALOG.games).join(', ')}.`;
  throw new UsageError(`The arcade has no game "${name}".`, { code: 'not-found', hint });
}

/** Loads one game, on first use. @throws UsageError */
export function loadGame(name: string, version?: string): Game<unknown> {
  const module = built.loadModule(`games/catalog/${fileOf(name, version)}`) as Record<string, Game<unknown>>;
  return module[name] as Game<unknown>;
}

/** The text of a script that brings one game into a page, where `gameInPage` finds it. @throws UsageError */
export function gameScript(name: string, version?: string): string {
  return readFileSync(gameFile(`${fileOf(name, version)}.page.js`), 'utf8');
}
