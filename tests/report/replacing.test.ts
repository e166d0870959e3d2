import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { readSheets, writeReview, writeSheet } from '../../src/index.js';
import { tempDir, tickproof } from '../support/cli.js';
import { filesIn, KEY, liveRun, readJson, sheetOf, smallRubric, trustFile } from '../support/runs.js';
import { drawnRubric, VERIFIER } from './support.js';

let rubric: string;
let run: string;

beforeAll(async () => {
  rubric = await drawnRubric();
  run = await liveRun({ rubric });
});

test('another rubric, and a revealed sheet, each have a folder of their own', async () => {
  const cwd = tempDir();
  const secret = await smallRubric(['lamps'], {}, { heldOut: { alias: 'game-a' } });
  for (const flags of [[rubric], [secret], [secret, '--reveal']])
    await tickproof(['verify', run, '--rubric', ...flags], { cwd });
  const sheets = filesIn(cwd).filter((file) => file.endsWith('sheet.json'));
  expect(sheets.map((file) => [file.split('/')[0], 'secrets' in readJson(join(cwd, file))])).toEqual([
    ['private-sheets', true],
    ['sheets', false],
    ['sheets', false],
  ]);
});

test('a verify that would drop a review says so, keeps the reviewed sheet, and goes on to the next run', async () => {
  const [cwd, reviews] = [tempDir(), tempDir()];
  await writeReview(run, 'lamps', { rubric, decision: 'reject', reason: 'Copied.', out: reviews, key: KEY });
  await tickproof(['verify', run, '--rubric', rubric, '--reviews', reviews], { cwd });
  const [file] = filesIn(cwd).filter((name) => name.endsWith('sheet.json'));
  const again = await tickproof(['verify', run, await liveRun({ rubric }), '--rubric', rubric], { cwd });
  expect(again.code).toBe(2);
  expect(again.stderr).toMatch(/Kept the sheet .* 1 review that the new one lacks\. Give --reviews.*\nWrote the sheet/);
  expect(readJson(join(cwd, file)).episodes[0].verdict).toBe('rejected');
});

test('no sheet takes the place of one that is sealed, attested, scored or public, unless it is too', async () => {
  const folder = tempDir();
  const sheet = await sheetOf(run, { rubric, trust: trustFile([[KEY, 'recorder']]) });
  await writeSheet(folder, sheet, {}, VERIFIER);
  const contents = () => filesIn(folder).map((name) => fs.readFileSync(join(folder, name), 'utf8'));
  const before = contents();
  for (const [lesser, key, cause] of [
    [{ ...sheet, notes: ['Another.'] }, undefined, 'it is sealed'],
    [await sheetOf(run, { rubric }), VERIFIER, 'it is attested'],
    [await sheetOf(run, { rubric, engines: { arcade: 'false' } }), VERIFIER, 'leaves unscored'],
    [{ ...sheet, secrets: [] }, VERIFIER, 'shows held-out games'],
  ])
    await expect(writeSheet(folder, lesser, {}, key)).rejects.toThrow(cause);
  await writeSheet(folder, sheet);
  expect(contents()).toEqual(before);
});

test('wherever the writer stops, a reader finds the old sheet with its seal, or the new one with its own', async () => {
  const trust = trustFile([[VERIFIER, 'verifier']]);
  const sheet = await sheetOf(run, { rubric });
  const found = [];
  for (let renames = 0; renames < 6; renames++) {
    const folder = tempDir();
    await writeSheet(folder, { ...sheet, agent: 'old' }, {}, VERIFIER);
    const rename = fs.renameSync;
    const spy = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
      if (spy.mock.calls.length > renames) throw new Error('Stopped.');
      rename(from, to);
    });
    syncBuiltinESMExports();
    await expect(writeSheet(folder, { ...sheet, agent: 'new' }, {}, VERIFIER)).rejects.toThrow('Stopped.');
    spy.mockRestore();
    syncBuiltinESMExports();
    found.push(...readSheets([folder], { trust }).map(({ sheet, verifier }) => verifier && sheet.agent));
    await writeSheet(folder, sheet, {}, VERIFIER);
    expect(fs.readdirSync(folder).filter((name) => !name.startsWith('sheet.'))).toEqual([]);
  }
  expect(found).toEqual(['old', 'new', 'new', 'new', 'new', 'new']);
});
