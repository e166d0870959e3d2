import { cosine, sine, TURN, UNIT } from '../angles.js';
import type { Canvas } from '../canvas.js';
import type { Point } from '../controls.js';
import type { Game } from '../game.js';
import { ARROWS, beside, type Grid, middleOf } from '../grid.js';
import { clamp, cycle, div, mod, range } from '../integer.js';
import { drawSupply } from '../kit/bars.js';
import { eachWay, zoomable } from '../kit/figures.js';
import { firstStep } from '../kit/routes.js';
import { isReady, nextArrow, type Walker, walkerAt } from '../kit/walker.js';
import { between, type Random, shuffled } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLACK, ORANGE, RED, TEAL, WHITE, WIDTH, YELLOW } from '../screen.js';

const TILE = 256;
const PLAN: Grid = { left: 0, top: 0, columns: 11, rows: 11, size: TILE };
const MAP: Grid = { ...PLAN, left: 500, top: 44, size: 12 };
const ENTRANCE = 60;
const CORNERS = [12, 20, 100, 108];
const CUPS = 3;
/** One in this many chances to join two corridors is taken. */
const LOOP_ODDS = 20;
const TORCH_TICKS = 7200;
const MOVE_TICKS = 12;
const [FORWARD, RIGHT, BACK, LEFT] = [0, 1, 2, 3];
const HORIZON = 256;
const FOCUS = 360;
const SLICE = 8;
/** The eye is this far behind the middle of its tile, so that the openings to each side show. */
const STAND_BACK = 110;
const SHADES = [0xd9a766, 0xbf8f57, 0xa5784b, 0x8a6342, 0x704f3a, 0x583e34, 0x43302e, 0x322529];
/** A dark line where two stretches of wall meet, so that a corner does not show by its shade alone. */
const SEAM = 0x2a1e22;
const CUP = zoomable('####### #w##### .#w#r#. ..###.. ...#... ...#... .#####.', { w: WHITE, r: RED });
const NEEDLES = eachWay('..#.. .###. ##### ..#.. ..#..', 3);

interface State {
  open: boolean[];
  cups: number[];
  /** Its heading is the way it faces. */
  walker: Walker;
  /** The move that is under way. */
  move: number;
  torch: number;
}

function tunnel(random: Random, open: boolean[], cell: number): void {
  open[cell] = true;
  for (const way of shuffled(random, ARROWS)) {
    const next = beside(PLAN, cell, { x: 2 * way.x, y: 2 * way.y });
    if (next === undefined || (open[next] && between(random, 1, LOOP_ODDS) > 1)) continue;
    open[(cell + next) >> 1] = true;
    if (!open[next]) tunnel(random, open, next);
  }
}

/** Each move is shown in three steps. */
function eyeOf({ walker, move }: State): Point & { angle: number } {
  const thirds = Math.max(walker.stride - 1, 0) >> 2;
  const unturned = move === RIGHT ? -thirds : move === LEFT ? thirds : 0;
  const angle = (walker.heading - 1) * (TURN >> 2) + div(unturned * TURN, 12);
  const behind = STAND_BACK + div(TILE * (move === FORWARD ? thirds : move === BACK ? -thirds : 0), 3);
  const { x, y } = middleOf(PLAN, walker.cell);
  return { x: x - div(behind * cosine(angle), UNIT), y: y - div(behind * sine(angle), UNIT), angle };
}

/** Follows a ray to a wall. Its depth is measured along the line of sight, which keeps walls straight. */
function cast(open: readonly boolean[], eye: Point, dx: number, dy: number): { depth: number; dim: number } {
  let cell = div(eye.y, TILE) * PLAN.columns + div(eye.x, TILE);
  let toX = dx > 0 ? TILE - (eye.x % TILE) : eye.x % TILE;
  let toY = dy > 0 ? TILE - (eye.y % TILE) : eye.y % TILE;
  for (;;) {
    const sideways = dy === 0 || toX * Math.abs(dy) < toY * Math.abs(dx);
    cell += sideways ? Math.sign(dx) : Math.sign(dy) * PLAN.columns;
    if (!open[cell]) {
      const depth = sideways ? div(toX * UNIT, Math.abs(dx)) : div(toY * UNIT, Math.abs(dy));
      const tiles =
        Math.abs((cell % PLAN.columns) - div(eye.x, TILE)) + Math.abs(div(cell, PLAN.columns) - div(eye.y, TILE));
      return { depth: Math.max(depth, 1), dim: Math.min(tiles - 1 + Number(sideways), SHADES.length - 2) };
    }
    if (sideways) toX += TILE;
    else toY += TILE;
  }
}

