import { CATALOG } from '../games/catalog.js';
import { Play } from '../games/play.js';
import { randomFrom } from '../games/seeding.js';
import { parseSeed } from '../model/cell.js';
import type { LiveEngine } from '../model/engine.js';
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

/** The built-in engine: 640 by 480 pixels, 60 ticks a second, played with the keyboard and the pointer. */
export const arcade: LiveEngine = {
  name: 'arcade',
  frameDigest: 'flat',
  games: Object.fromEntries(
    Object.entries(CATALOG).map(([name, { version, title, brief, tags }]) => [name, { version, title, brief, tags }]),
  ),
  start(name, seed, limitTicks) {
    const game = Object.hasOwn(CATALOG, name) ? CATALOG[name] : undefined;
    if (!game) {
      throw new UsageError(`The arcade has no game "${name}". Its games are ${Object.keys(CATALOG).join(', ')}.`);
    }
    return new DigestedPlay(game, parseSeed(seed), limitTicks, randomFrom);
  },
};
