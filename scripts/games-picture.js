// Draws docs/images/games.png: each arcade game, partway through its solver's win.
import { fileURLToPath } from 'node:url';
import sharp from 'sharp';
import { arcade } from '../dist/index.js';

const COLUMNS = 7;
const GAP = 6;
const [WIDTH, HEIGHT] = [320, 240];
/** How far into the win each picture is taken, in percent, where the middle shows too little. */
const MOMENTS = {
  anagram: 49,
  bricks: 22,
  maze: 25,
  stacker: 68,
  mines: 40,
  barn: 10,
  airdrop: 60,
  magpie: 70,
  harbour: 60,
  hose: 50,
  cellar: 1,
  diner: 1,
  airfield: 70,
  lasso: 3,
  stitch: 95,
  plots: 92,
};

function playUntil(game, tick) {
  const session = arcade.start(game, '0', 10_800);
  while (session.outcome === 'unfinished' && session.tick < tick) {
    if (session.tick % 3 === 0) for (const action of session.solve(3)) session.act(action);
    session.step();
  }
  return session;
}

async function tileOf(game, index) {
  const length = playUntil(game, Number.POSITIVE_INFINITY).tick;
  const { width, height, rgb } = playUntil(game, (length * (MOMENTS[game] ?? 55)) / 100).frame();
  const whole = sharp(rgb, { raw: { width, height, channels: 3 } });
  return {
    input: await whole.resize(WIDTH, HEIGHT, { kernel: 'nearest' }).png().toBuffer(),
    left: (index % COLUMNS) * (WIDTH + GAP),
    top: Math.floor(index / COLUMNS) * (HEIGHT + GAP),
  };
}

const tiles = await Promise.all(Object.keys(arcade.games).map(tileOf));
const width = Math.max(...tiles.map(({ left }) => left + WIDTH));
const height = Math.max(...tiles.map(({ top }) => top + HEIGHT));
await sharp({ create: { width, height, channels: 4, background: 'transparent' } })
  .composite(tiles)
  .png({ palette: true, dither: 0 })
  .toFile(fileURLToPath(new URL('../docs/images/games.png', import.meta.url)));
