import type { Frame, GameInfo, LiveEngine, Session } from '../../../model/engine.js';
import { EvidenceError, UnscoredError } from '../../../model/errors.js';
import { ACTIONS, type GridGame, paintBoard, type Randrange, WAIT } from './board.js';
import { coinRun } from './coin-run.js';
import { dodgeLanes } from './dodge-lanes.js';
import { pythonRandrange } from './python-random.js';

const MAX_SEED = 2 ** 31 - 1;

const GAMES: Record<string, GameInfo & { create(randrange: Randrange): GridGame }> = {
  'coin-run': {
    version: '1',
    title: 'Coin run',
    brief: 'You are the cyan square. Move onto the yellow coin, one cell a step, and collect as many as you can.',
    tags: ['2d'],
    actions: ACTIONS,
    create: coinRun,
  },
  'dodge-lanes': {
    version: '1',
    title: 'Dodge lanes',
    brief:
      'You are the cyan square. Move left or right to dodge the red blocks, which fall one row a step. Up and down do nothing.',
    tags: ['2d'],
    actions: ACTIONS,
    create: dodgeLanes,
  },
};

function sessionOf(game: GridGame, horizon: number): Session {
  let tick = 0;
  let next = WAIT;
  let frame: Frame | undefined;
  return {
    get tick() {
      return tick;
    },
    get outcome() {
      return tick < horizon ? 'unfinished' : 'finished';
    },
    // Otherwise an agent could leave dodge-lanes, with a full score, before the first block lands.
    get score() {
      return tick < horizon ? 0 : game.measure(horizon).score;
    },
    act(action) {
      if (!/^[0-4]$/.test(action)) {
        throw new EvidenceError('bad-input', `"${action}" is not an action of this game. Use 0 to 4.`, { tick });
      }
      next = Number(action);
    },
    step() {
      if (tick < horizon) game.advance(next, tick++);
      next = WAIT;
    },
    frame() {
      frame = paintBoard(game.pieces(), frame);
      return frame;
    },
    solve: () => [String(game.bestAction())],
    details: () => ({ actions: ACTIONS, metadata: {}, result: { ...game.measure(horizon), steps: tick } }),
  };
}

/** GeneralGameBench's two 2D games. A step takes the last action given since the step before, or else waits. */
export const ggbenchGames: LiveEngine = {
  name: 'ggbench',
  frameDigest: 'rgb',
  games: GAMES,
  start(game, seed, limitTicks) {
    const entry = Object.hasOwn(GAMES, game) ? GAMES[game] : undefined;
    if (!entry) throw new UnscoredError('engine-missing', `Only coin-run and dodge-lanes are built in, not "${game}".`);
    if (!/^\d+$/.test(seed) || Number(seed) > MAX_SEED) {
      throw new EvidenceError('bad-input', `${game} has no seed ${seed}. Its seeds run from 0 to ${MAX_SEED}.`);
    }
    return sessionOf(entry.create(pythonRandrange(Number(seed))), limitTicks);
  },
};
