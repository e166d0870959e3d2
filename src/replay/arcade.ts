import type { Band } from '../games/band.js';
import { Play } from '../games/play.js';
import { HEIGHT, TICKS_PER_SECOND, WIDTH } from '../games/screen.js';
import { parseSeed } from '../model/cell.js';
import type { FlatPicture, GameInfo, RatedLiveEngine } from '../model/engine.js';
import { canvasDigester, flatFormOf } from './canvas-digest.js';
import { CATALOG, loadGame } from './catalog.js';

class DigestedPlay extends Play<unknown> {
  private digester: (() => string) | undefined;
  private readonly forms = new Map<Band, Uint8Array>();

  digest(): string {
    const canvas = this.picture();
    this.digester ??= canvasDigester(canvas, (band) => this.forms.delete(band));
    return this.digester();
  }

  flat(): FlatPicture {
    // The digester is what notices that a band has changed.
    this.digest();
    const bands = this.picture().bands.map((band) => {
      const form = this.forms.get(band) ?? flatFormOf(band);
      this.forms.set(band, form);
      return form;
    });
    return { width: WIDTH, height: HEIGHT, bands };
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
