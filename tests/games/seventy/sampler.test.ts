import { expect, test } from 'vitest';
import { cycle } from '../../../src/games/integer.js';
import { Play } from '../../../src/games/play.js';
import { Sampler } from '../../../src/games/sampler.js';
import { loadGame } from '../../../src/replay/catalog.js';
import { GAMES, masher, playOut, solver } from '../players.js';

const SIZES = [
  [320, 240],
  [84, 84],
  [640, 480],
  [161, 211],
  [7, 3],
];

function sampled({ rgb }, width: number, height: number) {
  const picture = new Uint8Array(3 * width * height);
  for (let at = 0; at < picture.length; at++) {
    const pixel = Math.floor(at / 3);
    const x = Math.floor((((pixel % width) + 0.5) * 640) / width);
    const y = Math.floor(((Math.floor(pixel / width) + 0.5) * 480) / height);
    picture[at] = rgb[3 * (640 * y + x) + (at % 3)];
  }
  return picture;
}

test.each(GAMES)(
  'a sampled picture of %s has the pixels under its own, at any size and over a change of episode',
  (name) => {
    const [width, height] = cycle(SIZES, name.length + name.charCodeAt(1));
    const sampler = new Sampler(width, height);
    const shared = new Uint8Array(sampler.rgb.length);
    for (const player of [solver(2), masher(name)]) {
      const play = new Play(loadGame(name), '9', 600);
      playOut(play, player, () => {
        if (play.tick % 4 === 0)
          sampler.update(play.picture(), (from, to) => shared.set(sampler.rgb.subarray(from, to), from));
        if (play.tick % 200 !== 0) return;
        expect(Buffer.compare(shared, sampled(play.frame(), width, height)), `tick ${play.tick}`).toBe(0);
      });
    }
  },
);
