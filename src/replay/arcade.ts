import { Play } from '../games/play.js';
import { TICKS_PER_SECOND } from '../games/screen.js';
import { VERSIONS } from '../games/versions.js';
import { parseSeed } from '../model/cell.js';
import { findGame, type GameInfo, type RatedLiveEngine } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import { canvasDigester } from './canvas-digest.js';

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
  games: Object.fromEntries(Object.entries(VERSIONS.games).map(([name, game]) => [name, describe(game)])),
  earlierGames: VERSIONS.earlierGames,
  start(name, seed, limitTicks, version) {
    const game = findGame(VERSIONS, name, version);
    if (!game) {
      const hint = `Its games are ${Object.keys(VERSIONS.games).join(', ')}.`;
      throw new UsageError(`The arcade has no game "${name}".`, { code: 'not-found', hint });
    }
    return new DigestedPlay(game, parseSeed(seed), limitTicks);
  },
};
