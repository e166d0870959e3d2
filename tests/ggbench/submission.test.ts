import { copyFileSync, cpSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { signRun } from '../../src/bundle/sign-run.js';
import type { Submission } from '../../src/model/generated/ggbench-submission.js';
import type { Sheet } from '../../src/model/generated/sheet.js';
import { tempDir, verifyJson } from '../support/cli.js';
import { copyOf, editJson, editText, KEY } from '../support/runs.js';
import { canonicalJson, playEpisode, playRun, sha256, writeEpisode } from './evidence.js';
import { writeOutput, writeParts, writeSubmission } from './packaging.js';
import { faultsOf, sheetOf } from './sheets.js';

// Agents that fail early keep the files few.
const EPISODES = playRun({ failAt: 1 }).with(0, playEpisode({ horizon: 80 }));
let output: string;
let honest: Sheet;

beforeAll(async () => {
  output = await writeOutput(tempDir(), EPISODES);
  honest = await sheetOf(join(output, 'submission'));
});

test('a submission is scored under the suite that it declares', () => {
  expect(honest).toMatchObject({ rubric: { name: 'starter-v1' }, problems: [] });
  expect(honest.score).toBeCloseTo(EPISODES[0].result.score * 10);
});

test.each(['', 'submission.zip', 'uploads', 'uploads/submission-part-002.zip'])(
  'output/%s gives the same sheet',
  async (path) => {
    expect(await sheetOf(join(output, path))).toEqual(honest);
  },
);

test('a signed submission has the same score', async () => {
  const bundle = join(tempDir(), 'bundle.zip');
  await signRun(join(output, 'uploads'), bundle, { key: KEY });
  expect(await sheetOf(bundle)).toMatchObject({ trust: 'self-signed', score: honest.score, problems: [] });
});

test('a submission from 0.4.0 is ranked under the old timing rules', async () => {
  const episodes = playRun({ failAt: 1, version: '0.4.0', latency: () => 150 });
  const ranked = ({ ranking }: Submission) => Object.assign(ranking[0], { misses: 20, latency_eligible: false });
  expect(await sheetOf(writeSubmission(tempDir(), episodes, ranked))).toMatchObject({ score: 0, problems: [] });
});

const row = (fields: object) => (submission: Submission) => Object.assign(submission.ranking[0], fields);
const suite = (fields: object) => (submission: Submission) => {
  submission.suite_sha256 = sha256(canonicalJson(Object.assign(submission.suite, fields)));
};

test.each<[string, string, (submission: Submission) => unknown]>([
  ['a better score', 'inconsistent', row({ score: 99 })],
  ['a better interval', 'inconsistent', row({ ci95: [90, 99] })],
  ['a better p95', 'inconsistent', row({ p95_ms: 0.1 })],
  ['an official rank', 'inconsistent', row({ official_rank: 1 })],
  ['a weighted score', 'inconsistent', row({ weighted_score: 99 })],
  ['fewer seeds', 'inconsistent', suite({ seeds: [1000] })],
  ['other task versions', 'inconsistent', suite({ task_versions: {} })],
  ['a larger suite', 'inconsistent', suite({ id: 'extended-v1' })],
  ["another benchmark's rubric", 'inconsistent', suite({ id: 'arcade' })],
  ['a wrong suite hash', 'inconsistent', (each) => Object.assign(each, { suite_sha256: sha256('') })],
  ['another agent', 'inconsistent', ({ agent }) => Object.assign(agent, { name: 'other' })],
  ['another mode', 'inconsistent', (each) => Object.assign(each, { mode: 'exhibition' })],
  ['more trust', 'malformed', (each) => Object.assign(each, { trust: 'official' })],
  ['an episode less', 'inconsistent', ({ episode_sha256 }) => delete episode_sha256['coin-run-1001']],
  [
    'a newer evaluator',
    'engine-version',
    (each) => Object.assign(each, { environment: { evaluator_version: '0.6.0' }, new_field: 1 }),
  ],
])('a submission that claims %s has no score, and the problem %s', async (_, code, change) => {
  const sheet = await sheetOf(writeSubmission(tempDir(), EPISODES, change));
  expect([sheet.score, new Set(faultsOf(sheet))]).toEqual([null, new Set([code])]);
});

test.each<[string, string, (folder: string) => unknown]>([
  [
    'an episode played again',
    'file-changed',
    (at) => writeEpisode(join(at, 'episodes'), playEpisode({ horizon: 80, seed: 1001 })),
  ],
  ['an episode gone', 'file-missing', (at) => rmSync(join(at, 'episodes/coin-run-1001'), { recursive: true })],
  ['an episode more', 'file-unlisted', (at) => writeEpisode(join(at, 'episodes'), playEpisode({ seed: 5 }))],
  ['a script', 'file-unlisted', (at) => writeFileSync(join(at, 'agent.py'), '')],
])('a submission with %s is rejected as %s', async (_, code, change) => {
  const folder = copyOf(join(output, 'submission'));
  change(folder);
  const sheet = await sheetOf(folder);
  expect([sheet.score, faultsOf(sheet)]).toEqual([null, [code]]);
});

test.each<[string, string, (text: string) => string]>([
  ['campaign.json', 'inconsistent', (text) => text.replace('laptop', 'toaster')],
  ['SHA256SUMS', 'file-changed', (text) => sha256('') + text.slice(64)],
  ['submission/episodes/coin-run-1000/result.json', 'inconsistent', (text) => text.replace('scripted', 'other')],
])('an output folder whose %s was changed is rejected as %s', async (file, code, change) => {
  const folder = copyOf(output);
  editText(join(folder, file), change);
  const sheet = await sheetOf(folder);
  expect([sheet.score, faultsOf(sheet)]).toEqual([null, [code]]);
});

test('a false ranking makes verify exit with 1, and says what the episodes give', async () => {
  const folder = copyOf(join(output, 'submission'));
  editJson(join(folder, 'submission.json'), row({ score: 99 }));
  const { code, sheet } = await verifyJson([folder, '--jobs', '1']);
  expect(code).toBe(1);
  expect(sheet.problems[0].message).toContain(`"score" as 99, but its episodes give ${honest.score}`);
});

describe('upload parts', () => {
  const cut = (change?: Parameters<typeof writeParts>[3]) =>
    writeParts(join(output, 'submission.zip'), tempDir(), 3, change);

  test('join from several paths, in any order and under any names', async () => {
    const moved = (await cut()).reverse().map((part) => {
      const path = join(tempDir(), 'download.zip');
      copyFileSync(part, path);
      return path;
    });
    expect(await verifyJson([...moved, '--jobs', '1'])).toMatchObject({ code: 0, sheet: honest });
  });

  test('of two copies of a submission are two runs', async () => {
    const both = tempDir();
    for (const name of ['a', 'b']) cpSync(join(output, 'uploads'), join(both, name), { recursive: true });
    await expect(sheetOf(both)).rejects.toThrow('holds 2 runs');
  });

  test('say which one is missing or repeated', async () => {
    const [first, second] = (await cut()) as [string, string];
    copyFileSync(second, join(dirname(first), 'again.zip'));
    await expect(sheetOf(dirname(first))).rejects.toThrow('it is part 2, and so is');
    rmSync(second);
    await expect(sheetOf(first)).rejects.toThrow('part 2 of 3 is missing');
  });

  test.each<[string, Parameters<typeof cut>[0]]>([
    ['payload.bin does not have the hash', (_, payload) => payload.fill(0, 9, 99)],
    [
      'do not join into the archive',
      (header, payload) => Object.assign(header, { payload_sha256: sha256(payload.fill(0, 9, 99)) }),
    ],
    ['does not fit the other parts', (header) => Object.assign(header, { archive_bytes: header.index })],
    ['count must be <= 512', (header) => Object.assign(header, { count: 1e9 })],
  ])('are refused where %s', async (message, change) => {
    const [first] = (await cut(change)) as [string];
    await expect(sheetOf(first)).rejects.toThrow(message);
  });
});
