import { CELLS, DOWN, firstCoin, type GridGame, LEFT, moved, type Randrange, RIGHT, UP, WAIT } from './board.js';

const STEPS_PER_COIN = 6;

export function coinRun(randrange: Randrange): GridGame {
  let player = { x: 5, y: 5 };
  let coin = firstCoin(randrange);
  let coins = 0;
  return {
    advance(action) {
      player = moved(player, action);
      if (player.x !== coin.x || player.y !== coin.y) return;
      coins++;
      coin = { x: randrange(CELLS), y: randrange(CELLS) };
    },
    pieces: () => [
      ['coin', coin],
      ['player', player],
    ],
    measure: (horizon) => ({
      raw_score: coins,
      score: Math.min(1, coins / Math.max(1, horizon / STEPS_PER_COIN)),
      metrics: { coins, hits: 0 },
    }),
    bestAction() {
      if (coin.x !== player.x) return coin.x < player.x ? LEFT : RIGHT;
      if (coin.y !== player.y) return coin.y < player.y ? UP : DOWN;
      return WAIT;
    },
  };
}
