import type { Canvas } from '../canvas.js';
import { clickAt, clickOf, type Point } from '../controls.js';
import { label } from '../font.js';
import type { Game } from '../game.js';
import { ARROWS } from '../grid.js';
import { range, zigzag } from '../integer.js';
import { between, pick, type Random } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLUE, HEIGHT, PURPLE, RED, SLATE, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { disc, rounded, sprite } from '../shapes.js';

const GOAL = 12;
const RADIUS = 30;
const RELOAD_TICKS = 18;
const BURST_TICKS = 16;
const SKY = [0x6ec1f0, 0x7ec9f2, 0x8fd1f4, 0xa1d9f6, 0xb3e1f8, 0xc6e9fa, 0xd9f1fc];
const BODY = disc(RADIUS);
const KNOT = sprite('.##. ####', 2);
const CLOUD = rounded(120, 28, 14);
const PUFF = rounded(60, 40, 20);
const BUSH = rounded(120, 80, 40);

interface Balloon extends Point {
  colour: number;
  age: number;
}

interface State {
  random: Random;
  red: Balloon;
  /** Two at most. They keep away from the red one, so that it is never hidden. */
  others: Balloon[];
  burst: Balloon | null;
  clouds: Point[];
  reload: number;
  popped: number;
  lives: number;
}

function launch(random: Random, colour: number, avoid: readonly Balloon[]): Balloon {
  const free = range(7)
    .map((lane) => 68 + lane * 84)
    .filter((x) => avoid.every((other) => Math.abs(other.x - x) > 50));
  const depth = colour === RED ? 0 : between(random, 0, 60) * 4;
  return { x: pick(random, free) + between(random, -6, 6), y: HEIGHT + RADIUS + depth, colour, age: 0 };
}

function rise(balloon: Balloon): void {
  balloon.age++;
  balloon.y -= balloon.colour === RED ? 2 : 1;
  balloon.x += zigzag(balloon.age >> 2, 8) - zigzag((balloon.age - 1) >> 2, 8);
}

function touches(balloon: Balloon, { x, y }: Point): boolean {
  return (balloon.x - x) * (balloon.x - x) + (balloon.y - y) * (balloon.y - y) <= (RADIUS + 2) * (RADIUS + 2);
}

function drawBalloon(canvas: Canvas, { x, y, colour }: Balloon): void {
  canvas.rect(x - 1, y + RADIUS, 2, 30, SLATE);
  canvas.centre(BODY, x, y, colour);
  canvas.stamp(KNOT, x - 4, y + RADIUS, colour);
  canvas.rect(x - 16, y - 16, 6, 10, WHITE);
}

export const balloons: Game<State> = {
  version: '1',
  title: 'Balloons',
  brief:
    `Pop ${GOAL} red balloons by clicking on them with the left button. They rise one at a time. ` +
    'You have 3 lives, and lose one when a red balloon floats away or you pop one of another colour. ' +
    `After each click the next ${RELOAD_TICKS} ticks of clicks do nothing.`,
  tags: ['aiming', 'pointer'],
  pointer: true,

  start(random) {
    const red = { ...launch(random, RED, []), y: 400 };
    const blue = { ...launch(random, BLUE, [red]), y: between(random, 100, 220) * 2 };
    const others = [blue, launch(random, PURPLE, [red, blue])];
    const clouds = range(3).map((index) => ({ x: between(random, 60, 580), y: 90 + index * 80 }));
    return { random, red, others, burst: null, clouds, reload: 0, popped: 0, lives: 3 };
  },

  update(state, controls) {
    const click = state.reload === 0 ? clickOf(controls) : null;
    state.reload = click ? RELOAD_TICKS : Math.max(state.reload - 1, 0);
    if (state.burst && ++state.burst.age > BURST_TICKS) state.burst = null;
    const all = [state.red, ...state.others];
    const hit = click && all.find((balloon) => touches(balloon, click));
    for (const balloon of all) {
      rise(balloon);
      if (balloon !== hit && balloon.y > TOP - RADIUS) continue;
      if (balloon === hit) state.burst = { ...balloon, age: 0 };
      if (balloon === hit && balloon === state.red) state.popped++;
      else if (balloon === hit || balloon === state.red) state.lives--;
      Object.assign(balloon, launch(state.random, balloon.colour, all));
    }
    return state.lives <= 0 ? 'lost' : state.popped === GOAL ? 'won' : undefined;
  },

  draw({ red, others, burst, clouds }, canvas) {
    drawSky(canvas, SKY);
    for (const { x, y } of clouds) {
      canvas.centre(CLOUD, x, y, WHITE);
      canvas.centre(PUFF, x - 8, y - 12, WHITE);
    }
    for (let x = -30; x < WIDTH; x += 100) canvas.stamp(BUSH, x, 432 + (x % 200 === 70 ? 16 : 0), 0x58b868);
    for (const balloon of others) drawBalloon(canvas, balloon);
    drawBalloon(canvas, red);
    if (!burst) return;
    const reach = 30 + 2 * burst.age;
    for (const { x, y } of ARROWS) canvas.rect(burst.x + x * reach - 4, burst.y + y * reach - 4, 8, 8, YELLOW);
    label(canvas, burst.colour === RED ? 'POP!' : 'OOPS', burst.x, burst.y, 2, SLATE);
  },

  status: ({ popped, lives }) => `RED POPPED ${popped}/${GOAL}   LIVES ${Math.max(lives, 0)}`,

  solve({ red, reload }, controls) {
    return reload === 0 && red.y < 340 ? clickAt(controls, { x: red.x, y: red.y }) : {};
  },
};
