import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { signRun } from '../../src/bundle/sign-run.js';
import { deriveRubric } from '../../src/derive/derive-rubric.js';
import { registeredAnchors, scaleReturn } from '../../src/formats/gymnasium/check/checklist.js';
import { parseSteps } from '../../src/formats/gymnasium/episode.js';
import { EvidenceError } from '../../src/model/errors.js';
import { freezeRubric } from '../../src/rubric/freeze.js';
import { openEpisode } from '../../src/verify/open-episode.js';
import { python } from '../engines/support.js';
import { tempDir, verifyJson } from '../support/cli.js';
import { editJson, editText, filesIn, KEY, readJson, sheetOf } from '../support/runs.js';
import { EPISODE, engines, walk } from './support.js';

const check = (run, options = {}) => sheetOf(run, { engines, ...options });
const episodeOf = async (run, options = {}) => (await check(run, options)).episodes[0];

async function derived(run, change = undefined) {
  const file = join(tempDir(), 'rubric.json');
  await deriveRubric(run, file, { engines });
  if (change) editJson(file, ({ games }) => Object.assign(games['toy/Walk-v0'], change));
  await freezeRubric(file);
  return file;
}

test('a run is checked and listed, and has a suite score only under a derived rubric', async () => {
  const run = walk();
  const sheet = await check(run);
  expect(sheet).toMatchObject({ source: 'gymnasium', agent: 'walker', trust: 'unsigned', rubric: null, score: null });
  expect(sheet.episodes).toMatchObject([{ id: EPISODE, verdict: 'verified', ticks: 4, rawScore: 10, score: 0.5 }]);
  expect((await check(run, { rubric: await derived(run) })).score).toBe(50);
  const rubric = await derived(run, { options: { returns: { low: 8, high: 16 } } });
  expect((await check(run, { rubric })).score).toBe(25);
  expect((await episodeOf(join(run, EPISODE))).verdict).toBe('verified');
});

test('an episode that was given up scores 0, and shows its return', async () => {
  const given = { verdict: 'verified', outcome: 'unfinished', score: 0, rawScore: 8 };
  expect(await episodeOf(walk({ strides: [4, 4] }))).toMatchObject(given);
});

test('a bundle, and a copy with CRLF, give the same episodes, and another run gives another digest', async () => {
  const [run, zip] = [walk(), join(tempDir(), 'run.zip')];
  const episode = await episodeOf(run);
  writeFileSync(join(run, EPISODE, 'notes.txt'), 'private');
  await signRun(run, zip, { key: KEY });
  expect(await check(zip)).toMatchObject({ trust: 'self-signed', problems: [], episodes: [episode] });
  for (const file of filesIn(run))
    writeFileSync(join(run, file), `\ufeff${readFileSync(join(run, file), 'utf8').replaceAll('\n', '\r\n')}`);
  expect(await episodeOf(run)).toEqual(episode);
  expect((await episodeOf(walk({ id: 'two' }))).evidence).not.toBe(episode.evidence);
});

// biome-ignore format: a row for each edit
test.each([
  ['a changed action', 'steps.jsonl', '"action":2', '"action":1', { code: 'frame-differs', tick: 2 }],
  ['an action outside its space', 'steps.jsonl', '"action":3', '"action":9', { code: 'bad-input', tick: 3 }],
  ['a raised reward', 'steps.jsonl', '"reward":3', '"reward":30', { code: 'reward-differs', tick: 3 }],
  ['an early end', 'steps.jsonl', '"truncated":false', '"truncated":true', { code: 'outcome-differs', tick: 1 }],
  ['a step taken out', 'steps.jsonl', /.*"step":2.*\n/, '', { code: 'inconsistent', tick: 2 }],
  ['a last step taken off', 'steps.jsonl', /.*"step":4.*\n/, '', { code: 'inconsistent' }],
  ['a raised return', 'result.json', '10', '11', { code: 'inconsistent' }],
  ['another first observation', 'setup.json', /[0-9a-f]{64}/, '0'.repeat(64), { code: 'frame-differs', tick: 0 }],
  ['another seed', 'setup.json', '"7"', '"8"', { code: 'inconsistent' }],
  ['an id with a module', 'setup.json', 'toy/', 'os:', { code: 'malformed', message: expect.stringContaining('module:Name') }],
])('%s is rejected', async (_, file, from, to, problem) => {
  const run = walk();
  editText(join(run, EPISODE, file), (text) => text.replace(from, to));
  expect(await episodeOf(run)).toMatchObject({ verdict: 'rejected', problems: [problem] });
});

test('steps after the end are rejected', async () => {
  const { problems } = await episodeOf(walk({ strides: [4, 4, 4, 4] }));
  expect(problems).toMatchObject([{ code: 'outcome-differs', tick: 4 }]);
});

test('another version is unscored, and so is a difference from another platform', async () => {
  expect((await episodeOf(walk({ setup: { version: '0.9' } }))).problems[0].code).toBe('engine-version');
  const setup = { platform: 'elsewhere' };
  expect((await episodeOf(walk({ setup }))).verdict).toBe('verified');
  expect((await episodeOf(walk({ setup, goal: 11 }))).problems).toMatchObject([{ code: 'engine-version', tick: 4 }]);
  expect((await episodeOf(walk({ setup, strides: [1, 9] }))).problems).toMatchObject([{ code: 'bad-input', tick: 2 }]);
});

