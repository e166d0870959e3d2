import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { ggbenchGames } from '../../src/formats/ggbench/games/index.js';
import { pythonRandrange } from '../../src/formats/ggbench/games/python-random.js';

test.each([0, 1000, 2 ** 31 - 1])("seed %i draws what Python's random module draws", (seed) => {
  const script = `import random; r = random.Random(${seed}); print([r.randrange(8 + i % 2 * 2) for i in range(2000)])`;
  const randrange = pythonRandrange(seed);
  const drawn = Array.from({ length: 2000 }, (_, index) => randrange(8 + (index % 2) * 2));
  expect(drawn).toEqual(JSON.parse(execFileSync('python3', ['-c', script], { encoding: 'utf8' })));
});

function scoreOf(game: string, solves: boolean): number {
  const session = ggbenchGames.start(game, '1000', 80);
  while (session.outcome === 'unfinished') {
    for (const action of (solves && session.solve?.(1)) || []) session.act(action);
    session.step();
  }
  return session.score;
}

test.each(['coin-run', 'dodge-lanes'])('the solver of %s does well, and waiting does not', (game) => {
  expect(scoreOf(game, true)).toBeGreaterThan(0.7);
  expect(scoreOf(game, false)).toBe(0);
});

test('leaving dodge-lanes before the first block lands scores nothing', () => {
  const session = ggbenchGames.start('dodge-lanes', '1', 80);
  session.step();
  expect(session).toMatchObject({ outcome: 'unfinished', score: 0 });
});

test('a step makes one move, however many actions came before it', () => {
  const [hasty, plain] = [['1', '1', '2'], ['2']].map((actions) => {
    const session = ggbenchGames.start('coin-run', '1', 80);
    for (const action of actions) session.act(action);
    session.step();
    return Buffer.from(session.frame().rgb).toString('hex');
  });
  expect(hasty).toBe(plain);
});

test('an action or a seed that the game does not have is refused', () => {
  for (const action of ['5', '01', 'left', '']) {
    expect(() => ggbenchGames.start('coin-run', '1', 80).act(action)).toThrow('is not an action');
  }
  expect(() => ggbenchGames.start('coin-run', String(2 ** 31), 80)).toThrow('has no seed');
});
