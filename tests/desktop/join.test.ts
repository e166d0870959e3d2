import { once } from 'node:events';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { beforeAll, describe, expect, test } from 'vitest';
import { writeReview } from '../../src/audit/review.js';
import { capture } from '../../src/record/capture/capture.js';
import { joinRuns } from '../../src/record/join.js';
import { record } from '../../src/record/record.js';
import { joinSheets } from '../../src/report/leaderboard.js';
import { deferred } from '../../src/system/within.js';
import { verify } from '../../src/verify/verify.js';
import { HERE, QUICK_KEY as KEY, keyFile, newPath, sheetOf, shortRubric } from '../record/support.js';
import { tempDir, tickproof } from '../support/cli.js';
import { copyOf, OTHER_KEY } from '../support/runs.js';
import { BY_SAVE, rubricOf, standIn } from './support.js';

const joined = async (runs) => (await joinRuns({ runs, key: KEY, out: newPath() })).out;

describe('trials from several desktops', async () => {
  const rubric = await rubricOf({ dots: standIn({ trials: 2 }) });
  const answer = JSON.stringify({ model: 'mock', usage: { prompt_tokens: 100, completion_tokens: 5 } });
  const model = createServer((_, response) => response.setHeader('content-type', 'application/json').end(answer));
  await once(model.listen(0, '127.0.0.1').unref(), 'listening');
  const meter = `openai=http://127.0.0.1:${model.address().port}/v1`;
  const ask = `fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', headers: { authorization: process.env.OPENAI_API_KEY }, body: '{"model":"mock"}' })`;
  const winner = `${quote([process.execPath, '-e', ask])}; xdotool key space space`;
  const desktop = async (trial, more) =>
    (await record({ ...HERE, rubric, trials: [trial], name: 'tapper', via: 'x11', key: KEY, out: newPath(), ...more }))
      .out;
  let [first, second, better] = ['', '', ''];
  beforeAll(async () => {
    // The first need only have begun first.
    const { promise: begun, resolve } = deferred();
    const onTrial = () => resolve();
    const later = (trial) => begun.then(() => desktop(trial, { agent: winner, meter }));
    [first, second, better] = await Promise.all([desktop(1, { agent: 'xdotool key a', onTrial }), later(2), later(1)]);
  });

  test('join into one run with an interval, and the first try of each counts', async () => {
    expect((await sheetOf(first, rubric)).notes.join()).toContain('tickproof join');
    const out = newPath();
    const { stdout, stderr } = await tickproof(['join', better, second, first, '--key', keyFile(), '--out', out]);
    expect(stdout + stderr).toMatch(/Joined 2 trials.*1 repeat/s);
    const sheet = await sheetOf(out, rubric);
    expect(sheet).toMatchObject({ score: 50, interval: [0, 100], cost: { requests: 2 } });
    expect(sheet.episodes).toMatchObject([
      { id: 'dots-1', score: 0, attempts: [{ number: 1, reason: expect.stringContaining('began first') }] },
      { id: 'dots-2', score: 1 },
    ]);
    expect(sheet.notes.join()).toMatch(
      /joined from 3 runs.*best of several.*2 different agent commands.*only 2 of the 3/,
    );
    expect(sheet.cost.metered).toBeUndefined();
  });

  test('stay metered, and are paid for once though a part is joined again', async () => {
    const sheet = await sheetOf(await joined([better, await joined([better, second])]), rubric);
    expect(sheet).toMatchObject({ score: 100, cost: { metered: true, requests: 2 } });
    expect(sheet.episodes.flatMap(({ attempts = [] }) => attempts)).toEqual([]);
    expect(sheet.notes.join()).toContain('joined from 2 runs');
    expect(sheet.notes.join()).not.toMatch(/agent commands|meter saw/);
  });
});

