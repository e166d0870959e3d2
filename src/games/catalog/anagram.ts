import { isKey } from '../actions.js';
import type { Canvas } from '../canvas.js';
import { tap } from '../controls.js';
import { label } from '../font.js';
import type { Game } from '../game.js';
import { cycle, zigzag } from '../integer.js';
import { pick, type Random, shuffled } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLACK, GREEN, RED, WHITE, YELLOW } from '../screen.js';
import { rounded } from '../shapes.js';

/** No two words under one clue have the same letters. */
export const WORDS = {
  'AN ANIMAL': 'BADGER BEAVER CAMEL DONKEY FERRET GIRAFFE LIZARD MONKEY OTTER RABBIT TIGER TURTLE WALRUS ZEBRA',
  'A FRUIT': 'APPLE APRICOT BANANA CHERRY COCONUT GRAPE GUAVA LYCHEE MANGO ORANGE PAPAYA PEACH QUINCE RAISIN',
  'A COUNTRY': 'BRAZIL CANADA CHILE EGYPT FRANCE GREECE ICELAND INDIA JAPAN KENYA MEXICO NORWAY POLAND SWEDEN',
  'A COLOUR': 'AMBER BEIGE BLACK BROWN CRIMSON GREEN INDIGO MAGENTA MAROON PURPLE SCARLET SILVER VIOLET YELLOW',
  'IT MAKES MUSIC': 'BANJO BUGLE CELLO CYMBAL FIDDLE FLUTE GUITAR ORGAN PIANO PICCOLO SITAR TRUMPET UKULELE VIOLIN',
  'YOU WEAR IT': 'APRON BLOUSE GLOVE HELMET JACKET JEANS MITTEN PONCHO SANDAL SCARF SHIRT SKIRT SLIPPER SWEATER',
  'A JOB': 'ACTOR BARBER BUTCHER DENTIST DOCTOR FARMER JUDGE LAWYER NURSE PILOT PLUMBER SAILOR TAILOR TEACHER',
  'PART OF THE BODY': 'ANKLE BRAIN CHEEK ELBOW EYEBROW FINGER HEART KIDNEY MOUTH STOMACH THROAT THUMB TONGUE WRIST',
};

const GOAL = 5;
const MISTAKES = 3;
const VERDICT_TICKS = 40;
const PITCH = 80;
const TILE = rounded(68, 72, 8);

interface Riddle {
  clue: string;
  word: string;
  tiles: string[];
}

interface State {
  riddles: Riddle[];
  solved: number;
  /** The tiles that are in the answer, in order. */
  placed: number[];
  /** Ticks for which a full answer stays up, in green or red. */
  verdict: number;
  mistakes: number;
  clock: number;
}

function scramble(random: Random, word: string): string[] {
  const tiles = shuffled(random, [...word]);
  return tiles[0] === word[0] ? scramble(random, word) : tiles;
}

function isRight({ word, tiles }: Riddle, placed: readonly number[]): boolean {
  return placed.map((tile) => tiles[tile]).join('') === word;
}

function drawTile(canvas: Canvas, letter: string, x: number, y: number, colour: number): void {
  canvas.centre(TILE, x, y + 6, 0x0f2f3a);
  canvas.centre(TILE, x, y, colour);
  label(canvas, letter, x, y + 1, 6, BLACK);
}

export const anagram: Game<State> = {
  version: '1',
  title: 'Anagram',
  brief:
    `Unscramble ${GOAL} English words. Type the letters on the tiles in the order that spells a word which fits the ` +
    'clue. BACKSPACE takes a letter back. A word is judged as soon as its last letter is typed, and keys do nothing ' +
    `while it shows green or red. You lose at your third wrong word.`,
  tags: ['words', 'puzzle', 'keyboard'],
  pointer: false,

  start(random) {
    const riddles = shuffled(random, Object.entries(WORDS))
      .slice(0, GOAL)
      .map(([clue, words]) => {
        const word = pick(random, words.split(' '));
        return { clue, word, tiles: scramble(random, word) };
      });
    return { riddles, solved: 0, placed: [], verdict: 0, mistakes: 0, clock: 0 };
  },

  update(state, { pressed }) {
    const { placed } = state;
    const riddle = cycle(state.riddles, state.solved);
    state.clock++;
    if (state.verdict > 0) {
      if (--state.verdict > 0) return undefined;
      if (isRight(riddle, placed)) state.solved++;
      state.placed = [];
      return undefined;
    }
    for (const key of pressed) {
      if (key === 'BACKSPACE') placed.pop();
      const tile = riddle.tiles.findIndex((letter, index) => letter === key && !placed.includes(index));
      if (tile < 0 || placed.push(tile) < riddle.tiles.length) continue;
      state.verdict = VERDICT_TICKS;
      if (isRight(riddle, placed)) return state.solved === GOAL - 1 ? 'won' : undefined;
      return ++state.mistakes === MISTAKES ? 'lost' : undefined;
    }
    return undefined;
  },

  draw({ riddles, solved, placed, verdict, clock }, canvas) {
    const riddle = cycle(riddles, solved);
    const { clue, tiles } = riddle;
    drawSky(canvas, [0x17505f, 0x195867, 0x1b606e, 0x1e6875]);
    label(canvas, clue, 320, 94, 4, YELLOW);
    const colour = verdict === 0 ? WHITE : isRight(riddle, placed) ? GREEN : RED;
    for (const [index, letter] of tiles.entries()) {
      const x = 320 + index * PITCH - (((tiles.length - 1) * PITCH) >> 1);
      const bob = 2 * zigzag((clock >> 3) + index, 4);
      if (!placed.includes(index)) drawTile(canvas, letter, x, 192 + bob, 0xf0cf94);
      const tile = placed[index];
      if (tile === undefined) canvas.rect(x - 32, 372, 64, 6, index === placed.length ? YELLOW : 0x0f2f3a);
      else drawTile(canvas, cycle(tiles, tile), x, 340, colour);
    }
    label(canvas, 'TYPE THE WORD. BACKSPACE UNDOES.', 320, 440, 2, 0x8fc3cb);
  },

  status: ({ solved, mistakes }) => `WORD ${solved + 1}/${GOAL}   WRONG ${mistakes}/${MISTAKES}`,

  solve({ riddles, solved, placed, verdict }, controls) {
    const letter = cycle(riddles, solved).word.charAt(placed.length);
    return verdict === 0 && controls.held.size === 0 && isKey(letter) ? tap(controls, letter) : {};
  },
};