function drawView(state: State, canvas: Canvas): void {
  const eye = eyeOf(state);
  const [cos, sin] = [cosine(eye.angle), sine(eye.angle)];
  const sight = (x: number) => cast(state.open, eye, cos - div(sin * x, FOCUS), sin + div(cos * x, FOCUS));
  let run = { left: 0, half: 0, dim: 0 };
  // Neighbouring slices that look the same are drawn as one.
  for (let x = 0; x <= WIDTH; x += SLICE) {
    const { depth, dim } = sight(x - ((WIDTH - SLICE) >> 1));
    const half = Math.min(div(FOCUS * 96, depth), 224) & ~3;
    if (x < WIDTH && half === run.half && dim === run.dim) continue;
    canvas.rect(run.left, HORIZON - run.half, x - run.left, 2 * run.half, cycle(SHADES, run.dim));
    canvas.rect(run.left, HORIZON - (run.half >> 1), x - run.left, run.half >> 3, cycle(SHADES, run.dim + 1));
    if (x < WIDTH && dim !== run.dim) canvas.rect(x - 4, HORIZON - run.half, 4, 2 * run.half, SEAM);
    run = { left: x, half, dim };
  }
  for (const cup of state.cups) {
    const { x, y } = middleOf(PLAN, cup);
    const depth = div((x - eye.x) * cos + (y - eye.y) * sin, UNIT);
    if (depth < 2 * STAND_BACK) continue;
    const aside = div(((y - eye.y) * cos - (x - eye.x) * sin) * FOCUS, UNIT * depth);
    if (sight(aside).depth < depth) continue;
    canvas.centre(CUP(clamp(div(4800, depth), 2, 18)), 320 + aside, HORIZON + div(FOCUS * 50, depth), YELLOW);
  }
}

export const crypt: Game<State> = {
  version: '1',
  title: 'Crypt',
  brief:
    `Find ${CUPS} gold cups in the corridors, seen through your own eyes. UP steps forward, DOWN steps back, and ` +
    'LEFT and RIGHT turn. The map shows you and the cups, but no walls. You lose when your torch burns out.',
  tags: ['quota', 'hostile', '3d', 'exploring', 'navigation', 'keyboard'],
  pointer: false,

  start(random) {
    const open = range(PLAN.columns * PLAN.rows).map(() => false);
    tunnel(random, open, ENTRANCE);
    const heading = ARROWS.findIndex((way) => open[beside(PLAN, ENTRANCE, way) ?? 0]);
    const cups = shuffled(random, CORNERS).slice(0, CUPS);
    return { open, cups, walker: { ...walkerAt(ENTRANCE), heading }, move: FORWARD, torch: TORCH_TICKS };
  },

  update(state, controls) {
    const { walker } = state;
    const move = nextArrow(walker, controls);
    if (move >= 0) {
      const turns = move === LEFT || move === RIGHT;
      const way = mod(walker.heading + move, 4);
      const next = turns ? walker.cell : (beside(PLAN, walker.cell, cycle(ARROWS, way)) ?? 0);
      if (state.open[next]) {
        walker.cell = next;
        walker.heading = turns ? way : walker.heading;
        walker.stride = MOVE_TICKS;
        state.move = move;
        state.cups = state.cups.filter((cup) => cup !== next);
      }
    }
    return state.cups.length === 0 ? 'won' : --state.torch === 0 ? 'lost' : undefined;
  },

  draw(state, canvas) {
    drawSky(canvas, [0x2e2440, 0x241c34, 0x1a1526, 0x110e1a, 0x141c1e, 0x1f2e2e, 0x2b403c, 0x38524a]);
    drawView(state, canvas);
    canvas.rect(MAP.left, MAP.top, 132, 132, TEAL);
    canvas.rect(MAP.left + 2, MAP.top + 2, 128, 128, BLACK);
    for (const { x, y } of state.cups.map((cup) => middleOf(MAP, cup))) canvas.centre(CUP(2), x, y, YELLOW);
    const { x, y } = middleOf(MAP, state.walker.cell);
    canvas.centre(cycle(NEEDLES, state.walker.heading), x, y, WHITE);
    drawSupply(canvas, 'TORCH', state.torch, TORCH_TICKS, ORANGE);
  },

  status: ({ cups }) => `CUPS ${CUPS - cups.length}/${CUPS}`,

  solve({ open, cups, walker }, _controls, ticks) {
    if (!isReady(walker, ticks)) return {};
    const isOpen = (cell: number) => open[cell] === true;
    const move = mod(firstStep(PLAN, walker.cell, isOpen, (cell) => cups.includes(cell)) - walker.heading, 4);
    return { flick: cycle(ARROWS, move === BACK ? RIGHT : move).key };
  },
};
