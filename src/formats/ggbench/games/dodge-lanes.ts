import {
  CELLS,
  firstCoin,
  type GridGame,
  LEFT,
  moved,
  type Piece,
  type Point,
  type Randrange,
  RIGHT,
  WAIT,
} from './board.js';

const PLAYER_ROW = 8;
const STEPS_PER_HIT = 10;
const LOOKAHEAD_STEPS = 4;
const CHOICES = [WAIT, LEFT, RIGHT];

export function dodgeLanes(randrange: Randrange): GridGame {
  // The game has no coin, but the benchmark draws one all the same, which moves the generator on.
  firstCoin(randrange);
  let lane = 5;
  let blocks: Point[] = [];
  let hits = 0;

  const steered = (x: number, action: number) => moved({ x, y: PLAYER_ROW }, action).x;
  const arriving = (x: number, steps: number) =>
    blocks.filter((block) => block.x === x && block.y + steps === PLAYER_ROW).length;
  const fewestHits = (x: number, steps: number): number =>
    steps > LOOKAHEAD_STEPS
      ? 0
      : arriving(x, steps) + Math.min(...CHOICES.map((action) => fewestHits(steered(x, action), steps + 1)));

  return {
    advance(action, step) {
      lane = steered(lane, action);
      hits += arriving(lane, 1);
      blocks = blocks.filter(({ y }) => y < PLAYER_ROW).map(({ x, y }) => ({ x, y: y + 1 }));
      blocks.push({ x: randrange(CELLS), y: 0 });
      if (step % 3 === 0) blocks.push({ x: randrange(CELLS), y: 0 });
    },
    pieces: () => [...blocks.map((block): Piece => ['block', block]), ['player', { x: lane, y: PLAYER_ROW }]],
    measure: (horizon) => ({
      raw_score: horizon - hits,
      score: Math.max(0, 1 - hits / Math.max(1, horizon / STEPS_PER_HIT)),
      metrics: { coins: 0, hits },
    }),
    bestAction() {
      const costs = CHOICES.map((action) => fewestHits(steered(lane, action), 1));
      return CHOICES[costs.indexOf(Math.min(...costs))] ?? WAIT;
    },
  };
}
