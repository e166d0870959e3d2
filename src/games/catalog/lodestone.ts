import type { Point } from '../controls.js';
import type { Game } from '../game.js';
import { cellAt, type Grid, middleOf } from '../grid.js';
import { cycle, div, mod } from '../integer.js';
import { type Attempts, drawVerdict, fail, freshAttempts, playAttempt, progress, succeed } from '../kit/attempts.js';
import { drawDotted, drawGround, hoop, RIPPLE } from '../kit/decor.js';
import { advance, type Body, bodyAt, near, pixelOf } from '../kit/vectors.js';
import { between, type Random } from '../random.js';
import { ORANGE, RED, TEAL, WHITE, YELLOW } from '../screen.js';
import { disc, sprite } from '../shapes.js';

const GOAL = 3;
const BOARD: Grid = { left: 8, top: 40, columns: 13, rows: 9, size: 48 };
const PULL_REACH = 110;
/** The ball loses one part in this many of its speed at each tick. */
const DRAG = 18;
const BALL = disc(12);
const SOCKET = hoop(18, 4);
const FIELD = hoop(26, 2);
const MAGNET = sprite('.rrrrr. rrrrrrr rr...rr rr...rr rr...rr ww...ww ww...ww', 4, { r: RED, w: WHITE });

interface Walkway {
  /** The tiles, from the start to the socket. */
  tiles: number[];
  ball: Body;
}

interface State extends Walkway, Attempts {
  random: Random;
  magnet: Point | null;
}

function ballAtStart(tiles: readonly number[]): Body {
  return bodyAt(middleOf(BOARD, cycle(tiles, 0)));
}

/** It runs up or down in every other column, so that it never touches itself. */
function walkway(random: Random): Walkway {
  const tiles: number[] = [];
  let row = between(random, 0, BOARD.rows - 1);
  for (let column = 0; column < BOARD.columns; column++) {
    tiles.push(row * BOARD.columns + column);
    const last = column % 2 === 0 ? row : mod(row + between(random, 2, BOARD.rows - 2), BOARD.rows);
    while (row !== last) {
      row += Math.sign(last - row);
      tiles.push(row * BOARD.columns + column);
    }
  }
  return { tiles, ball: ballAtStart(tiles) };
}

function tileUnder({ tiles, ball }: Walkway): number {
  return tiles.indexOf(cellAt(BOARD, pixelOf(ball)) ?? -1);
}

function slowed(speed: number): number {
  return speed - Math.sign(speed) * div(Math.abs(speed) + DRAG - 1, DRAG);
}

function roll(state: State): void {
  const { ball, magnet, tiles } = state;
  const at = pixelOf(ball);
  const pull = magnet && near(magnet, at, PULL_REACH) ? magnet : at;
  ball.vx = slowed(ball.vx + pull.x - at.x);
  ball.vy = slowed(ball.vy + pull.y - at.y);
  advance(ball);
  const tile = tileUnder(state);
  if (tile < 0) fail(state, 'IT FELL', at);
  else if (tile === tiles.length - 1) succeed(state, 'HOME!', at);
}

export const lodestone: Game<State> = {
  version: '1',
  title: 'Lodestone',
  brief:
    `Tow the steel ball along ${GOAL} walkways to the ring at the far end. Hold the left button and drag the magnet ` +
    'a little ahead of the ball, which swings after it and keeps rolling. A fall into the lava costs one of 3 lives.',
  tags: ['quota', 'strict', 'dragging', 'physics', 'pointer'],
  pointer: true,

  start: (random) => ({ random, ...walkway(random), ...freshAttempts(), magnet: null }),

  update(state, { held, pressed, pointer }) {
    // A new ball ignores a magnet that is still held from the last, which would pull it straight off.
    const on = pressed.has('left') || (held.has('left') && state.magnet !== null);
    state.magnet = on ? pointer : null;
    return playAttempt(
      state,
      GOAL,
      () => roll(state),
      (home) =>
        Object.assign(state, home ? walkway(state.random) : { ball: ballAtStart(state.tiles) }, { magnet: null }),
    );
  },

  draw(state, canvas) {
    const { tiles, magnet } = state;
    drawGround(canvas, 0xa82e14, RIPPLE, ORANGE);
    for (const tile of tiles) {
      const { x, y } = middleOf(BOARD, tile);
      canvas.rect(x - 24, y - 24, 48, 48, tile % 2 === 0 ? 0x3c3848 : 0x4c475c);
    }
    const home = middleOf(BOARD, cycle(tiles, -1));
    canvas.centre(SOCKET, home.x, home.y, YELLOW);
    const ball = pixelOf(state.ball);
    if (magnet) {
      if (near(magnet, ball, PULL_REACH)) drawDotted(canvas, ball, magnet, 4, TEAL, 12);
      canvas.centre(FIELD, magnet.x, magnet.y, TEAL);
      canvas.centre(MAGNET, magnet.x, magnet.y);
    }
    canvas.centre(BALL, ball.x, ball.y, 0xb8c4d6);
    canvas.rect(ball.x - 6, ball.y - 6, 6, 4, WHITE);
    drawVerdict(canvas, state);
  },

  status: (state) => progress('WALKWAYS', state, GOAL),

  solve(state, { held }) {
    if (state.verdict || (held.has('left') && !state.magnet)) return {};
    return { pointer: middleOf(BOARD, cycle(state.tiles, tileUnder(state) + 1)), hold: ['left'] };
  },
};
