import type { Canvas } from '../canvas.js';
import type { Game } from '../game.js';
import { ARROWS } from '../grid.js';
import { cycle, range } from '../integer.js';
import { type Attempts, drawVerdict, fadeVerdict, fail, freshAttempts, succeed } from '../kit/attempts.js';
import { drawDots, drawDotted } from '../kit/decor.js';
import { arrowSigns } from '../kit/figures.js';
import { between, pick } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLACK, GREEN, GREY, ORANGE, PINK, RED, SLATE, TEAL, WHITE, WIDTH, YELLOW } from '../screen.js';
import { disc, rounded, sprite } from '../shapes.js';

const NOTES = 48;
const LIVES = 5;
const FIRST_BEAT = 200;
const RESTS = [32, 32, 48, 48, 64];
/** A note may be struck this long before or after its beat. */
const WINDOW_TICKS = 16;
const PERFECT_TICKS = 6;
const SPEED = 2;
const FRAME = { x: 110, y: 144 };
const DRUM_Y = 372;
const GLYPHS = arrowSigns(4);
const COLOURS = [YELLOW, GREEN, PINK, TEAL];
/** Where each arrow's drum stands. */
const DRUM_XS = [270, 470, 370, 170];
const NOTE = disc(22);
const SKIN = rounded(84, 24, 12);
const BEAR = sprite(
  `.bb......bb. .bbbbbbbbbb. ..bbbbbbbb.. ..bkbbbbkb.. ..bbbllbbb.. ..bblkklbb..
   ...bllllb... .rrrrrrrrrr. rrrrryyrrrrr rrrrrrrrrrrr .rrrryyrrrr. .rrrrrrrrrr.`,
  10,
  { b: 0x9a6238, l: 0xe6c4a0, k: BLACK, r: RED, y: YELLOW },
);

interface Note {
  beat: number;
  /** An index into the arrows. */
  drum: number;
}

interface State extends Attempts {
  /** Those still to be played, in order. */
  notes: Note[];
  struck: number;
  age: number;
}

function isDue({ beat }: Note, age: number): boolean {
  return Math.abs(beat - age) <= WINDOW_TICKS;
}

function strike(state: State, drum: number): void {
  const [note] = state.notes;
  const at = { x: FRAME.x, y: FRAME.y - 12 };
  state.struck = drum;
  if (!note || !isDue(note, state.age)) {
    fail(state, 'TOO SOON', at);
    return;
  }
  state.notes.shift();
  if (note.drum !== drum) fail(state, 'WRONG DRUM', at);
  else succeed(state, Math.abs(note.beat - state.age) <= PERFECT_TICKS ? 'PERFECT!' : 'GOOD', at);
}

function drawBand(canvas: Canvas, { struck, verdict }: State): void {
  drawSky(canvas, [0x2a1a4a, 0x3a1e56, 0x4e2260, 0x662868, 0x80306c]);
  canvas.rect(0, 432, WIDTH, 48, 0x3c2424);
  canvas.centre(BEAR, 320, 306);
  for (const [drum, x] of DRUM_XS.entries()) {
    canvas.rect(x - 42, DRUM_Y, 84, 68, cycle(COLOURS, drum));
    canvas.rect(x - 42, DRUM_Y + 62, 84, 6, GREY);
    canvas.centre(SKIN, x, DRUM_Y, WHITE);
    canvas.centre(cycle(GLYPHS, drum), x, DRUM_Y + 38, BLACK);
  }
  const tip = verdict ? { x: cycle(DRUM_XS, struck), y: DRUM_Y - 4 } : null;
  for (const side of [-1, 1]) {
    const paw = { x: 320 + 60 * side, y: 330 };
    const end = tip && Math.sign(tip.x - 320) === side ? tip : { x: paw.x + 40 * side, y: 270 };
    drawDotted(canvas, paw, end, 6, 0xf0d8a0, 5);
    drawDots(canvas, [end], 14, ORANGE);
  }
}

export const drummer: Game<State> = {
  version: '1',
  title: 'Drummer',
  brief:
    `Play a piece of ${NOTES} notes. As the middle of each note slides through the frame on the left, press the arrow ` +
    `key that it shows. A wrong key, an early one or a missed note costs one of ${LIVES} lives.`,
  tags: ['survival', 'hostile', 'timing', 'keyboard'],
  pointer: false,

  start(random) {
    let beat = FIRST_BEAT;
    const notes = range(NOTES).map(() => {
      beat += pick(random, RESTS);
      return { beat, drum: between(random, 0, ARROWS.length - 1) };
    });
    return { notes, struck: 0, age: 0, ...freshAttempts(LIVES) };
  },

  update(state, { pressed }) {
    fadeVerdict(state);
    for (const [drum, { key }] of ARROWS.entries()) if (pressed.has(key)) strike(state, drum);
    const [note] = state.notes;
    state.age++;
    if (note && state.age > note.beat + WINDOW_TICKS) {
      state.notes.shift();
      fail(state, 'MISSED', { x: FRAME.x, y: FRAME.y - 12 });
    }
    if (state.lives === 0) return 'lost';
    return state.notes.length === 0 ? 'won' : undefined;
  },

  draw(state, canvas) {
    const reach = SPEED * WINDOW_TICKS;
    drawBand(canvas, state);
    canvas.rect(0, FRAME.y - 32, WIDTH, 64, BLACK);
    canvas.rect(FRAME.x - reach - 4, FRAME.y - 36, 2 * reach + 8, 72, WHITE);
    canvas.rect(FRAME.x - reach, FRAME.y - 32, 2 * reach, 64, SLATE);
    for (const { beat, drum } of state.notes) {
      const x = FRAME.x + SPEED * (beat - state.age);
      if (x > WIDTH + NOTE.width) break;
      canvas.centre(NOTE, x, FRAME.y, cycle(COLOURS, drum));
      canvas.centre(cycle(GLYPHS, drum), x, FRAME.y, BLACK);
    }
    drawVerdict(canvas, state);
  },

  status: ({ notes, lives }) => `NOTES ${NOTES - notes.length}/${NOTES}   LIVES ${lives}`,

  solve: ({ notes: [note], age }) => (note && isDue(note, age) ? { flick: cycle(ARROWS, note.drum).key } : {}),
};
