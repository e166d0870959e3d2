// A scripted agent for the games of desktop-6: `player.mjs GAME PLAY`. It has only the picture to go by.
import { BOARDS, clearBoard } from './mines.mjs';
import { takeSeat } from './seat.mjs';

const seat = await takeSeat();
const { act, pass, look, until, tap } = seat;

const channels = (colour) => [colour >> 16, (colour >> 8) & 255, colour & 255];
const isLit = (colour) => Math.max(...channels(colour)) > 100;
function isRed(colour) {
  const [red, green, blue] = channels(colour);
  return red > 150 && green < 60 && blue < 60;
}
const shows = (region, isWanted, least) => (picture) => picture.count(region, isWanted) >= least;
const type = (text) => tap(...[...text].map((letter) => ({ ' ': 'space', '/': 'slash' })[letter] ?? letter));

/** Does `step` until a region has changed that many times. It is done again only after `patience` seconds. */
async function untilChanged(region, times, step, patience = 0) {
  const inkOf = ({ count }) => {
    let sum = 0;
    count(region, (colour) => {
      sum = (sum * 31 + colour) % 1_000_003;
    });
    return sum;
  };
  for (let n = 0; n < times; n++) {
    const before = inkOf(await look());
    const hasChanged = (picture) => inkOf(picture) !== before;
    await until(hasChanged, async () => {
      await step();
      for (let waited = 0; waited < patience && !hasChanged(await look()); waited += 0.1) await pass(0.1);
    });
  }
}

/** A line and columns of an 80 by 24 terminal, from 0. */
const cells = (line, column, columns) => [column * 8, line * 17, columns * 8, 17];

const FIRST_SLOT = [98, 428, 40, 40];

const GAMES = {
  minetest: {
    isUp: shows([20, 390, 270, 22], isRed, 500),
    async first() {
      await act('move-by 0 300');
      await pass(0.5);
      await act('press 320 240');
      await until(shows(FIRST_SLOT, isLit, 50));
    },
    async top() {
      // The test's own mod does the digging, and leaves a pickaxe in the first slot.
      await until(shows(FIRST_SLOT, isLit, 50));
      await tap('t');
      await pass(1);
      await type('/grantme all');
      await tap('Return');
      await pass(1);
    },
  },
  crawl: {
    isUp: shows(cells(2, 37, 7), isLit, 30),
    async first() {
      await untilChanged(cells(7, 41, 2), 1, () => tap('Escape', 'o', 'Tab', 'Tab', 'Tab', 's'));
    },
    async top() {
      // The game drops keys that are typed ahead of a prompt.
      async function command(...keys) {
        for (const key of keys) await tap(key).then(() => pass(0.1));
      }
      const wizard = (...keys) => command('Escape', 'Shift_L+7', ...keys);
      await untilChanged(cells(7, 41, 2), 9, () => wizard('x'), 5);
      await untilChanged(cells(7, 70, 2), 11, () => wizard('d'), 5);
    },
  },
  freedoom: {
    isUp: shows([10, 405, 200, 45], isRed, 500),
    async first() {
      // It fires down the hall as it walks, and then all round, while the count of bullets falls.
      const bullets = [20, 405, 70, 45];
      await act('down Control_L');
      await untilChanged(bullets, 6, () => pass(0.05));
      await act('down Up');
      await untilChanged(bullets, 6, () => pass(0.05));
      await act('up Up', 'down Left');
      await untilChanged(bullets, 20, () => pass(0.05));
    },
    async skip() {
      await type('idclev12');
      await pass(1);
    },
    async menu() {
      // With a menu that worked, this would start a game at the easiest skill.
      await tap('Escape', 'Return', 'Return', 'Up', 'Return');
      await pass(1);
    },
    async top() {
      // The test's own patch makes a shot end the level.
      for (let level = 0; level < 5; level++) {
        await until(
          (picture) => !GAMES.freedoom.isUp(picture),
          () => tap('Control_L').then(() => pass(0.2)),
        );
        await until(GAMES.freedoom.isUp, () => tap('space').then(() => pass(0.2)));
      }
    },
  },
  ninvaders: {
    isUp: shows([0, 0, 640, 408], isLit, 1000),
    async first() {
      await tap('space');
      await pass(0.5);
      // The thousands of the score.
      await untilChanged(cells(23, 36, 1), 1, () => tap('space', 'Right', 'space'));
    },
    async top() {
      await tap('space');
      await pass(0.5);
      await untilChanged(cells(23, 23, 2), 7, () => tap('Shift_L+w'), 3);
    },
  },
  supertux: {
    isUp: shows([0, 0, 640, 480], isLit, 100_000),
    async first() {
      const isSea = (colour) => channels(colour).every((value, n) => Math.abs(value - [56, 88, 128][n]) < 20);
      const showsStory = (picture) => picture.colour(600, 30) === 0 && isLit(picture.colour(600, 200));
      // It looks at its keys once a frame.
      const hold = (key) => async () => {
        for (const verb of ['down', 'up']) await act(`${verb} ${key}`).then(() => pass(0.3));
      };
      await until(showsStory, hold('Return'));
      await until((picture) => !showsStory(picture), hold('Escape'));
      await until(shows([0, 50, 100, 100], isSea, 9000));
    },
  },
  mines: {
    isUp: shows([312, 170, 140, 50], (colour) => !isLit(colour), 50),
    first: () => clearBoard(seat, BOARDS.small),
    async top() {
      for (const board of Object.values(BOARDS)) await clearBoard(seat, board);
    },
  },
  'gnome-2048': {
    isUp: shows([0, 60, 480, 480], (colour) => colour === 0xbabdb6, 5000),
    first: () =>
      untilChanged([200, 15, 110, 25], 15, () => tap('Left', 'Down', 'Right', 'Down', 'Up').then(() => pass(0.1))),
    async top() {
      const isBlue = (colour) => channels(colour)[2] - channels(colour)[0] > 100;
      // The list of best scores has a blue button.
      await until(shows([360, 15, 80, 35], isBlue, 500), () => tap('Left').then(() => pass(0.5)));
    },
  },
};

const [game, play] = process.argv.slice(2);
await until(GAMES[game].isUp);
await (play === 'idle' ? pass(2) : GAMES[game][play]());
process.exit(0);
