import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { tempDir, tickproof, verifyJson } from '../support/cli.js';
import { editJson, reseal, sheetOf } from '../support/runs.js';
import { cleared, fromTo, gradeAttempts, gradeSave, QUEST, rubricWith } from './support.js';

const quest = await rubricWith({ quest: QUEST });
const graded = (...snapshots) => gradeAttempts(quest, { snapshots });
const START = ['start', 0, {}];
const TORN = { 'slots/ann.json': '{"cleared": [1, ' };

describe('a ladder', () => {
  test('pays up to the first missing rung, and says which file and value decided each', async () => {
    const episode = await gradeSave(quest, cleared(1, 2, 4));
    expect(episode).toMatchObject({ verdict: 'verified', score: 0.3, gameSeconds: 60, checks: ['seal', 'saves'] });
    expect(episode.ladder.map(({ status, detail }) => [status, detail])).toEqual([
      ['earned', 'slots/ann.json has cleared[0] = 1.'],
      ['earned', 'slots/ann.json has cleared[1] = 2.'],
      ['missing', 'Not met: slots/ann.json has cleared[0] = 1, among others.'],
      ['blocked', 'slots/ann.json has cleared[2] = 4.'],
    ]);
  });

  test('pays nothing for a rung that the start had, and is not blocked by it', async () => {
    expect(await gradeSave(quest, cleared(1, 3), cleared(2))).toMatchObject({
      verdict: 'verified',
      score: 0.4,
      had: ['level-2'],
    });
  });

  test('is a verified zero for a save with no progress', async () => {
    expect(await gradeSave(quest, cleared())).toMatchObject({ verdict: 'verified', score: 0 });
  });

  test('counts a save at the budget, and none after it', async () => {
    const episode = await graded(START, ['interval', 100, cleared(1)], ['end', 100.5, cleared(1, 2, 3, 4)]);
    expect(episode).toMatchObject({ verdict: 'verified', score: 0.1, gameSeconds: 100 });
  });

  test('waits for a review when a rung is lost again', async () => {
    const episode = await graded(START, ['interval', 30, cleared(1, 2)], ['end', 60, cleared(1)]);
    expect(episode).toMatchObject({ codes: ['save-ambiguous'], earned: ['level-1'] });
    expect(episode.said).toContain('"level-2" in the save at 0:00:30.0');
  });
});

describe('a superseded cell', () => {
  test('does not pay for what an earlier attempt left in its start', async () => {
    const episode = await gradeAttempts(quest, fromTo({}, cleared(1, 2)), fromTo(cleared(1, 2), cleared(1, 2, 3)));
    expect(episode).toMatchObject({ verdict: 'verified', score: 0.3, had: ['level-1', 'level-2'] });
  });

  test('pays again for a fresh start', async () => {
    expect((await gradeAttempts(quest, fromTo({}, cleared(1)), fromTo({}, cleared(1, 2)))).score).toBe(0.3);
  });

  test.each([false, true])('keeps the first start, when that attempt was left open: %s', async (open) => {
    const first = { ...fromTo(cleared(1), cleared(1)), open };
    const failed = { end: { ended: { how: 'setup-failed' } } };
    const episode = await gradeAttempts(quest, failed, first, fromTo({}, {}), fromTo({}, cleared(1, 2)));
    expect(episode).toMatchObject({ verdict: 'verified', score: 0.2, had: ['level-1'] });
    expect(episode.ladder[0].detail).toContain("first attempt's starting save");
  });

  test('waits for a review when the first start is damaged', async () => {
    const episode = await gradeAttempts(quest, fromTo(TORN, cleared(1)), fromTo({}, cleared(1)));
    expect(episode).toMatchObject({ codes: ['save-ambiguous'], earned: ['level-1'] });
  });
});

