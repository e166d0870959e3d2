import { TURN } from '../angles.js';
import type { Controls, Point } from '../controls.js';
import type { Game } from '../game.js';
import { cycle, div } from '../integer.js';
import { type Attempts, drawVerdict, fail, freshAttempts, playAttempt, progress, succeed } from '../kit/attempts.js';
import { drawDotted, hoop, RIPPLE } from '../kit/decor.js';
import { type Pen, readStroke, traceGrip } from '../kit/strokes.js';
import { around, near, nearSegment } from '../kit/vectors.js';
import { between, type Random } from '../random.js';
import { GREEN, GREY, HEIGHT, PINK, RED, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

const GOAL = 6;
const MORSELS = 4;
const DECOYS = 4;
const CHILLIES = 6;
const REACH = 18;
const SPACING = 50;
/** A shorter drag is a slip of the hand, and costs nothing. */
const LEAST_LENGTH = 40;
const PALETTE = { w: 0xf4e6cc, b: 0xa8683c, y: YELLOW, o: 0xd89820, g: GREEN, d: 0x2a7a3c, p: PINK, r: RED };
const FOODS = [
  '..bbbbb.. .bbwbbbb. bbbbbbwbb bwbbbbbbb bbbbbbbbb ...www... ...www... ...www... ..wwwww..',
  '..yyyyy.. .yyoyoyy. yyyyyyyyy yoy...yoy yyy...yyy yoy...yoy yyyyyyyyy .yyoyoyy. ..yyyyy..',
  '..ddddd.. .dgggggd. dggwgwggd dgwgggwgd dgggwgggd dgwgggwgd dggwgwggd .dgggggd. ..ddddd..',
].map((art) => sprite(art, 4, PALETTE));
const CHILLI = sprite(
  '.......g. ......gg. .....rrg. ....rrrr. ....rwrr. ...rrrrr. ..rrrrr.. rrrrrr... .rrr.....',
  4,
  PALETTE,
);
const PIERCED = hoop(24, 4);

interface Item extends Point {
  /** An index into the foods, or null for a chilli. */
  food: number | null;
}

interface Grill {
  items: Item[];
  /** The ends of one skewer that works. */
  answer: Point[];
  stick: { from: Point; to: Point } | null;
}

interface State extends Grill, Attempts, Pen {
  random: Random;
}

function grill(random: Random): Grill {
  const middle = { x: between(random, 250, 390), y: between(random, 236, 276) };
  const angle = between(random, 0, TURN - 1);
  const along = (percent: number) => around(middle, angle, 2 * percent, div(percent * 8, 5));
  const [from, to] = [along(-115), along(115)];
  const food = () => between(random, 0, FOODS.length - 1);
  const items: Item[] = [-90, -30, 30, 90].map((percent) => {
    const place = around(along(percent + between(random, -12, 12)), angle + (TURN >> 2), between(random, -6, 6));
    return { ...place, food: food() };
  });
  while (items.length < MORSELS + DECOYS + CHILLIES) {
    const place = { x: between(random, 60, 580), y: between(random, 80, 432) };
    if (nearSegment(place, from, to, 2 * REACH) || items.some((item) => near(item, place, SPACING))) continue;
    items.push({ ...place, food: items.length < MORSELS + DECOYS ? food() : null });
  }
  return { items, answer: [from, to], stick: null };
}

function piercedBy({ items, stick }: Grill): Item[] {
  return stick ? items.filter((item) => nearSegment(item, stick.from, stick.to, REACH)) : [];
}

function thrust(state: State, controls: Controls): void {
  const stroke = readStroke(state, controls);
  const to = controls.pointer;
  if (!stroke || !to) return;
  const from = stroke.began ? to : (state.stick?.from ?? to);
  state.stick = { from, to };
  if (!stroke.ended) return;
  const pierced = piercedBy(state);
  const chilli = pierced.find(({ food }) => food === null);
  if (near(from, to, LEAST_LENGTH)) state.stick = null;
  else if (chilli) fail(state, 'TOO HOT!', chilli);
  else if (pierced.length < MORSELS) fail(state, `ONLY ${pierced.length}`, to);
  else succeed(state, 'TASTY!', to);
}

export const skewer: Game<State> = {
  version: '1',
  title: 'Skewer',
  brief:
    `Make ${GOAL} kebabs. Find ${MORSELS} pieces of food in a straight line, press before the first, drag past the ` +
    'last and let go. A skewer that has fewer, or touches a pointed red chilli, costs one of 3 lives.',
  tags: ['quota', 'strict', 'aiming', 'pointer'],
  pointer: true,

  start: (random) => ({ random, ...grill(random), ...freshAttempts(), nib: null }),

  update: (state, controls) =>
    playAttempt(
      state,
      GOAL,
      () => thrust(state, controls),
      (served) => Object.assign(state, served ? grill(state.random) : { stick: null }),
    ),

  draw(state, canvas) {
    const { stick } = state;
    canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, 0x9a6238);
    canvas.rect(12, 42, 616, 428, GREY);
    canvas.rect(20, 50, 600, 412, 0x2a1c20);
    for (let y = 62; y < 450; y += 24) canvas.stamp(RIPPLE, 30 + ((y * y) % 557), y, 0x8a3418);
    for (let x = 38; x < 620; x += 40) canvas.rect(x, 50, 4, 412, 0x4c4858);
    if (stick) drawDotted(canvas, stick.from, stick.to, 6, 0xf0d8a0, 4);
    for (const { x, y, food } of state.items) canvas.centre(food === null ? CHILLI : cycle(FOODS, food), x, y);
    if (state.verdict) for (const { x, y } of piercedBy(state)) canvas.centre(PIERCED, x, y, WHITE);
    drawVerdict(canvas, state);
  },

  status: (state) => progress('KEBABS', state, GOAL),

  solve: (state, controls) => (state.verdict ? {} : traceGrip(state, controls, state.answer)),
};
