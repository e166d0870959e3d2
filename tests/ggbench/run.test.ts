import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { signRun } from '../../src/bundle/sign-run.js';
import { deriveRubric } from '../../src/derive/derive-rubric.js';
import { SUITES } from '../../src/formats/ggbench/suites.js';
import { cellsOf } from '../../src/model/rubric.js';
import { loadRubric } from '../../src/rubric/find.js';
import { tempDir, tickproof } from '../support/cli.js';
import { KEY } from '../support/runs.js';
import { type Episode, playEpisode, playRun, writeEpisode, writeRun } from './evidence.js';
import { zipFolder } from './packaging.js';
import { faultsOf, playedIn, sheetOf } from './sheets.js';

const shortRun = (play = {}) => playRun({ horizon: 6, seeds: [1000, 1001], ...play });

test.each(SUITES)('the rubric $id has the cells of its suite', ({ id, games }) => {
  const seeds = ['1000', '1001', '1002', '1003', '1004'];
  expect(cellsOf(loadRubric(id).rubric)).toEqual(games.flatMap((game) => seeds.map((seed) => ({ game, seed }))));
});

test('a run that fills starter-v1 has a score, and the same sheet as a folder and as a zip', async () => {
  const slow = { mode: 'exhibition', latency: () => 1000 } as const;
  // Agents that fail early keep the files few.
  const whole = (game: string) => playEpisode({ ...slow, game, horizon: 80 });
  const episodes = playRun({ ...slow, failAt: 1 })
    .with(0, whole('coin-run'))
    .with(5, whole('dodge-lanes'));
  const run = writeRun(join(tempDir(), 'mes résultats'), episodes);
  const sheet = await sheetOf(run);
  expect(sheet).toMatchObject({
    source: 'ggbench',
    agent: 'scripted',
    mode: 'exhibition',
    trust: 'unsigned',
    rubric: { name: 'starter-v1' },
    latency: { p95: 1000, passes: false, decisions: 176 },
  });
  expect(sheet.score).toBeGreaterThan(10);
  expect(sheet.score).toBeCloseTo(episodes.reduce((sum, { result }) => sum + result.score * 10, 0));
  expect(sheet.weightedScore).toBeCloseTo(100 * ((sheet.score ?? 0) / 100) ** 0.7 * 0.5 ** 0.3);
  expect(await sheetOf(await zipFolder(run, join(tempDir(), 'run.zip')), { jobs: 2 })).toEqual(sheet);
});

test("a run on the suite's cells with a shorter horizon is verified, and has no score until a rubric is derived", async () => {
  const run = writeRun(tempDir(), playRun({ horizon: 6 }));
  const sheet = await sheetOf(run);
  expect(sheet.episodes.map(({ verdict, counts }) => [verdict, counts])).toEqual(Array(10).fill(['verified', false]));
  expect(sheet).toMatchObject({ score: null, problems: [{ code: 'rules-differ' }] });

  const rubric = join(tempDir(), 'rubric.json');
  await deriveRubric(run, rubric);
  expect(await sheetOf(run, { rubric })).toMatchObject({ score: expect.any(Number), rubric: { custom: true } });
});

test('a folder of several agents gives a sheet for each', async () => {
  const output = tempDir();
  for (const agent of ['a', 'b']) writeRun(join(output, agent), shortRun({ agent }));
  const { code, stdout } = await tickproof(['verify', output, '--json', '--jobs', '1']);
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).agent),
  ).toEqual(['a', 'b']);
  expect(code).toBe(3);
});

test.each([{ agent: 'other' }, { mode: 'exhibition' as const }, { version: '0.4.0' }, { version: '9.9' }])(
  'an episode with %o is rejected among others, which are still verified',
  async (play) => {
    const run = writeRun(tempDir(), [playEpisode({ seed: 999, ...play }), ...shortRun()]);
    const rejected = playedIn(await sheetOf(run)).filter(({ verdict }) => verdict !== 'verified');
    expect(rejected).toMatchObject([{ id: 'coin-run-999', problems: [{ code: 'inconsistent' }] }]);
  },
);

test('a nonce that two episodes share rejects both', async () => {
  const [first, second] = shortRun() as [Episode, Episode];
  const { nonce } = first.steps[0];
  Object.assign(second.steps[2], { nonce, reply: { nonce, action: second.steps[2].applied_action } });
  expect(faultsOf(await sheetOf(writeRun(tempDir(), [first, second])))).toEqual(['nonce-reused', 'nonce-reused']);
});

test("an episode in another seed's folder is rejected", async () => {
  const run = writeRun(tempDir(), shortRun());
  renameSync(join(run, 'coin-run-1001'), join(run, 'coin-run-1002'));
  expect(faultsOf(await sheetOf(run))).toEqual(['wrong-run']);
});

test('episodes in folders with other names that end in a number stand alone, and are verified', async () => {
  const kept = tempDir();
  for (const agent of ['try-1', 'try-2']) renameSync(writeEpisode(kept, playEpisode({ agent })), join(kept, agent));
  const { stdout } = await tickproof(['verify', kept, '--json', '--jobs', '1']);
  const sheets = stdout.trim().split('\n');
  expect(sheets.map((line) => playedIn(JSON.parse(line)))).toMatchObject(
    Array(2).fill([{ id: 'coin-run-1000', verdict: 'verified' }]),
  );
});

test('an episode that has lost its ledger is rejected', async () => {
  const run = writeRun(tempDir(), shortRun());
  rmSync(join(run, 'coin-run-1001/events.jsonl'));
  expect(faultsOf(await sheetOf(run))).toEqual(['file-missing']);
});

test("another program's events.jsonl is not taken for an episode", async () => {
  const run = writeRun(tempDir(), shortRun());
  mkdirSync(join(run, 'logs'));
  writeFileSync(join(run, 'logs/events.jsonl'), '{}\n');
  expect(faultsOf(await sheetOf(run))).toEqual([]);
});

test.each([
  ['a run', () => writeRun(tempDir(), shortRun())],
  ['one episode', () => writeEpisode(tempDir(), playEpisode())],
])('%s is signed without what is not evidence, and keeps its verdicts', async (_, write) => {
  const run = write();
  const { episodes } = await sheetOf(run);
  writeFileSync(join(run, 'notes.txt'), 'private');
  const [bundle, notices] = [join(tempDir(), 'run.zip'), [] as string[]];
  await signRun(run, bundle, { key: KEY, onNotice: (notice) => notices.push(notice) });
  expect(notices).toEqual([expect.stringContaining('notes.txt')]);
  expect(await sheetOf(bundle)).toMatchObject({ trust: 'self-signed', episodes });
});
