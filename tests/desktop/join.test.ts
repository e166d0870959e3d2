import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { capture } from '../../src/record/capture/capture.js';
import { joinRuns } from '../../src/record/join.js';
import { record } from '../../src/record/record.js';
import { newPath, sheetOf, shortRubric } from '../record/support.js';
import { tempDir, tickproof } from '../support/cli.js';
import { copyOf, KEY, OTHER_KEY } from '../support/runs.js';
import { BY_SAVE, rubricOf, standIn } from './support.js';

const joined = async (runs, key = KEY) => (await joinRuns({ runs, key, out: newPath() })).out;

test('trials from several desktops join into one run with an interval, and the first try of each counts', async () => {
  const rubric = await rubricOf({ dots: standIn({ trials: 2 }) });
  async function desktop(trial, keys) {
    const out = newPath();
    const args = ['--rubric', rubric, '--trials', trial, '--name', 'tapper', '--via', 'x11', '--out', out];
    expect((await tickproof(['record', ...args, '--agent', `xdotool key ${keys}`])).code).toBe(0);
    return out;
  }
  const [first, second] = await Promise.all([desktop('1', 'a'), desktop('2', 'space space')]);
  const better = await desktop('1', 'space space');
  expect((await sheetOf(first, rubric)).notes.join()).toContain('tickproof join');

  const out = newPath();
  const { stdout, stderr } = await tickproof(['join', better, second, first, '--out', out]);
  expect(stdout + stderr).toMatch(/Joined 2 trials.*1 repeat/s);
  const sheet = await sheetOf(out, rubric);
  expect(sheet).toMatchObject({ score: 50, interval: [0, 100] });
  expect(sheet.episodes).toMatchObject([
    { id: 'dots-1', score: 0, attempts: [{ number: 1, reason: expect.stringContaining('began first') }] },
    { id: 'dots-2', score: 1 },
  ]);
  expect(sheet.notes.join()).toMatch(/joined from 3 runs.*best of several/);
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

  test('are refused, and nothing is written, unless they agree and are whole', async () => {
    const changed = copyOf(b);
    appendFileSync(join(changed, 'thrice-1/episode.json'), ' ');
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
    ]) {
      const out = newPath();
      await expect(joinRuns({ runs, key: KEY, out })).rejects.toThrow(cause);
      expect(existsSync(out)).toBe(false);
    }
    await expect(joinRuns({ runs: [a, b], key: KEY, out: a })).rejects.toThrow('already there');
    await expect(imported('thrice', undefined, 1)).rejects.toThrow('has 3 trials');
  });
});
