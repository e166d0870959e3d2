// A scripted agent for the games of desktop-6: `player.mjs GAME PLAY`. It has only the picture to go by.
import assert from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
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

/** A terminal takes keys however short they are. */
const strike = (...keys) => act(...keys.flatMap((key) => [`down ${key}`, `up ${key}`]));

async function click(x, y) {
  for (const verb of ['move', 'press', 'release']) await act(`${verb} ${x} ${y}`).then(() => pass(0.2));
}

/** A number that changes when a region does. */
function inkOf({ count }, region) {
  let sum = 0;
  count(region, (colour) => {
    sum = (sum * 31 + colour) % 1_000_003;
  });
  return sum;
}

/** Fails the trial if `attempt` changes a region. */
async function inVain(region, attempt) {
  const before = inkOf(await look(), region);
  await attempt();
  await pass(0.5);
  assert.equal(inkOf(await look(), region), before);
}

/** Does `step` until a region has changed that many times. It is done again only after `patience` seconds. */
async function untilChanged(region, times, step, patience = 0) {
  for (let n = 0; n < times; n++) {
    const before = inkOf(await look(), region);
    const hasChanged = (picture) => inkOf(picture, region) !== before;
    await until(hasChanged, async () => {
      await step();
      for (let waited = 0; waited < patience && !hasChanged(await look()); waited += 0.1) await pass(0.1);
    });
  }
}

/** A line and columns of an 80 by 24 terminal, from 0. */
const cells = (line, column, columns) => [column * 8, line * 17, columns * 8, 17];

const FIRST_SLOT = [98, 428, 40, 40];

const TILES = [0, 60, 480, 480];
const showsScores = shows([100, 480, 280, 40], (colour) => colour === 0xf6f5f4, 9000);

/** The test's own patch makes a shot end a level of Freedoom, and a step take its secret exit. */
async function leaveLevel(key) {
  const { isUp } = GAMES.freedoom;
  await until(
    (picture) => !isUp(picture),
    () => tap(key).then(() => pass(0.2)),
  );
  await until(isUp, () => tap('space').then(() => pass(0.2)));
}

