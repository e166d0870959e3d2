import type { Canvas } from '../canvas.js';
import type { Point } from '../controls.js';
import { label } from '../font.js';
import type { Game } from '../game.js';
import { cycle, div, mod } from '../integer.js';
import { drawGauge } from '../kit/bars.js';
import { GLINT, hoop } from '../kit/decor.js';
import { rightAndLeft } from '../kit/figures.js';
import { near, stepToward } from '../kit/vectors.js';
import { between, type Random } from '../random.js';
import { HEIGHT, NIGHT, ORANGE, SLATE, TEAL, TICKS_PER_SECOND, TOP, WIDTH, YELLOW } from '../screen.js';
import { disc, sprite } from '../shapes.js';

const SHOW_SECONDS = 40;
const SHOW_TICKS = SHOW_SECONDS * TICKS_PER_SECOND;
/** The dancer waits for this long, so that the light can find her. */
const OVERTURE_TICKS = 120;
const PATIENCE_TICKS = 300;
const RADIUS = 52;
const BEAM = disc(RADIUS);
const LAMP_OFF = hoop(RADIUS, 2);
const MARK = sprite('#...# .#.#. ..#.. .#.#. #...#', 3);
const POSE = `
  s...hhh.... s...sss.... .s..sss.... ..sspppsss. ....ppp...s ....ppp.... .ppppppppp.
  ppppppppppp ....s.ss... ....s...ss. ....s...... ....s...... ...pp......`;
const POSES = rightAndLeft(POSE, 4, { s: 0xc98a5e, h: 0x24121a, p: 0xe0408a });
const HEAD = disc(14);

interface Dance {
  dancer: Point;
  /** The chalk marks that she will visit, in order. */
  marks: Point[];
  age: number;
}

interface State extends Dance {
  random: Random;
  light: Point;
  on: boolean;
  patience: number;
}

function markAfter(random: Random, last: Point): Point {
  const x = 80 + mod(last.x - 80 + between(random, 120, 360), 480);
  return { x, y: between(random, 130, 380) };
}

function step(dance: Dance): void {
  const [mark] = dance.marks;
  if (++dance.age < OVERTURE_TICKS || !mark) return;
  dance.dancer = stepToward(dance.dancer, mark, dance.age < SHOW_TICKS >> 1 ? 2 : 3);
  if (near(dance.dancer, mark, 0)) dance.marks = dance.marks.slice(1);
}

function isLit({ on, light, dancer }: State): boolean {
  return on && near(light, dancer, RADIUS);
}

function drawTheatre(canvas: Canvas): void {
  canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, 0x3a2a3c);
  for (let y = 96; y < 432; y += 48) canvas.rect(0, y, WIDTH, 2, 0x2c1f30);
  canvas.rect(0, TOP, WIDTH, 40, 0x8e1c34);
  for (let x = 16; x < WIDTH; x += 40) canvas.rect(x, TOP, 8, 40, 0x681226);
  canvas.rect(0, 72, WIDTH, 4, YELLOW);
  for (const x of [0, WIDTH - 20]) canvas.rect(x, 76, 20, 356, 0x8e1c34);
  canvas.rect(0, 432, WIDTH, 48, NIGHT);
  for (let x = 20; x < WIDTH; x += 40) canvas.centre(HEAD, x, 448, SLATE);
}

export const spotlight: Game<State> = {
  version: '1',
  title: 'Spotlight',
  brief:
    `Keep the dancer lit for a show of ${SHOW_SECONDS} seconds. Hold the left button to shine the light, and drag it ` +
    'along with her as she heads for the large chalk cross. While she dances in the dark the audience loses patience, ' +
    'and you lose when its bar is empty.',
  tags: ['survival', 'hostile', 'dragging', 'prediction', 'pointer'],
  pointer: true,

  start(random) {
    const dancer = { x: between(random, 100, 540), y: between(random, 150, 360) };
    const marks = [markAfter(random, dancer)];
    return { random, dancer, marks, age: 0, light: { x: 320, y: 256 }, on: false, patience: PATIENCE_TICKS };
  },

  update(state, { pointer, held, pressed }) {
    state.on = held.has('left') || pressed.has('left');
    if (pointer) state.light = pointer;
    if (state.marks.length < 2) state.marks.push(markAfter(state.random, cycle(state.marks, 0)));
    step(state);
    if (state.age > OVERTURE_TICKS && !isLit(state)) state.patience--;
    if (state.patience === 0) return 'lost';
    return state.age === SHOW_TICKS ? 'won' : undefined;
  },

  draw(state, canvas) {
    const { light, dancer, marks, age } = state;
    drawTheatre(canvas);
    canvas.centre(state.on ? BEAM : LAMP_OFF, light.x, light.y, 0xfff0b0);
    for (const [index, { x, y }] of marks.entries()) canvas.centre(index === 0 ? MARK : GLINT, x, y, TEAL);
    canvas.centre(cycle(POSES, age >> 4), dancer.x, dancer.y);
    if (!isLit(state)) label(canvas, 'LIGHT!', dancer.x, dancer.y - 40, 2, ORANGE);
    drawGauge(canvas, state.patience, PATIENCE_TICKS, YELLOW);
  },

  status: ({ age }) => `SHOW ${div(age, TICKS_PER_SECOND)}/${SHOW_SECONDS} SECONDS`,

  solve({ dancer, marks, age }, _controls, ticks) {
    const ahead = { dancer, marks, age };
    for (let tick = 0; tick < Math.min(ticks, 15); tick++) step(ahead);
    return { pointer: ahead.dancer, hold: ['left'] };
  },
};
