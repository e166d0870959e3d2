import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test } from 'vitest';
import { openEngines } from '../../src/formats/engines.js';
import { EvidenceError, ProblemError, UnscoredError } from '../../src/model/errors.js';
import { confirmedReplay } from '../../src/replay/confirm.js';
import { digestFrame } from '../../src/replay/frame-digest.js';
import { requestReplay } from '../../src/replay/protocol.js';
import { tempDir, until } from '../support/cli.js';
import { COUNTER, isRunning, problemOf } from './support.js';

const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((each) => each.close())));

function engineOf(command = COUNTER, timeoutSeconds = 60) {
  const engines = openEngines({ python: 'python3', commands: { arcade: command }, timeoutSeconds });
  opened.push(engines);
  return engines.get('arcade');
}

const ask = (game, more = {}) => ({ game, seed: '0', limitTicks: 100, options: {}, inputs: [], ticks: 5, ...more });
const picture = (tick) => ({ width: 2, height: 2, rgb: Buffer.alloc(12, tick) });
const HELLO = '{"type":"hello","protocol":"tickproof-engine/1"}';
const saying = (...lines) => `printf '%s\\n' ${lines.map((line) => `'${line}'`).join(' ')}; cat >/dev/null`;
const result = (more = {}) =>
  JSON.stringify({ type: 'result', version: '1', outcome: 'won', score: 1, ticks: 5, ...more });

test('a command overrides the built-in engine, and its process is reused until a fresh one is asked for', async () => {
  const engine = await engineOf();
  const [first, second] = await Promise.all([engine.replay(ask('plain'), {}), engine.replay(ask('plain'), {})]);
  expect(first).toEqual({ version: '1', outcome: 'won', score: 1, ticks: 5, details: { pid: expect.any(Number) } });
  expect(second.details).toEqual(first.details);
  const fresh = await engine.replay(ask('plain'), { fresh: true });
  expect([first, fresh].map(({ details }) => isRunning(details.pid))).toEqual([false, true]);
  await engine.close();
  expect(isRunning(fresh.details.pid)).toBe(false);
});

test.each(['rgb', 'flat'])('%s digests and a range of frames come from one replay', async (kind) => {
  const seen = [];
  const each = (tick, frame) => void seen.push([tick, frame]);
  const frames = { from: 1, to: 99, every: 2, each };
  const { digests } = await (await engineOf()).replay(ask('plain'), { digests: kind, frames });
  expect(digests).toEqual([0, 1, 2, 3, 4, 5].map((tick) => digestFrame(kind, picture(tick))));
  expect(seen).toEqual([1, 3, 5].map((tick) => [tick, picture(tick)]));
});

test('a slow reader of frames holds the engine back, and its wait is not counted as silence', async () => {
  const progress = join(tempDir(), 'progress');
  const drawn = [];
  async function each(tick) {
    if (tick !== 1) return;
    await new Promise((resolve) => setTimeout(resolve, 3300));
    drawn.push(statSync(progress).size);
  }
  const request = ask('plain', { ticks: 20, options: { side: 800, progress } });
  await (await engineOf(COUNTER, 3)).replay(request, { frames: { from: 0, to: 20, each } });
  expect(drawn).toEqual([2]);
});

test('a reader that gives up leaves the engine able to replay again', async () => {
  const engine = await engineOf();
  const frames = { from: 0, to: 5, each: () => Promise.reject(new Error('enough')) };
  await expect(engine.replay(ask('plain'), { frames })).rejects.toThrow('enough');
  expect((await engine.replay(ask('plain'), {})).outcome).toBe('won');
});

test('what a game prints or reads stays off the protocol', async () => {
  const log = join(tempDir(), 'log');
  expect((await (await engineOf(`echo banner; ${COUNTER} 2>${log}`)).replay(ask('chatty'), {})).outcome).toBe('won');
  expect(readFileSync(log, 'utf8')).toBe('printed by Python\nprinted by native code\n');
});

test('a crash is unscored, names no path, and the next episode gets a new process', async () => {
  const log = join(tempDir(), 'log');
  const engine = await engineOf(`${COUNTER} 2>>${log}`);
  for (const [game, cause] of [
    ['crash', 'exit code 9'],
    ['raise', 'OSError'],
  ]) {
    const before = await engine.replay(ask('plain'), {});
    const problem = await problemOf(engine.replay(ask(game), {}));
    expect(problem).toEqual({ code: 'engine-failed', message: expect.stringContaining(cause) });
    expect(problem.message).not.toContain('/');
    expect((await engine.replay(ask('plain'), {})).details).not.toEqual(before.details);
  }
  expect(readFileSync(log, 'utf8')).toContain('counter.py ?[2J');
});

