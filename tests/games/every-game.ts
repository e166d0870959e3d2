import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { range } from '../../src/games/integer.js';
import { Play } from '../../src/games/play.js';
import { arcade } from '../../src/replay/arcade.js';
import { loadGame } from '../../src/replay/catalog.js';
import { digestFrame } from '../../src/replay/frame-digest.js';
// A released line never changes. A game that plays or looks different takes a new version, and a new line.
import GOLDEN from './golden.json';
import { idle, LIMIT, masher, playOut, solver } from './players.js';

const SEEDS = range(10).map(String);

function fractionsIn(value: unknown): unknown[] {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? [] : [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(fractionsIn) : [];
}

/** Declares the tests that every game of the arcade must pass. */
export function testGame(name: string) {
  const game = loadGame(name);
  const start = (seed: string, limit = LIMIT) => arcade.start(name, seed, limit);

  test('the solver wins and an idle player loses, on a few seeds', () => {
    const outcomes = (player) => SEEDS.slice(0, 2).map((seed) => playOut(start(seed), player).outcome);
    expect([outcomes(solver(6)), outcomes(idle)]).toEqual([
      ['won', 'won'],
      ['lost', 'lost'],
    ]);
  });

  test('the solver gives actions that the game takes at the slowest pace, and after any mess', () => {
    const mess = masher(name);
    expect(() => playOut(start('1'), solver(60))).not.toThrow();
    expect(() => playOut(start('2'), (now) => (now.tick < 90 ? mess : solver(3))(now))).not.toThrow();
  });

  test('its frames are those of its version', () => {
    const sha = createHash('sha256');
    const episodes = [
      [start('0'), solver(3)],
      [start('18446744073709551615'), solver(1)],
      [start('1', 3000), masher('golden')],
      [start('2', 900), idle],
    ] as const;
    for (const [session, player] of episodes) playOut(session, player, () => sha.update(`${session.digest?.()}\n`));
    expect(sha.digest('hex')).toBe(GOLDEN[`${name} ${game.version}`]);
  });

  test('the quick digest is the digest of the pixels, however many frames were skipped', () => {
    for (const [seed, player] of [['7', solver(2)] as const, ['8', masher(name)] as const]) {
      playOut(start(seed, 2400), player, (session) => {
        if (session.tick % 50 < 30) session.digest?.();
        if (session.tick % 31 !== 0 && session.outcome === 'unfinished') return;
        expect(session.digest?.(), `tick ${session.tick}`).toBe(digestFrame('flat', session.frame()));
      });
    }
  });

  test('each bit of the seed changes the first frame', () => {
    const seeds = ['0', ...range(64).map((bit) => String(1n << BigInt(bit)))];
    expect(new Set(seeds.map((seed) => start(seed).digest?.())).size).toBe(seeds.length);
  });

  test('the seed changes the game itself, and not only its ribbon', () => {
    const states = SEEDS.map((seed) => JSON.stringify(new Play(game, seed, LIMIT).state));
    expect(new Set(states).size).toBe(states.length);
  });

  test('its state holds only whole numbers, and neither drawing nor solving changes it', () => {
    for (const player of [solver(3), masher(name)]) {
      const play = new Play(game, '3', 1200);
      playOut(play, player, () => {
        if (play.tick % 97 !== 0 && play.outcome === 'unfinished') return;
        const before = structuredClone(play.state);
        expect(fractionsIn(before)).toEqual([]);
        play.frame();
        play.solve(3);
        play.solve(30);
        expect(play.state).toEqual(before);
      });
    }
  });

  test(`it ${game.pointer ? 'shows the cursor from the frame after a move' : 'shows no cursor'}`, () => {
    const [moved, still] = [start('0'), start('0')];
    moved.act('move 300 10');
    expect(moved.digest?.()).toBe(still.digest?.());
    moved.step();
    still.step();
    expect(moved.digest?.() !== still.digest?.()).toBe(game.pointer);
  });
}