describe('captures', async () => {
  const rules = { ...BY_SAVE, budgetSeconds: 60, cheatCodes: [{ sign: 'a code', text: 'xyzzy' }] };
  const rubric = await rubricOf({ once: rules, thrice: { ...rules, trials: 3 } });
  async function imported(game, trial, points, more = {}) {
    const saves = tempDir();
    writeFileSync(join(saves, 'save.json'), JSON.stringify({ points }));
    const options = { rubric, game, trial, saves, key: KEY, out: newPath(), ...more };
    await capture(options);
    return options.out;
  }
  const [a, b] = [await imported('once', undefined, 2), await imported('thrice', 1, 0)];

  test('join, keep their attempts, and have an interval though their numbers of trials differ', async () => {
    const rest = await imported('thrice', 2, 0);
    await imported('thrice', 2, 1, { out: rest, supersede: 'The power failed.' });
    await imported('thrice', 3, 2, { out: rest });
    const again = await imported('thrice', 2, 0);
    await imported('thrice', 2, 2, { out: again, supersede: 'Bad luck.' });
    const sheet = await sheetOf(await joined([await joined([a, b]), rest, again]), rubric);
    expect(sheet).toMatchObject({ score: 75, interval: [50, 100] });
    const reasons = sheet.episodes[2].attempts.map(({ reason }) => reason);
    expect(reasons).toEqual(['The power failed.', 'Bad luck.', expect.stringContaining('The joiner chose')]);
    expect(sheet.notes.join()).toMatch(/joined from 4 runs.*no cheat code could be looked for/);
  });

  test('make the same run in any order, and a copy is no second try', async () => {
    const [one, other] = [
      await sheetOf(await joined([a, b]), rubric),
      await sheetOf(await joined([b, a, copyOf(a)]), rubric),
    ];
    expect(other.run).toBe(one.run);
    expect(other.episodes.flatMap(({ attempts = [] }) => attempts)).toEqual([]);
  });

  test('count each try once, however its copies were joined or superseded', async () => {
    const rival = await imported('thrice', 1, 2);
    const later = copyOf(b);
    await imported('thrice', 1, 1, { out: later, supersede: 'The power failed.' });
    const thriceIn = async (runs) => (await sheetOf(await joined(runs), rubric)).episodes[1];
    expect(await thriceIn([a, b, later])).toMatchObject({ score: 0.5, attempts: [{ reason: 'The power failed.' }] });
    const [one, other] = [await joined([b, rival]), await joined([rival, b])];
    const chosen = { score: 0, attempts: [{ reason: expect.stringContaining('The joiner chose') }] };
    expect(await thriceIn([rival, one])).toMatchObject(chosen);
    expect(await thriceIn([one, other, b])).toMatchObject(chosen);
  });

  describe('after a review of a part', async () => {
    const [part, rest] = [await imported('once', undefined, 1), await imported('thrice', 2, 0)];
    await imported('thrice', 3, 0, { out: rest });
    const whole = await joined([await joined([part, b]), rest]);
    const unreviewed = await sheetOf(whole, rubric);
    function rowOfWhole(...sheets) {
      const { boards } = joinSheets(sheets.map((sheet) => ({ sheet, verifier: null }))).report;
      return boards.flatMap(({ runs }) => runs).find(({ evidence }) => evidence === unreviewed.evidence);
    }
    const without = (why) => ({ score: null, incomplete: expect.stringContaining(why) });

    test.for([
      ['a rejection', 'reject', { verdict: 'rejected' }, 'applied', without('a reviewer rejected it')],
      ['a lower rung', { rung: null, correct: true }, { score: 0 }, 'applied', without('verified again')],
      ['no higher rung', { rung: 'two', correct: true }, { score: 0.5 }, 'not-applicable', { score: 25 }],
    ])('keep %s, on their sheet and in a report that has only the sheet from before', async (row) => {
      const [, decision, episode, effect, stale] = row;
      const review = await writeReview(part, 'once', { rubric, decision, reason: 'Seen.', key: KEY, out: newPath() });
      const reviewed = async (run) => (await verify(run, { rubric, reviews: [review], jobs: 1 })).sheet;
      const [ofPart, ofWhole] = [await reviewed(part), await reviewed(whole)];
      expect(ofWhole.episodes[0]).toMatchObject({ ...episode, reviews: [{ effect }] });
      expect(rowOfWhole(ofPart, unreviewed)).toMatchObject(stale);
      expect(rowOfWhole(ofPart, ofWhole, unreviewed).score).toBe(ofWhole.score);
    });
  });

  test('are refused, and nothing is written, unless they agree and are whole', async () => {
    const changed = copyOf(b);
    appendFileSync(join(changed, 'thrice-1/episode.json'), ' ');
    const padded = copyOf(b);
    writeFileSync(join(padded, 'more.json'), '{}');
    const replays = { agent: 'builtin:idle', pace: 'ticks:60', rubric: await shortRubric(), key: KEY };
    const replay = (await record({ ...replays, out: newPath() })).out;
    for (const [runs, cause] of [
      [[a], 'two runs or more'],
      [[a, await imported('thrice', 1, 2, { key: OTHER_KEY })], 'another key'],
      [[a, await imported('thrice', 1, 2, { model: 'big' })], "another agent's"],
      [[a, await imported('thrice', 1, 2, { witnessed: true })], 'another witness'],
      [[a, replay], 'another rubric'],
      [[replay, copyOf(replay)], 'is a replay'],
      [[a, changed], 'has changed'],
      [[a, padded], 'does not list'],
      [[a, copyOf(a)], 'copies of one run'],
    ]) {
      const out = newPath();
      await expect(joinRuns({ runs, key: KEY, out })).rejects.toThrow(cause);
      expect(existsSync(out)).toBe(false);
    }
    await expect(joinRuns({ runs: [a, b], key: KEY, out: a })).rejects.toThrow('already there');
    await expect(imported('thrice', undefined, 1)).rejects.toThrow('has 3 trials');
  });
});
