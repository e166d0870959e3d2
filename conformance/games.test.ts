import { describe, expect, test } from 'vitest';
import { range } from '../src/games/integer.js';
import { parsePace } from '../src/model/pace.js';
import { simulate } from '../src/record/hosts/engine/built-in.js';
import { arcade } from '../src/replay/arcade.js';
import { loadRubric } from '../src/rubric/find.js';
import {
  FIRST_GAMES,
  GAMES,
  idle,
  LATER_GAMES,
  LIMIT,
  lateSolver,
  masher,
  playOut,
  solver,
} from '../tests/games/players.js';

const SEEDS = range(100).map(String);
const TOO_QUICK_FOR_A_SECOND = ['crossing', 'rally', 'stacker'];
const { games: RULES } = loadRubric('arcade-70').rubric;

const start = (name: string, seed: string) => arcade.start(name, seed, LIMIT);
const wins = (name: string, seed: string, player) => playOut(start(name, seed), player).outcome === 'won';

/** Drawing is nearly all the cost of recording, and changes no game. */
const undrawn = {
  ...arcade,
  start: (...game) => Object.assign(arcade.start(...game), { digest: () => '0'.repeat(64) }),
};

function builtIn(agent: string, game: string, seed: string, pace: string) {
  const spec = { host: 'engine', engine: 'arcade', game, seed, version: '1', limitTicks: LIMIT, frameDigest: 'flat' };
  return simulate({ spec, agent, pace: parsePace(pace), runId: 'sweep' }, undrawn);
}

async function seedsWon(agent: string, game: string, pace: string) {
  const won = [];
  for (const seed of SEEDS) if ((await builtIn(agent, game, seed, pace)).claim.outcome === 'won') won.push(seed);
  return won;
}

describe.each(GAMES)('%s', (name) => {
  test.each(['ticks:3', 'clock:60'])('builtin:solver wins on 100 seeds at %s', async (pace) => {
    expect(await seedsWon('solver', name, pace)).toEqual(SEEDS);
  });

  test('builtin:solver plays the same inputs on every clock, since it counts its turns in ticks', async () => {
    const [slow, ...others] = await Promise.all(
      [6, 20, 60].map((rate) => builtIn('solver', name, '0', `clock:${rate}`)),
    );
    expect(others).toEqual([slow, slow]);
  });

  test('an idle player wins on none of 100 seeds, and loses early on all or none, as the tags say', () => {
    const ends = SEEDS.map((seed) => playOut(start(name, seed), idle));
    expect(new Set(ends.map(({ outcome }) => outcome))).toEqual(new Set(['lost']));
    expect(ends.filter(({ tick }) => tick < LIMIT)).toHaveLength(RULES[name].tags.includes('hostile') ? 100 : 0);
  });
});

describe.each(FIRST_GAMES)('%s', (name) => {
  test.each([1, 2])('the solver wins on 100 seeds, acting every %i ticks', (ticks) => {
    expect(SEEDS.filter((seed) => !wins(name, seed, solver(ticks)))).toEqual([]);
  });

  test.each([12, 13, 20, 30, ...(TOO_QUICK_FOR_A_SECOND.includes(name) ? [] : [60])])(
    'the solver wins on 3 seeds, acting every %i ticks',
    (ticks) => {
      expect(SEEDS.slice(0, 3).filter((seed) => !wins(name, seed, solver(ticks)))).toEqual([]);
    },
  );

  test('random input wins on at most one of 30 seeds', () => {
    expect(SEEDS.slice(0, 30).filter((seed) => wins(name, seed, masher(seed))).length).toBeLessThanOrEqual(1);
  });
});

describe.each(LATER_GAMES)('%s', (name) => {
  test('the solver wins at least 90 of 100 seeds when its actions land 200 ms late', () => {
    expect(SEEDS.filter((seed) => wins(name, seed, lateSolver())).length).toBeGreaterThanOrEqual(90);
  });

  test('builtin:random wins at most 2 of 100 seeds', async () => {
    expect((await seedsWon('random', name, 'clock:60')).length).toBeLessThanOrEqual(2);
  });

  test("another seed's winning log wins at most 2 of 100 seeds", () => {
    const borrowed = SEEDS.filter((seed, index) => {
      const log = [];
      const solve = solver(6);
      const logging = (session) => {
        log.push(solve(session));
        return log.at(-1);
      };
      expect(wins(name, SEEDS.at(index - 1), logging)).toBe(true);
      return wins(name, seed, ({ tick }) => log[tick] ?? []);
    });
    expect(borrowed.length).toBeLessThanOrEqual(2);
  });
});
