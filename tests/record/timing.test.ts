import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatDecision, parseDecisions } from '../../src/formats/native/decision-log.js';
import { EvidenceError } from '../../src/model/errors.js';
import { copyOf, editJson, problemsOf, reseal } from '../support/runs.js';
import { editLines, jsonLines, played, QUICK_KEY, sheetOf, shortRubric } from './support.js';

const rubric = await shortRubric({ limitTicks: 120, seeds: ['0', '1'] });
const thinker =
  (ms) =>
  async ({ tick }) => {
    await sleep(ms);
    return tick % 24 === 12 ? [] : [`move ${tick} 9`];
  };
const [turns, clock, slowClock, simulated, idle] = await Promise.all([
  played({ agent: thinker(5), pace: 'ticks:12', rubric, idleTimeout: 100, totalTimeout: 1000 }),
  played({ agent: thinker(40), pace: 'clock:60', rubric, jobs: 2 }),
  played({ agent: thinker(5), pace: 'clock:6', rubric: await shortRubric({ limitTicks: 12 }) }),
  played({ agent: 'builtin:random', pace: 'ticks:12', rubric, jobs: 1 }),
  played({ agent: () => sleep(50, []), pace: 'clock:60', rubric, jobs: 2 }),
]);

const log = (run, id = 'lamps-0') => join(run, id, 'decisions.jsonl');
const decisions = (change) => (run) => editLines(log(run), (lines) => void change(lines));
const manifest = (change) => (run) => editJson(join(run, 'run.json'), change);
const claim = (fields) => (run) =>
  editJson(join(run, 'lamps-0/episode.json'), (record) => Object.assign(record, fields));
const relabel = (pace) => manifest((run) => Object.assign(run, { pace }));
const dropLog = (run) => rmSync(log(run));
const zeroTimes = decisions((lines) => lines.map((line) => Object.assign(line, { responseUs: 0 })));
const shrinkTimes = decisions((lines) => lines.map((line) => Object.assign(line, { responseUs: 9 })));

function forge({ out }, edits) {
  const run = copyOf(out);
  for (const edit of edits) edit(run);
  return sheetOf(reseal(run, { key: QUICK_KEY }), rubric);
}

test('the sheet pools the response times of all decisions', () => {
  const times = ['lamps-0', 'lamps-1']
    .flatMap((id) => jsonLines(log(turns.out, id)))
    .map(({ responseUs }) => responseUs / 1000);
  expect(turns.sheet.latency).toMatchObject({ decisions: 20, max: Math.max(...times) });
  for (const { sheet } of [turns, clock, slowClock, simulated]) expect(problemsOf(sheet)).toEqual([]);
});

