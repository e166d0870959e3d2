import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { capture } from '../../src/index.js';
import { LIMITS } from '../../src/model/limits.js';
import { Match } from '../../src/record/hosts/engine/match.js';
import { record } from '../../src/record/record.js';
import { freezeAs } from '../../src/rubric/freeze.js';
import { problemsOf, readJson, sheetOf } from '../support/runs.js';
import { newPath, QUICK_KEY, shortRubric } from './support.js';

describe.concurrent('what is sealed is not too large to be read', () => {
  /** A game that takes any text. */
  function typing(limitTicks) {
    const frame = () => ({ width: 1, height: 1, rgb: new Uint8Array(3) });
    const session = { tick: 0, outcome: 'unfinished', score: 0, act() {}, step: () => session.tick++, frame };
    return new Match({ frameDigest: 'rgb', start: () => session }, { limitTicks, frameDigest: 'rgb' });
  }

  test('actions are refused before a line or a log passes its limit', ({ onTestFinished }) => {
    expect(() => typing(10).act(['x'.repeat(2 * LIMITS.lineBytes)])).toThrow('One tick takes at most');
    const { logBytes } = LIMITS;
    onTestFinished(() => void Object.assign(LIMITS, { logBytes }));
    Object.assign(LIMITS, { logBytes: logBytes / 32 });
    const [match, action] = [typing(300), 'x'.repeat(30_000)];
    let logged = 0;
    function type() {
      for (;;) {
        match.act([action]);
        match.note({ nonce: '0'.repeat(32), tick: match.tick, reply: { tick: match.tick, actions: [action] } });
        match.advanceTo(match.tick + 1);
        logged += match.takeLines()['decisions.jsonl'].length;
      }
    }
    expect(type).toThrow('This episode takes at most');
    expect(logged / LIMITS.logBytes).toSatisfy((share) => share > 0.99 && share <= 1);
  });

  async function importing(text) {
    const [saves, rubric, out, notices] = [newPath('save'), newPath('rubric.json'), newPath(), []];
    mkdirSync(saves);
    writeFileSync(join(saves, 'farm.json'), text);
    const ladder = [{ name: 'won', points: 100, when: { file: 'slot', path: '$.won', equals: true } }];
    const farm = {
      evidence: 'saves',
      budgetSeconds: 9,
      files: { slot: { format: 'json', globs: ['farm.json'] } },
      ladder,
    };
    await freezeAs(
      { format: 'tickproof-rubric/1', name: 's', version: '1', aggregate: 'mean', games: { farm } },
      rubric,
    );
    const done = capture({
      rubric,
      game: 'farm',
      saves,
      out,
      key: QUICK_KEY,
      onNotice: (notice) => notices.push(notice),
    });
    return {
      out,
      notices,
      error: await done.then(
        () => null,
        (error) => error,
      ),
    };
  }

  test('a save that is past a limit is refused, and a damaged one is sealed with a notice', async () => {
    const deep = await importing(`${'['.repeat(300)}${']'.repeat(300)}`);
    expect([deep.error?.code, existsSync(join(deep.out, 'farm'))]).toEqual(['too-large', false]);
    expect(await importing('{"won": tr')).toMatchObject({
      error: null,
      notices: [expect.stringContaining('farm.json cannot be read')],
    });
  });
});

test.concurrent('a long run signs its list of episodes only now and then, and a crash in between loses nothing', async () => {
  const rubric = await shortRubric({ limitTicks: 1, seeds: { draw: 120 } });
  const [out, crashed] = [newPath(), newPath()];
  const sign = vi.fn(QUICK_KEY.sign);
  const listedIn = (run) => JSON.parse(atob(readJson(join(run, 'run.seal.json')).payload)).predicate.started.length;
  function onEpisode(_, done) {
    if (done > 110 && listedIn(out) < done && !existsSync(crashed)) cpSync(out, crashed, { recursive: true });
  }
  const options = { agent: 'builtin:idle', pace: 'ticks:1', rubric, jobs: 1 };
  await record({ ...options, out, key: { ...QUICK_KEY, sign }, onEpisode });
  const renewals = sign.mock.calls.filter(([message]) => message.includes('seal:run:')).length;
  // Two for each of the first hundred, where two for each episode would be 240.
  expect([renewals < 225, listedIn(out)]).toEqual([true, 120]);

  const codes = new Set(problemsOf(await sheetOf(crashed, { rubric })).map(({ code }) => code));
  expect(codes).toEqual(new Set(['still-open', 'not-played']));
  await record({ ...options, out: crashed, key: QUICK_KEY, resume: true });
  const sheet = await sheetOf(crashed, { rubric });
  expect([sheet.score, sheet.episodes.some(({ interruptions }) => interruptions)]).toEqual([0, false]);
});