test('an engine that hangs is killed with what it started', async () => {
  const pids = join(tempDir(), 'pids');
  const problem = await problemOf((await engineOf(COUNTER, 3)).replay(ask('hang', { options: { pids } }), {}));
  expect(problem).toEqual({ code: 'engine-failed', message: expect.stringContaining('--engine-timeout') });
  await until(() => existsSync(pids) && !readFileSync(pids, 'utf8').trim().split('\n').some(isRunning));
});

test('an engine that prints dots while it hangs is stopped too', async () => {
  const engine = await engineOf(`echo '${HELLO}'; while printf .; do sleep 0.1; done`, 1);
  expect((await problemOf(engine.replay(ask('plain'), {}))).message).toContain('--engine-timeout');
});

test('an episode that meets the end of a used process gets a new one', async () => {
  const engine = await engineOf(`echo '${HELLO}'; read _; echo '${result()}'; read _; exit 1`);
  for (const _ of [1, 2, 3]) expect((await engine.replay(ask('plain'), {})).outcome).toBe('won');
});

test('a refused input is the fault of the evidence, and a missing module or program is not', async () => {
  const engine = await engineOf();
  const refused = engine.replay(ask('plain', { inputs: [{ tick: 3, action: 'jump' }] }), {});
  await expect(refused).rejects.toBeInstanceOf(EvidenceError);
  expect(await problemOf(refused)).toEqual({ code: 'bad-input', message: 'It takes only add.', tick: 3 });
  expect(await problemOf(engine.replay(ask('absent'), {}))).toEqual({
    code: 'engine-missing',
    message: 'Python has no no_such_game_module module. Install it.',
  });
  const absent = await engineOf('no-such-engine-program 2>/dev/null');
  expect((await problemOf(absent.replay(ask('plain'), {}))).code).toBe('engine-missing');
});

test('an engine that disagrees with itself in a fresh process cannot reject an episode', async () => {
  const engine = await engineOf();
  const mustWin = ({ outcome }) => {
    if (outcome !== 'won') throw new EvidenceError('outcome-differs', 'It lost.');
  };
  await confirmedReplay(engine, ask('fickle'), {}, mustWin);
  expect((await problemOf(confirmedReplay(engine, ask('fickle'), {}, mustWin))).code).toBe('engine-unstable');
});

test('an input that an engine of another version refuses is no rejection', async () => {
  const [engine, request] = [await engineOf(), ask('plain', { inputs: [{ tick: 3, action: 'jump' }] })];
  const playedOn = (played) =>
    confirmedReplay(engine, request, {}, ({ version }) => {
      if (version !== played) throw new UnscoredError('engine-version', 'It is of another version.');
      throw new EvidenceError('outcome-differs', 'It ended early.');
    });
  expect((await problemOf(playedOn('2'))).code).toBe('engine-version');
  expect(await problemOf(playedOn('1'))).toMatchObject({ code: 'bad-input', tick: 3 });
});

test.each([
  [
    'another protocol',
    saying('{"type":"hello","protocol":"tickproof-engine/2"}'),
    'engine-version',
    'another protocol',
  ],
  ['no hello', saying(result()), 'engine-failed', 'hello'],
  ['endless chatter', 'yes', 'engine-failed', 'hello'],
  ['an endless line', 'cat /dev/zero', 'engine-failed', '256 MiB'],
  ['a line that is not JSON', saying(HELLO, 'won'), 'engine-failed', 'not valid JSON'],
  ['a score above 1', saying(HELLO, result({ score: 2 })), 'engine-failed', 'score must be <= 1'],
  ['too many ticks', saying(HELLO, result({ ticks: 6 })), 'engine-failed', 'more ticks'],
  ['a frame out of turn', saying(HELLO, '{"type":"frame","tick":1,"width":1,"height":1}'), 'engine-failed', 'frame 1'],
  ['a vast frame', saying(HELLO, '{"type":"frame","tick":0,"width":99999,"height":99999}'), 'engine-failed', 'pixels'],
])('%s leaves the episode unscored', async (_, command, code, cause) => {
  const problem = await problemOf((await engineOf(command)).replay(ask('plain'), { digests: 'rgb' }));
  expect(problem).toEqual({ code, message: expect.stringContaining(cause) });
});

test('any reply gives a result or a problem', async () => {
  const field = fc.constantFrom('type', 'version', 'outcome', 'score', 'ticks', 'digests', 'details');
  const edited = fc.tuple(field, fc.jsonValue()).map(([name, value]) => result({ [name]: value }));
  const property = fc.asyncProperty(fc.oneof(fc.string(), fc.json(), edited), async (line) => {
    const speaker = { name: 'any', digests: [], child: { send() {}, line: async () => line } };
    const answer = await requestReplay(speaker, ask('plain'), {}).catch((error) => error);
    expect(answer instanceof ProblemError || answer.ticks <= 5).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
