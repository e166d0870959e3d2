import { doomRooms, tileLevels } from './levels.js';
import type { Desk, Play } from './record.js';

/** `first` gives a rubric its screenshots. `won` is another win, and `lost` has a loss or menus and no win. */
export interface Plays {
  size: number[];
  first: Play;
  won: Play;
  lost: Play;
}

/** The three plays of a game, where `win` goes its own way for the first and for the second. */
function plays(size: number[], win: (desk: Desk, isFirst: boolean) => Promise<void>, lost: Play): Plays {
  async function first(desk: Desk) {
    await win(desk, true);
    await desk.wait(1.5);
    await desk.shoot('won.png');
  }
  return { size, first, won: (desk) => win(desk, false), lost };
}

const settings = (path: string, ...lines: string[]) => ({
  '.config/glib-2.0/settings/keyfile': [`[${path}]`, ...lines, ''].join('\n'),
});
const gtkFont = (name: string) => ({ '.config/gtk-3.0/settings.ini': `[Settings]\ngtk-font-name=${name}\n` });
const terminal = (font: string, size: string, ...command: string[]) => [
  ...['xterm', '-fn', font, '-bg', 'black', '-fg', 'white', '-geometry', size, '-e'],
  ...command,
];

const fifteen = plays(
  [320, 320],
  async (desk, isFirst) => {
    await desk.launch(['sgt-fifteen', isFirst ? '4x4:1,2,3,4,5,6,7,8,9,10,11,12,13,0,14,15' : SHUFFLED]);
    await desk.keys(...(isFirst ? ['Left', 'Left'] : ['Left', 'Left', 'Left', 'Up', 'Up']));
  },
  async (desk) => {
    await desk.launch(['sgt-fifteen', SHUFFLED]);
    await desk.keys('Down', 'Left', 'Left', 'Up');
    await desk.click(20, 12);
  },
);
const SHUFFLED = '4x4:1,2,3,4,0,5,6,7,9,10,11,8,13,14,15,12';

const launchRow = (desk: Desk) => desk.launch(['four-in-a-row'], settings('org/gnome/Four-in-a-row', 'num-players=2'));
async function dropMarbles(desk: Desk, columns: string) {
  await launchRow(desk);
  for (const column of columns) {
    await desk.keys(column);
    await desk.wait(0.8);
  }
}
const fourInARow = plays(
  [720, 600],
  (desk, isFirst) => dropMarbles(desk, isFirst ? '1212121' : '3344556'),
  (desk) => dropMarbles(desk, '12121232'),
);

function launchDoom(desk: Desk) {
  const wads = ['-iwad', '/usr/share/games/doom/freedoom1.wad', '-file', 'rooms.wad', '-warp', '1', '1'];
  const options = ['-nosound', '-nomouse', '-window', '-geometry', '640x480', '-extraconfig', 'extra.cfg'];
  const files = { 'rooms.wad': doomRooms(), 'extra.cfg': 'force_software_renderer 1\nsmooth_pixel_scaling 0\n' };
  return desk.launch(['chocolate-doom', ...wads, ...options], files);
}
async function finishMaps(desk: Desk, maps: number, shoots: boolean) {
  await launchDoom(desk);
  for (let map = 1; map <= maps; map++) {
    if (map > 1) {
      await desk.hold('space', 0.3);
      await desk.wait(7);
    }
    if (!shoots) await desk.hold('Left', 0.1);
    await desk.hold('Up', 0.4);
    await desk.hold('space', 0.3);
    await desk.wait(8);
    if (shoots) await desk.shoot(`map${map}.png`);
  }
}
const freedoom: Plays = {
  size: [640, 480],
  first: (desk) => finishMaps(desk, 3, true),
  won: (desk) => finishMaps(desk, 2, false),
  async lost(desk) {
    await launchDoom(desk);
    for (const key of ['Escape', 'Return', 'Return', 'Escape', 'F1', 'Escape']) {
      await desk.hold(key, 0.2);
      await desk.wait(0.8);
    }
  },
};

const SQUARES = Array.from({ length: 140 }, (_, n) => [15 + 21 * (n % 14), 80 + 21 * Math.floor(n / 14)]);
const launchDemineur = (desk: Desk, mines: number) =>
  desk.launch(['xdemineur', '-geometry', '14x10', '-m', `${mines}`]);
const xdemineur = plays(
  [400, 320],
  async (desk, isFirst) => {
    await launchDemineur(desk, 1);
    // One click nearly always uncovers all but the mine. Where it does not, the face deals a new field.
    for (;;) {
      await desk.click(isFirst ? 110 : 215, 155);
      const rgb = await desk.look();
      const covered = SQUARES.filter(([x, y]) => rgb[3 * ((y + 10) * 400 + x + 2)] > 240);
      if (covered.length === 1) return desk.click(covered[0][0] + 10, covered[0][1] + 10, 3);
      await desk.click(162, 40);
      if (covered.length === 0) throw new Error('The first click was on the mine.');
    }
  },
  async (desk) => {
    await launchDemineur(desk, 130);
    for (const x of [60, 120, 180]) await desk.click(x, 150);
    await desk.wait(1);
    await desk.shoot('lost.png');
  },
);

