import { expect, test } from 'vitest';
import { formatAction, parseAction } from '../../src/games/actions.js';
import { actionsToward, applyAction, clickOf, freshControls } from '../../src/games/controls.js';
import type { Game } from '../../src/games/game.js';
import { Play } from '../../src/games/play.js';
import { randomFrom } from '../../src/games/seeding.js';
import { EvidenceError, UsageError } from '../../src/model/errors.js';
import { arcade } from '../../src/replay/arcade.js';
import { idle, LIMIT, playOut, solver } from './players.js';

/** A game that only keeps a diary of what it was asked. */
function diarist(diary: string[]): Game<null> {
  return {
    ...{ version: '1', title: 'Diary', brief: '', tags: [], pointer: false },
    start: () => null,
    update: (_, { held, pressed }) => void diary.push(`held ${[...held]} pressed ${[...pressed]}`),
    draw: () => void diary.push('draw'),
    status: () => '',
    solve: () => ({}),
  };
}

function controlsAfter(...actions: string[]) {
  const controls = freshControls();
  for (const action of actions) applyAction(controls, parseAction(action));
  return controls;
}

test('a win on the last tick stands, and a game still going then is lost', () => {
  const { tick } = playOut(arcade.start('lamps', '0', LIMIT), solver(1));
  expect(playOut(arcade.start('lamps', '0', tick), solver(1))).toMatchObject({ outcome: 'won', score: 1, tick });
  const late = playOut(arcade.start('lamps', '0', tick - 1), solver(1));
  expect(late).toMatchObject({ outcome: 'lost', score: 0, tick: tick - 1 });
  expect(playOut(arcade.start('lamps', '0', LIMIT), idle)).toMatchObject({ outcome: 'lost', tick: LIMIT });
});

test('the time limit shows in the last frame and no other', () => {
  const digestsUnder = (limit: number) => {
    const digests: unknown[] = [];
    playOut(arcade.start('stacker', '0', limit), idle, (session) => digests.push(session.digest?.()));
    return digests;
  };
  const [short, long] = [digestsUnder(100), digestsUnder(200)];
  expect(short.slice(0, 100)).toEqual(long.slice(0, 100));
  expect(short[100]).not.toBe(long[100]);
});

test('nothing changes after the end', () => {
  const session = playOut(arcade.start('pairs', '0', LIMIT), solver(1));
  const end = [session.tick, session.outcome, session.digest?.()];
  session.act('press 5 5');
  session.step();
  expect([session.tick, session.outcome, session.digest?.()]).toEqual(end);
  expect(session.solve?.(1)).toEqual([]);
});

test('a game that does not exist, a seed out of range and a bad action are refused', () => {
  expect(() => arcade.start('constructor', '0', LIMIT)).toThrow('The arcade has no game "constructor"');
  expect(() => arcade.start('maze', '18446744073709551616', LIMIT)).toThrow(UsageError);
  expect(() => arcade.start('maze', '0', LIMIT).act('tap UP')).toThrow(EvidenceError);
});

test('a session draws only when asked, and once for a tick', () => {
  const diary: string[] = [];
  const session = playOut(new Play(diarist(diary), '0', 5, randomFrom), idle);
  expect(diary).not.toContain('draw');
  session.frame();
  session.frame();
  expect(diary.filter((entry) => entry === 'draw')).toHaveLength(1);
});

test('a press is seen once, even if it ends within the tick, and a repeated down is no new press', () => {
  const diary: string[] = [];
  const script = [['down A', 'down B', 'up B'], ['down A'], ['up A', 'up C']];
  playOut(new Play(diarist(diary), '0', 3, randomFrom), ({ tick }) => script[tick] ?? []);
  expect(diary).toEqual(['held A pressed A,B', 'held A pressed ', 'held  pressed ']);
});

test('two clicks in a tick are one, at the last position', () => {
  const controls = controlsAfter('press 1 1', 'release 1 1', 'press 2 2', 'release 2 2', 'move 3 3');
  expect(clickOf(controls)).toEqual({ x: 3, y: 3 });
  expect(clickOf(controls, 'right')).toBeNull();
});

test('a change of grip is a move, then keys in their order, then the left button, then the right', () => {
  const controls = controlsAfter('down UP', 'down Z', 'press right 1 1');
  const actions = actionsToward(controls, { pointer: { x: 4, y: 5 }, hold: ['left', 'SPACE', 'Z', 'A'] });
  expect(actions.map(formatAction).join(', ')).toBe(
    'move 4 5, down A, down SPACE, up UP, press 4 5, release right 4 5',
  );
});

test('two sessions that take turns do not disturb each other', () => {
  const alone: unknown[] = [];
  playOut(arcade.start('crossing', '4', 100), idle, (session) => alone.push(session.digest?.()));
  const other = arcade.start('rally', '5', LIMIT);
  playOut(arcade.start('crossing', '4', 100), idle, (session) => {
    other.step();
    other.digest?.();
    expect(session.digest?.()).toBe(alone[session.tick]);
  });
});