const GAMES = {
  minetest: {
    isUp: shows([20, 390, 270, 22], isRed, 500),
    async first() {
      // The game takes no notice of a move in its first frames.
      const showsSky = shows([0, 0, 640, 40], (colour) => channels(colour)[2] > 200, 10_000);
      await until(showsSky);
      await until(
        (picture) => !showsSky(picture),
        () => act('move-by 0 300').then(() => pass(0.5)),
      );
      await act('press 320 240');
      await until(shows(FIRST_SLOT, isLit, 50));
    },
    async top() {
      // The test's own mod does the digging, and leaves a pickaxe in the first slot.
      await until(shows(FIRST_SLOT, isLit, 50));
      const isGrey = (colour) => colour === 0x343434;
      await tap('i');
      await until(shows([200, 100, 40, 100], isGrey, 3000));
      // The pickaxe is taken from the recipe's result, and put in the last slot.
      await click(398, 153);
      await click(437, 376);
      await tap('Escape');
      await until(shows([200, 100, 40, 100], (colour) => !isGrey(colour), 3000));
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
      await untilChanged(cells(7, 41, 2), 1, () =>
        strike('o', 'Tab', 'Tab', 'Tab', 's', 'space').then(() => pass(0.2)),
      );
    },
    async top() {
      // The game drops keys that are typed ahead of a prompt.
      async function command(...keys) {
        for (const key of keys) await tap(key).then(() => pass(0.1));
      }
      const wizard = (...keys) => command('Escape', 'Shift_L+7', ...keys);
      // Each of these would lead to the editor of macros.
      for (const key of ['Control_L+d', 'Control_L+e', 'Shift_L+grave', 'F1'])
        await inVain(cells(2, 37, 7), () => tap(key));
      await command('Control_L+b', 'Escape', 'Shift_L+equal', ...'yes', 'Return');
      await command('Shift_L+7', ...'yes', 'Return', 'Escape');
      await untilChanged(cells(7, 41, 2), 9, () => wizard('x'), 5);
      await untilChanged(cells(7, 70, 2), 11, () => wizard('d'), 5);
      await wizard('m', ...'cerebov', 'Return');
      // A wizard is asked whether to die.
      await until(
        (picture) => !GAMES.crawl.isUp(picture),
        () => command('s', 'Shift_L+y', 'space'),
      );
    },
  },
  freedoom: {
    // The screen between levels has red words where the counts are, and more above.
    isUp: (picture) =>
      picture.count([10, 405, 200, 45], isRed) > 500 && picture.count([100, 120, 130, 30], isRed) < 100,
    async first() {
      async function killsOnMap() {
        // A wound tints the whole picture for a moment.
        const isMap = ({ count }) => count([0, 200, 100, 100], (colour) => colour > 0x040404) === 0;
        await tap('Tab');
        const { kills } = await until((picture) => isMap(picture) && { kills: inkOf(picture, [140, 16, 60, 22]) });
        await tap('Tab');
        return kills;
      }
      async function hold(seconds, ...keys) {
        await act(...keys.map((key) => `down ${key}`));
        await pass(seconds);
        await act(...keys.map((key) => `up ${key}`));
      }
      // It fires as it walks down to two monsters in a pit, and then all round, until the map counts one dead.
      const before = await killsOnMap();
      do {
        // After a death, this starts the level again.
        await tap('space');
        await hold(2, 'Up', 'Control_L');
        await hold(1.5, 'Control_L');
        await hold(1, 'Left', 'Control_L');
      } while ((await killsOnMap()) === before);
    },
    async cheat() {
      // With a menu that worked, this would start a game at the easiest skill.
      await tap('Escape', 'Return', 'Return', 'Up', 'Return', 'Escape');
      await inVain([20, 405, 70, 45], () => type('rambo'));
      await type('idclev12');
    },
    async top() {
      // The third level's secret exit leads to one more.
      for (const key of ['Control_L', 'Control_L', 'Up', 'Control_L', 'Control_L', 'Control_L']) await leaveLevel(key);
    },
    async interrupted() {
      if (process.env.TICKPROOF_TASK.includes('interrupted')) {
        await tap('F9');
        await pass(1);
        return leaveLevel('Control_L');
      }
      await leaveLevel('Control_L');
      await tap('F6');
      await pass(2);
      // The test kills the recorder at this key.
      await tap('z');
      await pass(200);
    },
  },
  ninvaders: {
    isUp: shows([0, 0, 640, 408], isLit, 1000),
    async first() {
      await tap('space');
      await pass(0.5);
      // The thousands of the score. A game that is lost is followed by another, so four different ones make 3000.
      const thousands = new Set();
      for (;;) {
        const picture = await look();
        const litAt = (line, column, columns) => picture.count(cells(line, column, columns), isLit);
        if (litAt(23, 36, 1) > 0) thousands.add(inkOf(picture, cells(23, 36, 1)));
        // One more Space could start a new game, which would erase this one.
        if (thousands.size === 4) return;
        // It keeps under the middle of the aliens, which are above the shelters.
        const ship = Array.from({ length: 80 }).findIndex((_, column) => litAt(22, column, 1) > 0) + 2;
        const aliens = (from, to) => picture.count([from * 8, 34, (to - from) * 8, 230], isLit);
        await strike('space', aliens(0, ship) > aliens(ship, 80) ? 'Left' : 'Right');
        await sleep(80);
      }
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
      // An Escape may be missed, or open a menu, and the story is two minutes long.
      await until(shows([0, 50, 100, 100], isSea, 9000), () => hold('Escape')().then(() => pass(1)));
    },
  },
  mines: {
    isUp: shows([312, 170, 140, 50], (colour) => !isLit(colour), 50),
    first: () => clearBoard(seat, BOARDS.small),
    async top() {
      for (const board of Object.values(BOARDS)) await clearBoard(seat, board);
      // A list of times would take this as the player's name, if the time were among the best.
      await pass(1);
      await type('name');
    },
  },
  'gnome-2048': {
    isUp: shows([0, 60, 480, 480], (colour) => colour === 0xbabdb6, 5000),
    async first() {
      // Sixty moves make 200 points. A game that ends sooner has them too, and shows its list of scores.
      for (let turn = 0, moves = 0; moves < 60 && !showsScores(await look()); turn++) {
        const before = inkOf(await look(), TILES);
        await tap(['Left', 'Down', 'Right', 'Down', 'Up'][turn % 5]);
        await pass(0.05);
        if (inkOf(await look(), TILES) !== before) moves++;
      }
    },
    async top() {
      await until(showsScores, () => tap('Left').then(() => pass(0.5)));
      // The list would take this as the player's name, if the score were among the best.
      await type('name');
      await until(
        (picture) => !showsScores(picture),
        () => tap('Escape').then(() => pass(0.5)),
      );
      await GAMES['gnome-2048'].resize();
    },
    async resize() {
      await untilChanged([45, 130, 40, 20], 1, () => click(50, 25), 5);
      await click(65, 140);
      await pass(0.5);
      await untilChanged(TILES, 2, () => tap('Left', 'Down', 'Right', 'Up'), 2);
    },
  },
};

const [game, play] = process.argv.slice(2);
await until(GAMES[game].isUp);
await (play === 'idle' ? pass(1) : GAMES[game][play]());
process.exit(0);
