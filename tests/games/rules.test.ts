import { expect, test } from 'vitest';
import { anagram, WORDS } from '../../src/games/catalog/anagram.js';
import { echo } from '../../src/games/catalog/echo.js';
import { mines } from '../../src/games/catalog/mines.js';
import { pairs } from '../../src/games/catalog/pairs.js';
import { ARROWS } from '../../src/games/grid.js';
import { cycle, range } from '../../src/games/integer.js';
import { Play } from '../../src/games/play.js';
import { randomFrom } from '../../src/games/seeding.js';
import type { Frame, Session } from '../../src/model/engine.js';
import { arcade } from '../../src/replay/arcade.js';
import { LIMIT, type Player, playOut } from './players.js';

function turn(session: Session, actions: string[], ticks = 1): void {
  for (const action of actions) session.act(action);
  for (let tick = 0; tick < ticks; tick++) session.step();
}

const click = (where: string) => [`press ${where}`, `release ${where}`];
const type = (keys: Iterable<string>) => [...keys].flatMap((key) => [`down ${key}`, `up ${key}`]);

function middleOfRed({ width, rgb }: Frame): string | undefined {
  let [x, y, count] = [0, 0, 0];
  for (let pixel = 0; 3 * pixel < rgb.length; pixel += 3) {
    if (rgb[3 * pixel] !== 230 || rgb[3 * pixel + 1] !== 57 || rgb[3 * pixel + 2] !== 70) continue;
    x += pixel % width;
    y += Math.floor(pixel / width);
    count++;
  }
  return count > 0 ? `${Math.round(x / count)} ${Math.round(y / count)}` : undefined;
}

/** Clicks where the red pixels were, `delay` ticks after it saw them. */
function redHunter(delay: number): Player {
  let seen: string | undefined;
  return (session) => {
    if (session.tick % delay !== 0) return [];
    const actions = seen ? click(seen) : [];
    seen = middleOfRed(session.frame());
    return actions;
  };
}

test('balloons is won from the pixels by a quick player, and lost by one who is a second late', () => {
  for (const seed of ['0', '1']) {
    expect(playOut(arcade.start('balloons', seed, LIMIT), redHunter(10)).outcome).toBe('won');
    expect(playOut(arcade.start('balloons', seed, LIMIT), redHunter(60)).outcome).toBe('lost');
  }
});

test('most of the pixels of rally change from one frame to the next', () => {
  const session = arcade.start('rally', '0', LIMIT);
  const before = session.frame().rgb.slice();
  session.step();
  const { rgb } = session.frame();
  const changed = range(640 * 480).filter((pixel) => rgb[3 * pixel] !== before[3 * pixel]);
  expect(changed.length).toBeGreaterThan((640 * 480) / 2);
});

test('pairs is won by a player who knows only the cards that have been face up', () => {
  for (const seed of range(100)) {
    const play = new Play(pairs, String(seed), LIMIT, randomFrom);
    const seen = new Set<number>();
    const face = (cell: number) => cycle(play.state.cards, cell).face;
    const twin = (cell: number) => [...seen].find((other) => other !== cell && face(other) === face(cell));
    const unseen = () => range(16).find((cell) => !seen.has(cell)) ?? 0;
    const flip = (cell: number) => {
      turn(play, click(`${164 + 104 * (cell % 4)} ${100 + 104 * (cell >> 2)}`));
      seen.add(cell);
      return cell;
    };
    while (play.outcome === 'unfinished') {
      const known = [...seen].find((cell) => !cycle(play.state.cards, cell).matched && twin(cell) !== undefined);
      flip(twin(flip(known ?? unseen())) ?? unseen());
    }
    expect(play.outcome).toBe('won');
  }
});

test('in mines a flag guards a square, and opening a mine loses', () => {
  const play = new Play(mines, '0', LIMIT, randomFrom);
  const cell = play.state.squares.findIndex(({ mine }) => mine);
  const where = `${56 + 48 * (cell % 12)} ${88 + 48 * Math.floor(cell / 12)}`;
  for (const button of ['right ', '', 'right ']) turn(play, click(button + where));
  expect(play.outcome).toBe('unfinished');
  turn(play, click(where));
  expect(play.outcome).toBe('lost');
});

test('echo ignores keys while it plays its tune, and one wrong key afterwards loses', () => {
  const play = new Play(echo, '0', LIMIT, randomFrom);
  const wrong = type([cycle(ARROWS, cycle(play.state.tune, 0) + 1).key]);
  turn(play, wrong, 200);
  expect(play.outcome).toBe('unfinished');
  turn(play, wrong);
  expect(play.outcome).toBe('lost');
});

test('in anagram BACKSPACE takes a letter back, and the third wrong word loses', () => {
  const play = new Play(anagram, '0', LIMIT, randomFrom);
  const { tiles } = cycle(play.state.riddles, 0);
  turn(play, type(tiles.slice(0, 1)));
  expect(play.state.placed).toEqual([0]);
  turn(play, type(['BACKSPACE']));
  expect(play.state.placed).toEqual([]);
  const outcomes = range(3).map(() => {
    for (const letter of tiles) turn(play, type(letter));
    turn(play, [], 60);
    return play.outcome;
  });
  expect(outcomes).toEqual(['unfinished', 'unfinished', 'lost']);
});

test('each anagram has one answer under its clue, and fits the screen', () => {
  for (const list of Object.values(WORDS)) {
    const words = list.split(' ');
    expect(new Set(words.map((word) => [...word].sort().join(''))).size).toBe(words.length);
    expect(words.filter((word) => !/^[A-Z]{5,7}$/.test(word))).toEqual([]);
  }
});