test('a raised return is rejected even where the replay cannot judge', async () => {
  const run = walk({ setup: { version: '0.9' } });
  editText(join(run, EPISODE, 'result.json'), (text) => text.replace('10', '11'));
  expect((await episodeOf(run)).problems[0].code).toBe('inconsistent');
});

test('an episode with no result is still open', async () => {
  const run = walk();
  rmSync(join(run, EPISODE, 'result.json'));
  expect((await episodeOf(run)).problems[0].code).toBe('still-open');
});

test("only a rubric's keyword arguments reach the engine, and derive copies none that could name a file", async () => {
  const harmless = { goal: 3, map_name: '8x8', sides: [1, [2]] };
  const kwargs = { ...harmless, map: 'maze', desc: ['SF', '../x'], more: { a: 1 } };
  const run = walk({ strides: [3], goal: 3, setup: { kwargs } });
  expect((await episodeOf(run)).problems[0].code).toBe('rules-differ');
  const open = await openEpisode(run, EPISODE, { engines });
  expect((await open.format.playback(open.context)).request.options).toEqual({});
  await open.close();

  const rubric = await derived(run);
  expect(readJson(rubric).games['toy/Walk-v0'].options).toEqual({ kwargs: harmless });
  expect((await episodeOf(run, { rubric })).problems[0].code).toBe('rules-differ');
  expect((await episodeOf(run, { rubric: await derived(run, { options: { kwargs } }) })).verdict).toBe('verified');
});

test.each([
  ['another step limit', { limitTicks: 40 }, 'limit of 50'],
  ['other keyword arguments', { options: { kwargs: { goal: 4 } } }, 'keyword arguments'],
  ['a misspelt option', { options: { return: {} } }, 'unknown field'],
  ['anchors in the wrong order', { options: { returns: { low: 1, high: 1 } } }, 'must be below'],
])('a rubric with %s leaves the episode unscored', async (_, change, cause) => {
  const run = walk();
  const { problems } = await episodeOf(run, { rubric: await derived(run, change) });
  expect(problems).toMatchObject([{ code: 'rules-differ', message: expect.stringContaining(cause) }]);
});

test.each([
  ['no Gymnasium', 'raise ModuleNotFoundError(name="gymnasium")', 'pip install gymnasium'],
  ['no such environment', 'class envs: registry = {}', 'TICKPROOF_GYMNASIUM_MODULES'],
])('with %s the episode is unscored, and the message says what to install', async (_, module, advice) => {
  const PYTHONPATH = tempDir();
  writeFileSync(join(PYTHONPATH, 'gymnasium.py'), module);
  writeFileSync(join(PYTHONPATH, 'ale_py.py'), 'raise ModuleNotFoundError(name="ale_py")');
  const { code, sheet } = await verifyJson([walk(), '--python', python], { env: { PYTHONPATH } });
  expect(code).toBe(3);
  expect(sheet.episodes[0].problems).toEqual([{ code: 'engine-missing', message: expect.stringContaining(advice) }]);
  expect(existsSync(join(PYTHONPATH, '__pycache__'))).toBe(false);
});

test.each([
  [95, 475, 500, 0.2],
  [500, 475, 500, 1],
  [-155, -110, 200, 0.5],
  [-10, -110, 10, 0],
  [300, null, 200, 0.75],
  [-5, null, 200, 0],
])('a return of %d, with a threshold of %s and a limit of %d, scores %d', (total, threshold, limit, score) => {
  expect(scaleReturn(total, registeredAnchors(threshold, limit))).toBe(score);
});

test('negative returns keep their order where the rubric says so and nothing gives a scale', () => {
  expect([-900, -100, 0, 300].map((total) => scaleReturn(total, null, true).toFixed(3))).toEqual([
    '0.050',
    '0.250',
    '0.500',
    '0.875',
  ]);
  expect(scaleReturn(-5, { low: -10, high: 10 }, true)).toBe(0.25);
});

test('any log of steps is read or rejected', () => {
  const step = { step: 1, action: 0, reward: 0, terminated: false, truncated: false, digest: '0'.repeat(64) };
  const field = fc.constantFrom(...Object.keys(step));
  const edited = fc.tuple(field, fc.jsonValue()).map(([name, value]) => JSON.stringify({ ...step, [name]: value }));
  const property = fc.property(fc.array(fc.oneof(edited, fc.string()), { maxLength: 2 }), (lines) => {
    let steps = [];
    try {
      steps = parseSteps(Buffer.from(lines.join('\n')), 'steps.jsonl');
    } catch (error) {
      expect(error).toBeInstanceOf(EvidenceError);
    }
    expect(steps.every((each, index) => each.step === index + 1 && Number.isFinite(each.reward))).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('a long episode is replayed whole only if its beginning is true', async () => {
  const long = (last, setup = {}) =>
    walk({ strides: [...Array(8000).fill(0), last], setup: { maxEpisodeSteps: 9000, ...setup } });
  expect(await episodeOf(long(1))).toMatchObject({ verdict: 'verified', ticks: 8001 });
  // The engine refuses the last stride, if it gets that far.
  expect((await episodeOf(long(7))).problems).toMatchObject([{ code: 'bad-input' }]);
  const forged = await episodeOf(long(7, { digest: '0'.repeat(64) }));
  expect(forged.problems).toMatchObject([{ code: 'frame-differs', tick: 0 }]);
});
