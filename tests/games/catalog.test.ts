import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CATALOG } from '../../src/games/catalog.js';
import { range } from '../../src/games/integer.js';
import { Play } from '../../src/games/play.js';
import { randomFrom } from '../../src/games/seeding.js';
import { arcade } from '../../src/replay/arcade.js';
import { digestFrame } from '../../src/replay/frame-digest.js';
import { GAMES, idle, LIMIT, masher, playOut, solver } from './players.js';

/** A released line never changes. A game that plays or looks different takes a new version, and a new line. */
const GOLDEN: Record<string, string> = {
  'anagram 1': 'ca0ad5b14b4bb53f9b0288245126d9b7d2c7bf584ef1e1a2cbceb96675011220',
  'balloons 1': 'f8d134250493e5f173b29a2d5d809c78c65fad9c15c0180cff671bf91b3c6c86',
  'bricks 1': '5df868c7ebc5204548af9a58d9f085949d87927d7ca72e5ec473368ab4ddd398',
  'crossing 1': '6f458f3250d32ac6d7fc0c27bd6a43e78aaa8a05932f9489141b01dc3e835a94',
  'echo 1': 'd5f9358f34194ce07aa209df1a0084b13ee89b96f3412df7172f35b79aa8935a',
  'lamps 1': '0126f36c168551c3de5f1cf7b9cac14a224d2c43edd3ab42dd3788817f7884e4',
  'lander 1': '09fad84ba65c427537c132cf0a4edb8916c7ccc4afd35988e18e9d17cad67e85',
  'maze 1': 'ba6dff9892e64a9ba735cd026843a91b85d065b3b5f6c8b0e7f3ec715551b42a',
  'mines 1': '3d7536be6dd9b968aae4e51d2233570f1910018d4caa320f35d44158c27641c3',
  'pairs 1': '211f33ad0e81587188b534707220a4c98b1bac6ebe776d4285d9964c207a74fe',
  'rally 1': '10a494cd2876c228467e8a3f57ba8dc0bf19a77bdb63cdf55be7b4980766249e',
  'stacker 1': '43ea92a68c2d1eff73e91fa50cb9121bcedf7ada93a86c2a87df3dbb2e406ade',
};

const SEEDS = range(10).map(String);

function fractionsIn(value: unknown): unknown[] {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? [] : [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(fractionsIn) : [];
}

describe.each(Object.entries(CATALOG))('%s', (name, game) => {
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
    const states = SEEDS.map((seed) => JSON.stringify(new Play(game, seed, LIMIT, randomFrom).state));
    expect(new Set(states).size).toBe(states.length);
  });

  test('its state holds only whole numbers, and neither drawing nor solving changes it', () => {
    for (const player of [solver(3), masher(name)]) {
      const play = new Play(game, '3', 1200, randomFrom);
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
});

test('the twelve games cover every skill', () => {
  const skills = ['aiming', 'timing', 'memory', 'navigation', 'physics', 'logic', 'words'];
  expect(GAMES).toHaveLength(12);
  expect(Object.values(arcade.games).flatMap(({ tags }) => tags)).toEqual(expect.arrayContaining(skills));
});

test('the arcade rubric lists every game as the engine has it', () => {
  const { games } = JSON.parse(readFileSync('rubrics/arcade.json', 'utf8'));
  const shared = { evidence: 'replay', engine: arcade.name, frameDigest: arcade.frameDigest, limitTicks: LIMIT };
  const rules = Object.entries(arcade.games).map(([name, { title, tags, version }]) => [
    name,
    { ...shared, title, tags, version },
  ]);
  expect(games).toEqual(Object.fromEntries(rules));
});
