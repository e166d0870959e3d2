import type { Game } from '../../games/game.js';
import { gameInPage } from '../games.js';
import { GALLERY_ROOT, gameScriptPath } from './paths.js';

const loading = new Map<string, Promise<Game<unknown>>>();

/** Brings one game into the page, once. It comes by a script element, since a page on a disk may not fetch. */
export function fetchGame(name: string): Promise<Game<unknown>> {
  const game =
    loading.get(name) ??
    new Promise((resolve, reject) => {
      const script = document.createElement('script');
      function settle(): void {
        const loaded = gameInPage(name);
        if (loaded) resolve(loaded);
        else reject(new Error(`${gameScriptPath(name)} did not load.`));
      }
      script.onload = settle;
      script.onerror = settle;
      script.src = GALLERY_ROOT + gameScriptPath(name);
      document.head.append(script);
    });
  loading.set(name, game);
  return game;
}

/** Any of the 2^64, so that neither a preview nor a practice gives away a seed that a rubric lists. */
export const randomSeed = () => String(crypto.getRandomValues(new BigUint64Array(1))[0]);
