// Draws docs/images/games.png: each arcade game, partway through its solver's win.
import { fileURLToPath } from 'node:url';
import sharp from 'sharp';
import { arcade } from '../dist/index.js';

const COLUMNS = 4;
const GAP = 12;
/** How far into the win each picture is taken, in percent, where the middle shows too little. */
const MOMENTS = { anagram: 49, bricks: 22, maze: 25, stacker: 68, mines: 40 };

function playUntil(game, tick) {
  const session = arcade.start(game, '0', 10_800);
  while (session.outcome === 'unfinished' && session.tick < tick) {
    if (session.tick % 3 === 0) for (const action of session.solve(3)) session.act(action);
    session.step();
  }
  return session;
}

const tiles = Object.keys(arcade.games).map((game, index) => {
  const length = playUntil(game, Number.POSITIVE_INFINITY).tick;
  const { width, height, rgb } = playUntil(game, (length * (MOMENTS[game] ?? 55)) / 100).frame();
  return {
    input: Buffer.from(rgb),
    raw: { width, height, channels: 3 },
    left: (index % COLUMNS) * (width + GAP),
    top: Math.floor(index / COLUMNS) * (height + GAP),
  };
});

const width = Math.max(...tiles.map(({ left, raw }) => left + raw.width));
const height = Math.max(...tiles.map(({ top, raw }) => top + raw.height));
await sharp({ create: { width, height, channels: 4, background: 'transparent' } })
  .composite(tiles)
  .png({ palette: true, dither: 0 })
  .toFile(fileURLToPath(new URL('../docs/images/games.png', import.meta.url)));