describe('a forgery that is sealed again is rejected', () => {
  test.each([
    ['tick mode relabelled as a clock', turns, [relabel('clock:60')], 'timing-impossible'],
    ['the same with no decisions', turns, [relabel('clock:6'), dropLog], 'timing-impossible'],
    ['clock:6 relabelled as clock:60', slowClock, [relabel('clock:60')], 'timing-impossible'],
    ['the same with no decisions', slowClock, [relabel('clock:60'), dropLog], 'timing-impossible'],
    ['ticks:12 relabelled as ticks:6', turns, [relabel('ticks:6')], 'pace-violated'],
    ['simulated ticks:12 relabelled as ticks:3', simulated, [relabel('ticks:3')], 'pace-violated'],
    ['zeroed times in tick mode', turns, [zeroTimes], 'timing-impossible'],
    ['zeroed times on a clock', clock, [zeroTimes], 'timing-impossible'],
    ['shrunk times in tick mode', turns, [shrinkTimes], 'timing-impossible'],
    ['shrunk times on a clock', clock, [shrinkTimes], 'timing-impossible'],
    ['a dropped decision that had no action', turns, [decisions((lines) => lines.splice(1, 1))], 'pace-violated'],
    ['a dropped decision that had one', turns, [decisions((lines) => lines.shift())], 'decisions-differ'],
    ['an edited reply', turns, [decisions((lines) => lines[0].reply.actions.fill('move 5 5'))], 'decisions-differ'],
    [
      'a repeated nonce',
      turns,
      [decisions((lines) => Object.assign(lines[1], { nonce: lines[0].nonce }))],
      'nonce-reused',
    ],
    [
      "another episode's nonce",
      turns,
      [decisions((lines) => Object.assign(lines[1], { nonce: jsonLines(log(turns.out, 'lamps-1'))[0].nonce }))],
      'nonce-reused',
    ],
    ['a nonce of the wrong form', turns, [decisions((lines) => Object.assign(lines[1], { nonce: '1' }))], 'malformed'],
    ['another wall time', clock, [claim({ wallSeconds: 0.5 })], 'timing-impossible'],
    [
      'a shorter idle timeout',
      turns,
      [manifest((run) => Object.assign(run.timeouts, { idleSeconds: 0.001 }))],
      'timing-impossible',
    ],
    [
      'a shorter total timeout',
      turns,
      [manifest((run) => Object.assign(run.timeouts, { totalSeconds: 0.01 }))],
      'timing-impossible',
    ],
    [
      'a built-in agent relabelled as live',
      simulated,
      [claim({ origin: 'live', wallSeconds: 2 })],
      'timing-impossible',
    ],
    ['a built-in agent relabelled as a person', simulated, [claim({ origin: 'human' })], 'timing-impossible'],
    ['a slow episode relabelled as imported', turns, [claim({ origin: 'imported' })], 'timing-impossible'],
    [
      'a hidden fault',
      turns,
      [decisions((lines) => Object.assign(lines[1], { reply: null, fault: { how: 'idle-timeout' } }))],
      'inconsistent',
    ],
  ])('%s', async (_, run, edits, code) => {
    const { episodes } = await forge(run, edits);
    expect(episodes[0]).toMatchObject({ verdict: 'rejected', problems: [{ code }] });
  });
});

test('an episode that shares a nonce is rejected, though the other fails a later check', async () => {
  const [{ nonce }] = jsonLines(log(turns.out, 'lamps-1'));
  const edit = decisions((lines) => Object.assign(lines[0], { nonce, reply: { tick: 0, actions: [] } }));
  const { episodes } = await forge(turns, [edit]);
  expect(episodes.map(({ problems }) => problems.map(({ code }) => code))).toEqual([
    ['decisions-differ', 'nonce-reused'],
    ['nonce-reused'],
  ]);
});

test("a run that drops one episode's decisions has no response times at all", async () => {
  expect(await forge(turns, [dropLog])).toMatchObject({ score: 0, latency: null });
});

test('so has one that empties them, on a clock', async () => {
  const emptied = [(run) => editLines(log(run), () => [])];
  // The last decision may have outlasted the game.
  if (idle.episode.wallSeconds !== 2) emptied.push(claim({ wallSeconds: 2 }));
  expect(await forge(idle, emptied)).toMatchObject({ score: 0, latency: null });
});

test('a game on a clock that ends in the same stall as the idle timeout verifies', async () => {
  const agent = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300) && [];
  const brief = await shortRubric({ limitTicks: 12 });
  const { episode } = await played({ agent, pace: 'clock:60', rubric: brief, idleTimeout: 0.1 });
  expect(episode).toMatchObject({ verdict: 'verified', ended: { how: 'game-over' } });
});

test('a referee that stalls, in a turn or between turns, leaves a run that verifies', async () => {
  const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 130);
  const terms = { agent: thinker(3), rubric: await shortRubric({ limitTicks: 48, seeds: ['0', '1'] }), jobs: 2 };
  const timer = setInterval(stall, 190);
  const runs = await Promise.all(['clock:60', 'ticks:6'].map((pace) => played({ ...terms, pace }))).finally(() =>
    clearInterval(timer),
  );
  for (const { sheet } of runs) expect([sheet.score, problemsOf(sheet)]).toEqual([0, []]);
});

test('a damaged log of decisions is read faithfully or refused', () => {
  const bytes = readFileSync(log(turns.out));
  expect(parseDecisions(bytes, 'd').map(formatDecision).join('')).toBe(bytes.toString());
  const property = fc.property(fc.nat(bytes.length), fc.nat(20), fc.uint8Array({ maxLength: 4 }), (at, cut, put) => {
    const damaged = Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + cut)]);
    try {
      return parseDecisions(damaged, 'd').length === damaged.filter((byte) => byte === 10).length;
    } catch (error) {
      return error instanceof EvidenceError;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
