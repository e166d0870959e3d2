import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { describe, expect, test } from 'vitest';
import { engine } from '../../examples/recorder/engine.js';
import { LIMITS } from '../../src/model/limits.js';
import { Match } from '../../src/record/hosts/engine/match.js';
import { record } from '../../src/record/record.js';
import { openRecorder } from '../../src/record/recorder.js';
import { verify } from '../../src/verify/verify.js';
import { ROOT, start, verifyJson } from '../support/cli.js';
import { QUICK_KEY as KEY, newPath } from './support.js';

const example = (name) => join(ROOT, 'examples/recorder', name);
const rubric = example('rubric.json');
const serve = quote([process.execPath, example('serve.js')]);
const options = () => ({ engine, rubric, key: KEY, pace: 'ticks:1', out: newPath() });
const sheetOf = async (out) => (await verify(out, { rubric, engines: { corridor: serve }, jobs: 1 })).sheet;
const walk = (game) => {
  while (!game.over) game.turn(['right']);
};

/** The engine, with each session changed. */
const altered = (change) => ({ ...engine, start: (...args) => change(engine.start(...args)) });

test('the example records its own engine, and verify replays it', async () => {
  const out = newPath();
  expect((await start(process.execPath, [example('record.js'), out]).done).code).toBe(0);
  const { code, sheet } = await verifyJson([out, '--rubric', rubric, '--engine', `corridor=${serve}`]);
  expect([code, sheet]).toMatchObject([
    0,
    { agent: 'walker', score: 2, origins: ['live'], latency: { decisions: 13 } },
  ]);
});

test('an agent function that throws scores 0, and the run goes on', async () => {
  const agent = ({ tick }) => (tick === 6 ? Promise.reject(new Error('lost my way')) : ['right']);
  const sheet = await sheetOf((await record({ ...options(), agent })).out);
  expect(sheet.episodes.map(({ score }) => score)).toEqual([1, 0]);
  expect(sheet.episodes[1].ended).toEqual({ how: 'agent-crashed', cause: 'It threw an error: lost my way' });
});

test('a match takes no more actions than verify reads', () => {
  const lenient = altered((session) => Object.assign(session, { step: () => session.tick++ }));
  const fixture = { game: 'walk', seed: '1', limitTicks: LIMITS.ticks, frameDigest: 'rgb' };
  const match = new Match(lenient, fixture);
  const most = Array(LIMITS.actionsPerTick).fill('left');
  while (match.tick < LIMITS.inputs / most.length) {
    match.act(most);
    match.advanceTo(match.tick + 1);
    match.takeLines();
  }
  expect(() => match.act(['left'])).toThrow(/at most 4000000 actions/);
});

test.each([
  ['has no solver', { agent: 'builtin:solver' }, /no solver/],
  ['is of another version', { engine: { ...engine, games: { walk: { version: '2' } } } }, /version 1 of walk/],
  ['is not given', { engine: undefined }, /corridor engine/],
  ['never counts its ticks', { engine: altered((session) => ({ ...session, step() {} })) }, /add 1/],
  [
    'never ends',
    { engine: altered((session) => Object.assign(session, { step: () => session.tick++ })) },
    /time limit/,
  ],
])('an engine that %s is a clear error', async (_, change, message) => {
  await expect(record({ ...options(), agent: () => [], ...change })).rejects.toThrow(message);
});

describe("a benchmark's own loop", () => {
  test('leaves a run that verifies, with no decisions and no times', async () => {
    const run = { ...options(), pace: 'clock:60' };
    const recorder = await openRecorder(run);
    for (const cell of recorder.cells) await recorder.play(cell, walk);
    await expect(recorder.play(recorder.cells[0], walk)).rejects.toThrow(/played already/);
    expect(await sheetOf(run.out)).toMatchObject({ score: 2, origins: ['imported'], latency: null, wallSeconds: null });
    expect(existsSync(join(run.out, 'walk-3/decisions.jsonl'))).toBe(false);
  });

  test('scores 0 if it stops early or gives a bad action', async () => {
    const run = options();
    const recorder = await openRecorder(run);
    await recorder.play(recorder.cells[0], (game) => game.turn(['right']));
    await recorder.play(recorder.cells[1], (game) => game.turn(['right', 'up']));
    const { score, episodes } = await sheetOf(run.out);
    expect([score, ...episodes.map(({ ended }) => ended.how)]).toEqual([0, 'agent-exited', 'protocol-error']);
  });

  test('goes on where a failure of its engine left it', async () => {
    const run = { ...options(), pace: 'ticks:2', seeds: [8] };
    const failing = altered((session) => {
      const { step } = session;
      return Object.assign(session, { step: () => (session.tick === 5 ? JSON.parse('') : step.call(session)) });
    });
    const first = await openRecorder({ ...run, engine: failing });
    await expect(first.play(first.cells[0], walk)).rejects.toThrow(SyntaxError);
    const second = await openRecorder({ ...run, resume: true });
    await second.play(second.cells[0], walk);
    expect((await sheetOf(run.out)).episodes[1]).toMatchObject({ score: 1, interruptions: [{ tick: 4 }] });
    expect(readFileSync(join(run.out, 'walk-8/inputs.txt'), 'utf8')).toMatch(/^0 right\n2 right\n4 right\n6 /);
  });
});
