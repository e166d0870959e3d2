import { Play } from '../games/play.js';
import { TICKS_PER_SECOND } from '../games/screen.js';
import { parseSeed } from '../model/cell.js';
import type { GameInfo, RatedLiveEngine } from '../model/engine.js';
import { canvasDigester } from './canvas-digest.js';
import { CATALOG, loadGame } from './catalog.js';

class DigestedPlay extends Play<unknown> {
  private digester: (() => string) | undefined;

  digest(): string {
    const canvas = this.picture();
    this.digester ??= canvasDigester(canvas);
    return this.digester();
  }
}

const describe = ({ version, title, brief, tags }: GameInfo): GameInfo => ({ version, title, brief, tags });

/** The built-in engine: 640 by 480 pixels, 60 ticks a second, played with the keyboard and the pointer. */
export const arcade: RatedLiveEngine = {
  name: 'arcade',
  frameDigest: 'flat',
  playsInPage: true,
  ticksPerSecond: TICKS_PER_SECOND,
  games: Object.fromEntries(Object.entries(CATALOG.games).map(([name, game]) => [name, describe(game)])),
  earlierGames: CATALOG.earlierGames,
  start: (name, seed, limitTicks, version) => new DigestedPlay(loadGame(name, version), parseSeed(seed), limitTicks),
};
