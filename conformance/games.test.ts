import { describe, expect, test } from 'vitest';
import { range } from '../src/games/integer.js';
import { arcade } from '../src/replay/arcade.js';
import { GAMES, idle, LIMIT, masher, playOut, solver } from '../tests/games/players.js';

const SEEDS = range(100).map(String);
const TOO_QUICK_FOR_A_SECOND = ['crossing', 'rally', 'stacker'];

describe.each(GAMES)('%s', (name) => {
  const start = (seed: string) => arcade.start(name, seed, LIMIT);

  test.each([1, 2, 3, 6])('the solver wins on 100 seeds, acting every %i ticks', (ticks) => {
    expect(SEEDS.filter((seed) => playOut(start(seed), solver(ticks)).outcome !== 'won')).toEqual([]);
  });

  test.each([12, 13, 20, 30, ...(TOO_QUICK_FOR_A_SECOND.includes(name) ? [] : [60])])(
    'the solver wins on 3 seeds, acting every %i ticks',
    (ticks) => {
      expect(SEEDS.slice(0, 3).filter((seed) => playOut(start(seed), solver(ticks)).outcome !== 'won')).toEqual([]);
    },
  );

  test('an idle player wins on none of 100 seeds', () => {
    expect(SEEDS.filter((seed) => playOut(start(seed), idle).outcome !== 'lost')).toEqual([]);
  });

  test('random input wins on at most one of 30 seeds', () => {
    const wins = SEEDS.slice(0, 30).filter((seed) => playOut(start(seed), masher(seed)).outcome === 'won');
    expect(wins.length).toBeLessThanOrEqual(1);
  });
});
