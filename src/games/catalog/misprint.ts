import { clickAt, clickOf, type Point } from '../controls.js';
import { textWidth, write } from '../font.js';
import { cycle, range } from '../integer.js';
import { PAPER, PEN } from '../kit/notes.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { THINGS } from '../kit/things.js';
import { between, pick, type Random, shuffled } from '../random.js';
import { ORANGE, YELLOW } from '../screen.js';

const PAGES = 5;
const SHELVES = ['TOP', 'MIDDLE', 'LOWEST'];
const NUMBERS = ['ONE', 'TWO', 'THREE', 'FOUR', 'FIVE'];
const TEXT_LEFT = 44;
const TEXT_TOP = 326;
const LINE_PITCH = 40;
const SPACE = 16;

interface Word extends Point {
  text: string;
}

interface Page {
  /** The things on each shelf, from the left. */
  shelves: number[][];
  words: Word[];
  wrong: number;
  /** What the wrong word should be. */
  mended: string;
  chosen: number;
}

function nounFor(thing: number, count: number): string {
  return cycle(THINGS, thing).name + (count > 1 ? 'S' : '');
}

function typeset(lines: readonly string[][]): Word[] {
  return lines.flatMap((line, row) => {
    let end = TEXT_LEFT - SPACE;
    return line.map((text) => {
      const x = end + SPACE;
      end = x + textWidth(text, 2);
      return { text, x, y: TEXT_TOP + row * LINE_PITCH };
    });
  });
}

function deal(random: Random, level: number): Page {
  const things = shuffled(random, range(THINGS.length));
  const most = Math.min(3 + level, NUMBERS.length);
  const groups = range(2 * SHELVES.length).map((index) => ({
    thing: cycle(things, index),
    count: between(random, 1, most),
  }));
  const onShelf = <T>(items: T[], shelf: number) => items.slice(2 * shelf, 2 * shelf + 2);
  const shelves = SHELVES.map((_, shelf) => {
    const row = onShelf(groups, shelf).flatMap(({ thing, count }) => range(count).map(() => thing));
    return shuffled(random, row);
  });
  const phrases = groups.map(({ thing, count }) => [cycle(NUMBERS, count - 1), nounFor(thing, count)]);
  const spoilt = between(random, 0, groups.length - 1);
  const { count } = cycle(groups, spoilt);
  // A wrong number is never ONE nor in place of it, or the noun's ending would give it away.
  const part = count > 1 ? between(random, 0, 1) : 1;
  const others = NUMBERS.filter((_, index) => index > 0 && Math.abs(index + 1 - count) === 1);
  const phrase = cycle(phrases, spoilt);
  const mended = cycle(phrase, part);
  phrase[part] = part === 0 ? pick(random, others) : nounFor(cycle(things, -1), count);
  const lines = SHELVES.map((name, shelf) => {
    const [first = [], second = []] = onShelf(phrases, shelf);
    return [name, 'SHELF:', ...first, 'AND', ...second];
  });
  const wrong = (spoilt >> 1) * cycle(lines, 0).length + 2 + 3 * (spoilt % 2) + part;
  return { shelves, words: typeset(lines), wrong, mended, chosen: -1 };
}

function touches({ text, x, y }: Word, click: Point): boolean {
  const across = click.x - x + (SPACE >> 1);
  return across >= 0 && across < textWidth(text, 2) + SPACE && Math.abs(click.y - y - 7) < LINE_PITCH >> 1;
}

export const misprint = inRounds<Page>({
  version: '1',
  title: 'Misprint',
  brief:
    `Proofread ${PAGES} pages of a shop's catalogue. On each page exactly one word in all three lines, a number or ` +
    'the name of a thing, does not match the picture. Left click that word. Your third click on a correct word ' +
    'loses.',
  tags: ['quiz', 'strict', 'reading', 'counting', 'pointer'],
  pointer: true,
  noun: 'MENDED',
  goal: PAGES,
  lives: 3,
  prompt: 'CLICK THE ONE WORD THAT IS WRONG',
  deal,

  play(page, controls) {
    const click = clickOf(controls);
    page.chosen = click ? page.words.findIndex((word) => touches(word, click)) : -1;
    if (page.chosen < 0) return undefined;
    const { text } = cycle(page.words, page.wrong);
    return (page.chosen === page.wrong ? pass : fail)(`${text} SHOULD BE ${page.mended}`);
  },

  draw({ shelves, words, wrong, chosen }, canvas, verdict) {
    drawRoom(canvas, PAPER);
    canvas.rect(24, 44, 592, 256, 0x8a5a2e);
    for (const [shelf, things] of shelves.entries()) {
      const top = 54 + 82 * shelf;
      canvas.rect(34, top, 572, 72, 0x26354d);
      for (const [index, thing] of things.entries()) {
        canvas.centre(cycle(THINGS, thing).shape, 320 + 28 * (2 * index + 1 - things.length), top + 49);
      }
    }
    for (const [index, { text, x, y }] of words.entries()) {
      const marked = verdict && (index === wrong || index === chosen);
      if (marked) canvas.rect(x - 4, y - 6, textWidth(text, 2) + 8, 26, index === wrong ? YELLOW : ORANGE);
      write(canvas, text, x, y, 2, PEN);
      if (marked && index === wrong) canvas.rect(x - 4, y + 6, textWidth(text, 2) + 8, 2, PEN);
    }
  },

  solve({ words, wrong }, controls) {
    const { text, x, y } = cycle(words, wrong);
    return clickAt(controls, { x: x + (textWidth(text, 2) >> 1), y: y + 7 });
  },
});