async function launchMines(desk: Desk, mines: number) {
  const board = ['mode=3', 'xsize=8', 'ysize=8', `nmines=${mines}`, 'window-width=640', 'window-height=480'];
  await desk.launch(['gnome-mines'], settings('org/gnome/Mines', ...board));
  await desk.click(430, 410);
  await desk.wait(1);
  await desk.keys('alt+p');
  await desk.wait(1.5);
}
const mines = plays(
  [720, 560],
  async (desk, isFirst) => {
    await launchMines(desk, 1);
    await desk.click(isFirst ? 200 : 300, isFirst ? 200 : 360);
    await desk.wait(2);
    const [red] = (await desk.look()).subarray(3 * (28 * 720 + 498));
    if (red > 120) throw new Error('One click did not win, for there is no blue button.');
  },
  async (desk) => {
    await launchMines(desk, 40);
    for (const x of [100, 200, 300, 400]) for (const y of [100, 400]) await desk.click(x, y);
  },
);

async function dropPieces(desk: Desk, pieces: number) {
  await desk.launch(terminal('9x15bold', '64x24', 'vitetris'));
  await desk.keys('Return', 'Return', 'Return');
  await desk.wait(1);
  for (let n = 0; n < pieces; n++) await desk.keys(n % 2 ? 'Left' : 'Right', 'space');
}
const vitetris = plays(
  [600, 380],
  (desk, isFirst) => dropPieces(desk, isFirst ? 3 : 6),
  (desk) => dropPieces(desk, 0),
);

async function guess(desk: Desk, word: string, letters: string) {
  await desk.launch(terminal('10x20', '80x24', 'hangman', '-d', 'words'), { words: `${word}\n`.repeat(20) });
  await desk.keys(...letters);
}
const hangman = plays(
  [820, 500],
  (desk, isFirst) => (isFirst ? guess(desk, 'banana', 'bxan') : guess(desk, 'pepper', 'ezqpr')),
  (desk) => guess(desk, 'pepper', 'abcdfgh'),
);

async function walk(desk: Desk, steps: number, key: string) {
  await desk.launch(['tworld', '-q', '-L', '.', '-D', '.', 'walk.dat'], { 'walk.dat': tileLevels(steps) });
  await desk.hold(key, 2.5);
}
const tileWorld = plays(
  [640, 480],
  (desk, isFirst) => walk(desk, isFirst ? 2 : 4, 'Right'),
  (desk) => walk(desk, 3, 'Left'),
);

/** Each digit is the colour of a column, and the leftmost is clicked until none is left. A group takes two clicks. */
async function clearColumns(desk: Desk, columns: string) {
  const grid = [...columns.repeat(5)].join();
  await desk.launch(['sgt-samegame', `8x5c3s2:${grid}`], gtkFont('Tinos 12'));
  for (let clicks = 0; clicks < 2 * columns.length; clicks++) await desk.click(30, 180);
}
const sameGame = plays(
  [340, 280],
  (desk, isFirst) => clearColumns(desk, isFirst ? '11223311' : '11122333'),
  // It is cleared too, but in groups so small that the score falls short.
  (desk) => clearColumns(desk, '11231233'),
);

/** Each jump is the column and row that a peg leaves, and those where it lands. */
async function jumpPegs(desk: Desk, jumps: string) {
  await desk.launch(['ace-pegged']);
  await desk.click(5, 5);
  await desk.keys('1');
  for (const jump of jumps.split(' ')) {
    const pixels = [...jump].map((place) => 40 + 40 * Number(place));
    await desk.drag(pixels.slice(0, 2), pixels.slice(2));
  }
}
const pegged = plays(
  [400, 340],
  (desk, isFirst) => jumpPegs(desk, isFirst ? '3252 3432 2242 5232 3133' : '3212 3432 4222 1232 3133'),
  (desk) => jumpPegs(desk, '3230 3432 3212'),
);

async function shootAliens(desk: Desk, shots: number) {
  const font = ['-fa', 'Cousine', '-fs', '11'];
  await desk.launch(['xterm', ...font, '-bg', 'black', '-fg', 'white', '-geometry', '80x24', '-e', 'ninvaders']);
  await desk.keys('space');
  await desk.hold('Right', 1.2);
  for (let n = 0; n < shots; n++) await desk.hold('space', 0.6);
}
const nInvaders = plays(
  [780, 460],
  (desk, isFirst) => shootAliens(desk, isFirst ? 12 : 14),
  (desk) => shootAliens(desk, 0),
);

/** The tiles begin in order, and four turns of a block put them back. Each digit is the column of a block. */
async function turnBlocks(desk: Desk, columns: string) {
  const tiles = Array.from({ length: 20 }, (_, n) => n + 1);
  await desk.launch(['sgt-twiddle', `5x4n2:${tiles}`], gtkFont('Arimo 10'));
  for (const column of columns) await desk.click(24 + 48 * Number(column), 97);
}
const twiddle = plays(
  [340, 320],
  (desk, isFirst) => turnBlocks(desk, isFirst ? '1111' : '3333'),
  // It is completed too, but in too many moves.
  (desk) => turnBlocks(desk, '13333111'),
);

export const PLAYS: Record<string, Plays> = {
  fifteen,
  'four-in-a-row': fourInARow,
  freedoom,
  xdemineur,
  mines,
  vitetris,
  hangman,
  'tile-world': tileWorld,
  'same-game': sameGame,
  pegged,
  ninvaders: nInvaders,
  twiddle,
};
