import type { Canvas } from '../canvas.js';
import { type Point, tap } from '../controls.js';
import { write } from '../font.js';
import { SHORT_TURN_TICKS } from '../foresight.js';
import type { Game } from '../game.js';
import { cycle, range, zigzag } from '../integer.js';
import { between, type Random } from '../random.js';
import { drawSky, drawStars, scatterStars } from '../scenery.js';
import {
  BLUE,
  GREEN,
  GREY,
  HEIGHT,
  NIGHT,
  ORANGE,
  PINK,
  PURPLE,
  RED,
  SLATE,
  TEAL,
  WHITE,
  WIDTH,
  YELLOW,
} from '../screen.js';
import { disc } from '../shapes.js';

const GOAL = 11;
const STOREY = 32;
const GROUND = 464;
/** A floor this close to the one below snaps into line. */
const SNAP = 4;
/** How long the solver waits for a better drop, so that every floor fits in three minutes. */
const PATIENCE_TICKS = 1200;
const COLOURS = [GREY, RED, ORANGE, YELLOW, GREEN, TEAL, BLUE, PURPLE, PINK, RED, ORANGE, YELLOW];
const SKY = [0x191a3e, 0x23204e, 0x32275e, 0x48306c, 0x653a76, 0x8a477a, 0xb5587a];
const MOON = disc(24);

interface Floor {
  x: number;
  width: number;
}

interface State {
  random: Random;
  tower: Floor[];
  /** The top of the tower, which the sliding floor copies in width. */
  top: Floor;
  travelled: number;
  speed: number;
  offcut: (Floor & { y: number; fall: number; colour: number }) | null;
  stars: Point[];
  skyline: number[];
}

function slidingX({ top, travelled }: State): number {
  return zigzag(travelled, WIDTH - top.width);
}

/** Whether no later turn would lose less of the floor. */
function isBestDrop(state: State, ticks: number): boolean {
  const { top, speed } = state;
  const missAt = (travelled: number) => Math.max(Math.abs(slidingX({ ...state, travelled }) - top.x), SNAP);
  for (let later = state.travelled; later <= speed * PATIENCE_TICKS; later += speed * ticks) {
    if (missAt(later) < missAt(state.travelled)) return false;
  }
  return true;
}

function levelY(level: number): number {
  return GROUND - (level + 1) * STOREY;
}

function drawFloor(canvas: Canvas, { x, width }: Floor, y: number, colour: number): void {
  canvas.rect(x, y, width, STOREY - 2, colour);
  for (let left = x + 8; left + 16 <= x + width; left += 24) canvas.rect(left, y + 8, 10, 14, NIGHT);
}

export const stacker: Game<State> = {
  version: '1',
  title: 'Stacker',
  brief:
    `Build a tower of ${GOAL} floors. Each floor slides from side to side, and SPACE drops it. ` +
    'Whatever overhangs the floor below is cut off, so the next floor is narrower. You lose if a floor misses.',
  tags: ['timing', 'keyboard'],
  pointer: false,

  start(random) {
    const top = { x: between(random, 200, 280), width: 160 };
    const skyline = range(16).map(() => between(random, 2, 8) * 16);
    const stars = scatterStars(random, 24);
    return { random, tower: [top], top, travelled: between(random, 0, 30), speed: 2, offcut: null, stars, skyline };
  },

  update(state, controls) {
    const { top, tower, offcut, random } = state;
    if (offcut) offcut.y += ++offcut.fall;
    if (offcut && offcut.y > HEIGHT) state.offcut = null;
    if (!controls.pressed.has('SPACE')) {
      state.travelled += state.speed;
      return undefined;
    }
    const off = slidingX(state) - top.x;
    const cut = Math.abs(off) <= SNAP ? 0 : Math.abs(off);
    if (cut >= top.width) return 'lost';
    const colour = cycle(COLOURS, tower.length);
    const x = off < 0 ? top.x - cut : top.x + top.width;
    state.offcut = { x, width: cut, y: levelY(tower.length), fall: 0, colour };
    state.top = { x: off < 0 ? top.x : top.x + cut, width: top.width - cut };
    tower.push(state.top);
    state.travelled = between(random, 0, 1) * (WIDTH - state.top.width) + between(random, 0, 20);
    state.speed = between(random, 2, 3) + (tower.length > 6 ? 1 : 0);
    return tower.length > GOAL ? 'won' : undefined;
  },

  draw(state, canvas) {
    const { tower, top, offcut } = state;
    drawSky(canvas, SKY);
    drawStars(canvas, state.stars);
    canvas.centre(MOON, 560, 140, 0xf3e9c6);
    for (const [index, height] of state.skyline.entries()) canvas.rect(index * 40, GROUND - height, 38, height, NIGHT);
    canvas.rect(0, GROUND, WIDTH, HEIGHT - GROUND, SLATE);
    canvas.rect(0, levelY(GOAL) - 4, WIDTH, 2, WHITE);
    write(canvas, 'GOAL', 12, levelY(GOAL) - 24, 2, WHITE);
    for (const [level, floor] of tower.entries()) drawFloor(canvas, floor, levelY(level), cycle(COLOURS, level));
    if (offcut) drawFloor(canvas, offcut, offcut.y, offcut.colour);
    if (tower.length > GOAL) return;
    drawFloor(canvas, { x: slidingX(state), width: top.width }, levelY(tower.length), cycle(COLOURS, tower.length));
  },

  status: ({ tower }) => `FLOORS ${tower.length - 1}/${GOAL}   SPACE DROPS`,

  solve(state, controls, ticks) {
    if (ticks > SHORT_TURN_TICKS) return isBestDrop(state, ticks) ? { flick: 'SPACE' } : {};
    const near = 2 * Math.abs(slidingX(state) - state.top.x) <= Math.max(state.speed * ticks, 2 * SNAP);
    return near ? tap(controls, 'SPACE') : {};
  },
};
