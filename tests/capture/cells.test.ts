import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { CaptureOptions } from '../../src/record/capture/capture.js';
import { tickproof } from '../support/cli.js';
import { KEY, OTHER_KEY, readJson, sheetOf, trustFile } from '../support/runs.js';
import { bench } from './support.js';

const games = ['quest', 'raid', 'trek'];
const verdicts = (sheet) => sheet.episodes.map(({ verdict, problems }) => problems[0]?.code ?? verdict);

test('the first capture plans every cell, and a game that is missing leaves no score', async () => {
  const { run, out, sheet } = await bench({ games });
  expect(await run({ model: 'm1' })).toMatchObject({ id: 'quest', ended: 'finished', empty: ['raid', 'trek'] });
  expect(readJson(join(out, 'run.json'))).toMatchObject({
    pace: null,
    agent: { name: 'm1', model: 'm1' },
    cells: games.map((game) => ({ game, seed: null })),
  });
  const graded = await sheet();
  expect([graded.score, verdicts(graded)]).toEqual([null, ['verified', 'not-played', 'not-played']]);
  expect(graded.notes).toEqual([expect.stringContaining('`tickproof capture`')]);
});

test('captures in several processes at once fill one run, and only one of them fills a cell', async () => {
  const { flags, reach, sheet } = await bench({ games });
  reach(2);
  const asGame = (game) => flags.map((flag) => (flag === 'quest' ? game : flag));
  const results = await Promise.all([...games, 'quest'].map((game) => tickproof(asGame(game))));
  expect(results.map(({ code }) => code).sort()).toEqual([0, 0, 0, 2]);
  expect((await sheet()).score).toBe(50);
});

test('a later capture must agree on the rubric, the key, the witness and any label that it gives', async () => {
  const { run } = await bench({ games });
  const other = await bench({ games, budget: 601 });
  await run({ name: 'ann', witnessed: true });
  const later = (options) => run({ game: 'raid', witnessed: true, ...options });
  await expect(later({ rubric: other.rubric })).rejects.toThrow('under another rubric');
  await expect(later({ key: OTHER_KEY })).rejects.toThrow('another key');
  await expect(later({ witnessed: false })).rejects.toThrow('with --witnessed');
  await expect(later({ name: 'bob' })).rejects.toThrow('with --name "ann"');
  await expect(later({ model: 'm1' })).rejects.toThrow('without --model');
  expect((await later({})).empty).toEqual(['trek']);
});

test('held-out games go by their aliases, and no result, notice or error names one', async () => {
  const { run, folder } = await bench({ games, heldOut: true });
  const told = (options) => run(options).catch(({ message }) => message);
  expect(await told({ game: 'game-0' })).toMatchObject({ id: 'game-0', empty: ['game-1', 'game-2'] });
  expect(await told({})).toMatch(/^game-0 in .* is finished/);
  expect(await told({ game: 'chess' })).toContain('Its games are game-0, game-1, game-2.');
  expect(await told({ game: 'game-1', saves: undefined })).toMatch(/^game-1 is graded from its save/);
  expect(await told({ game: 'game-1', saves: join(folder, 'Raid') })).toMatch(/^Cannot go on with game-1: [^/]*ENOENT/);
});

test('a witnessed import is attested, and still says that it was imported', async () => {
  const { run, out, rubric } = await bench();
  await run({ witnessed: true });
  const sheet = await sheetOf(out, { rubric, trust: trustFile([[KEY, 'recorder']]) });
  expect(sheet).toMatchObject({ trust: 'attested', episodes: [{ origin: 'imported' }] });
});

test('only --supersede fills a cell again, and the old attempt is kept and disclosed', async () => {
  const { run, reach, at, sheet } = await bench();
  await run();
  const first = readFileSync(at('episode.json'));
  reach(4);
  for (const options of [{}, { resume: true }, { end: 'setup-failed' } as const]) {
    await expect(run(options)).rejects.toThrow('is finished. Only --supersede');
  }
  await run({ supersede: 'the wrong save' });
  expect(readFileSync(at('attempts/1/episode.json'))).toEqual(first);
  expect(await sheet()).toMatchObject({
    score: 100,
    episodes: [{ attempts: [{ number: 1, reason: 'the wrong save' }] }],
  });
});

test('a game that could not be set up is unscored, and its requests are still sealed', async () => {
  const { run, folder, at, sheet } = await bench();
  const requests = join(folder, 'ledger.jsonl');
  writeFileSync(requests, '{"model":"m1"}\n');
  await run({ end: 'setup-failed', requests });
  expect(readFileSync(at('requests.jsonl'), 'utf8')).toBe('{"model":"m1"}\n');
  const graded = await sheet();
  expect(verdicts(graded)).toEqual(['setup-failed']);
  expect(graded.episodes[0].problems[0].message).toContain('capture it again with --supersede');
});

test.each<[Partial<CaptureOptions>, string]>([
  [{ game: 'chess' }, 'has no game "chess". Its games are quest'],
  [{ rubric: 'arcade', game: 'maze' }, 'tickproof record'],
  [{ saves: undefined }, 'Give --saves'],
  [{ display: 'screen', file: 'a.mp4' }, 'not both'],
  [{ display: 'screen' }, 'not the name of an X display'],
  [{ display: 'screen', startSaves: 'old' }, '--start-saves is for an import'],
  [{ resume: true, supersede: 'why' }, 'only one of'],
  [{ resume: true }, 'nothing to resume'],
  [{ end: 'finished' }, 'nothing to end'],
  [{ supersede: 'why' }, 'nothing to supersede'],
  [{ name: 'n'.repeat(301) }, '--name takes 1 to 300'],
  [{ chunkSeconds: 0 }, '--chunk-seconds'],
])('%j is refused before anything is written', async (options, message) => {
  const { run, out } = await bench();
  await expect(run(options)).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
});