describe('an interruption', () => {
  const resumed = (before, after) =>
    gradeAttempts(quest, {
      snapshots: [START, ['interval', 30, before], ['resume', 30, after], ['end', 60, cleared(1, 2, 3)]],
      interruptions: [30],
    });

  test('with no progress in it costs nothing', async () => {
    expect(await resumed(cleared(1), cleared(1))).toMatchObject({ verdict: 'verified', score: 0.6 });
  });

  test('with progress in it waits for a review, which settles it', async () => {
    const episode = await resumed(cleared(1), cleared(1, 2));
    expect(episode).toMatchObject({ verdict: 'needs-review', score: null, codes: ['progress-in-gap'] });
    expect(episode.problems[0]).toMatchObject({ seconds: 30, message: expect.stringContaining('"level-2"') });
    const reviews = join(tempDir(), 'reviews');
    const decision = ['--rung', 'level-1', '--reason', 'Played off the clock.', '--out', reviews];
    expect((await tickproof(['review', episode.folder, 'quest', '--rubric', quest, ...decision])).code).toBe(0);
    expect((await verifyJson([episode.folder, '--rubric', quest, '--reviews', reviews])).sheet.score).toBe(10);
  });

  test('cannot hide progress in a blocked rung, or behind a damaged file', async () => {
    expect((await resumed(cleared(1), cleared(1, 3))).codes).toEqual(['progress-in-gap']);
    expect((await resumed(TORN, cleared(1))).codes).toEqual(['progress-in-gap']);
    expect((await resumed(cleared(1), TORN)).codes).toEqual(['save-ambiguous']);
  });

  describe('with work short of a rung', () => {
    const slot = (fields) => ({ 'slots/ann.json': { cleared: [1], ...fields } });

    test.each([
      ['a count that grew', slot({ wood: 2 }), slot({ wood: 90 })],
      ['a new value', slot({}), slot({ bag: { key: true } })],
      ['a value that moved', slot({ a: { b: 1, c: 1 } }), slot({ a: { b: 1 }, c: 1 })],
      ['a new file', slot({}), { ...slot({}), 'slots/bob.json': { wood: 90 } }],
      ['a file that is gone', { ...slot({}), 'slots/bob.json': { wood: 90 } }, slot({})],
    ])('waits for a review when a rung follows: %s', async (_, before, after) => {
      const episode = await resumed(before, after);
      expect(episode).toMatchObject({ verdict: 'needs-review', codes: ['progress-in-gap'] });
      expect(episode.said).toMatch(/^slots\/\w+\.json changed across .* 0:00:30.0, .* led to "level-2", "level-3"\./);
    });

    test('costs nothing when no rung follows', async () => {
      const snapshots = [START, ['interval', 30, slot({})], ['resume', 30, slot({ wood: 9 })], ['end', 60, slot({})]];
      expect(await gradeAttempts(quest, { snapshots, interruptions: [30] })).toMatchObject({ codes: [], score: 0.1 });
    });

    test('is not seen in the same values written another way', async () => {
      const again = { 'slots/ann.json': gzipSync('{ "bag": {}, "wood": 2.0,\r\n"cleared": [1] }') };
      expect((await resumed(slot({ wood: 2 }), again)).codes).toEqual([]);
    });
  });

  test('with no snapshot of its own makes a gap of the step around it', async () => {
    const snapshots = [START, ['interval', 20, cleared(1)], ['interval', 40, cleared(1)], ['end', 60, cleared(1, 2)]];
    expect((await gradeAttempts(quest, { snapshots, interruptions: [30] })).codes).toEqual([]);
    expect((await gradeAttempts(quest, { snapshots, interruptions: [50] })).codes).toEqual(['progress-in-gap']);
  });
});

test('a sign of cheating in any snapshot waits for a review, once, with the ladder filled', async () => {
  const god = { 'slots/ann.json': { god: true }, 'slots/bob.json': '{' };
  const episode = await graded(START, ['interval', 10, god], ['interval', 20, god], ['end', 60, cleared(1)]);
  expect(episode).toMatchObject({ codes: ['cheat-sign', 'save-ambiguous'], earned: ['level-1'] });
  expect(episode.said).toContain('God mode is on: in the save at 0:00:10.0, slots/ann.json has god = true.');
});

describe('several players', () => {
  const bob = (...levels) => ({ 'slots/bob.json': { cleared: levels } });

  test('never add up to one ladder', async () => {
    const episode = await gradeSave(quest, { ...cleared(2, 3, 4), ...bob(1) });
    expect(episode).toMatchObject({ codes: ['save-ambiguous'], earned: ['level-1'], blocked: [] });
  });

  test('need no review when only one made progress', async () => {
    expect(await gradeSave(quest, { ...cleared(), ...bob(1, 2) })).toMatchObject({ verdict: 'verified', score: 0.3 });
  });

  test("are not paid for a copy of another's starting progress", async () => {
    expect((await gradeSave(quest, { ...cleared(1, 2), ...bob(1, 2) }, cleared(1, 2))).score).toBe(0);
  });
});

describe('evidence that cannot be graded', () => {
  test.each([
    ['no save', {}, 'none was sealed'],
    ['only a start', { snapshots: [START] }, 'No save was sealed after the start.'],
    ['only a late save', { snapshots: [START, ['end', 101, cleared(1)]] }, 'within the time budget'],
    ['none of the files', fromTo({}, { 'other.json': {} }), 'None of the files that the rubric reads'],
    ['other files', { ...fromTo({}, { 'a.ini': '' }), table: { globs: ['a.ini'] } }, 'reads slots/<player>.json'],
  ])('is unscored, and not a zero, with %s', async (_, attempt, cause) => {
    expect(await gradeAttempts(quest, attempt)).toMatchObject({
      verdict: 'unscored',
      codes: ['evidence-missing'],
      said: expect.stringContaining(cause),
    });
  });

  test('is unscored when the start or the end is damaged, and not when a save between them is', async () => {
    expect((await gradeSave(quest, TORN)).said).toContain(
      'In the final save, slots/ann.json cannot be read: it is not',
    );
    expect((await gradeSave(quest, cleared(1), TORN)).codes).toEqual(['save-unreadable']);
    const signless = await rubricWith({ quest: { ...QUEST, cheats: undefined } });
    const snapshots = [START, ['interval', 30, TORN], ['end', 60, cleared(1)]];
    expect((await gradeAttempts(signless, { snapshots })).score).toBe(0.1);
  });

  test('needs review where it was unreadable during play, since a sign of cheating could not be seen', async () => {
    expect(await graded(START, ['interval', 30, TORN], ['end', 60, cleared(1)])).toMatchObject({
      codes: ['save-ambiguous'],
      earned: ['level-1'],
      said: expect.stringContaining('may hide a sign of cheating'),
    });
    const stopped = [START, ['interval', 30, TORN], ['resume', 30, {}], ['end', 60, cleared(1)]];
    expect((await graded(...stopped)).score).toBe(0.1);
  });

  test('is unscored when a file is over the limit', async () => {
    const episode = await gradeSave(quest, { 'slots/ann.json': Buffer.alloc(2 ** 26 + 1, ' ') });
    expect(episode).toMatchObject({ codes: ['save-unreadable'], said: expect.stringContaining('limit of 64 MiB') });
  });

  test('is rejected when its table cannot be true', async () => {
    expect((await graded(['end', 60, cleared(1)])).codes).toEqual(['inconsistent']);
    expect((await graded(START, ['start', 5, {}], ['end', 60, cleared(1)])).codes).toEqual(['inconsistent']);
    expect((await graded(START, ['interval', 200, {}], ['end', 60, cleared(1)])).codes).toEqual(['inconsistent']);
    const snapshots = [{ kind: 'start', seconds: 0, files: { 'slots/ann.json': 'saves/../../run.json' } }];
    expect((await gradeAttempts(quest, { snapshots: [], table: { snapshots } })).codes).toEqual(['file-missing']);
  });
});

test('a wall time of decades is malformed, since a sum of such times is no number', async () => {
  const { folder } = await gradeSave(quest, cleared(1));
  editJson(join(folder, 'quest/episode.json'), (record) => Object.assign(record, { wallSeconds: 1e308 }));
  expect((await sheetOf(reseal(folder), { rubric: quest })).episodes[0].problems).toMatchObject([
    { code: 'malformed' },
  ]);
});
