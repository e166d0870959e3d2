import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { freezeRubric, loadRubric } from '../../src/index.js';
import { ROOT, tempDir, tickproof, verifyJson } from '../support/cli.js';
import { editJson, editText, liveRun, readJson, recordRun, sheetOf, smallRubric } from '../support/runs.js';

describe('rubrics', () => {
  test("each built-in one passes every check that a user's file gets", () => {
    const files = readdirSync(join(ROOT, 'rubrics')).filter((file) => file.endsWith('.json'));
    expect(files).toContain('arcade.json');
    for (const file of files) expect(loadRubric(join(ROOT, 'rubrics', file))).toEqual(loadRubric(file.slice(0, -5)));
  });

  test('list and show give the built-in ones, and what show prints is a frozen rubric', async () => {
    expect((await tickproof(['rubric', 'list'])).stdout).toMatch(/^arcade +version 1 +12 games, 12 cells +sha256:/m);
    const file = join(tempDir(), 'copy.json');
    writeFileSync(file, (await tickproof(['rubric', 'show', 'arcade'])).stdout);
    expect(loadRubric(file)).toMatchObject({ builtIn: true, rubric: { digest: loadRubric('arcade').rubric.digest } });
  });

  test('the digest ignores layout, line ends, a byte order mark and the order of keys', async () => {
    const file = await smallRubric();
    const rubric = readJson(file);
    const reversed = (object) => Object.fromEntries(Object.entries(object).reverse());
    writeFileSync(
      file,
      `\ufeff${JSON.stringify(reversed({ ...rubric, games: reversed(rubric.games) }), null, '\t').replaceAll('\n', '\r\n')}`,
    );
    expect(loadRubric(file).rubric.digest).toBe(rubric.digest);
  });

  test('one that changed after freezing is refused until it is frozen again', async () => {
    const file = await smallRubric();
    const before = readJson(file).digest;
    editJson(file, ({ games }) => Object.assign(games.lamps, { points: 5 }));
    expect(() => loadRubric(file)).toThrow(`${file} has changed since it was frozen`);
    expect((await tickproof(['rubric', 'freeze', file])).code).toBe(0);
    expect(loadRubric(file).rubric.digest).not.toBe(before);
    editJson(file, (rubric) => delete rubric.digest);
    expect(() => loadRubric(file)).toThrow('is not frozen');
  });

  test.each([
    ['a trailing comma', (text) => text.replace('"sum",', '"sum",,'), /not valid JSON: at line 5/],
    ['a comment', (text) => text.replace('"sum",', '"sum", // why'), /not valid JSON: at line 5/],
    [
      'a misspelt field',
      (text) => text.replace('"aggregate"', '"agregate": 1, "aggregate"'),
      /unknown field, "agregate"/,
    ],
    ['an unknown aggregate', (text) => text.replace('"sum"', '"total"'), /aggregate must be one of \["sum","mean"\]/],
    [
      'a seed past 64 bits',
      (text) => text.replace('"sum",', '"sum", "seeds": ["18446744073709551616"],'),
      /does not fit in 64 bits/,
    ],
    ['a game given twice', (text) => text.replace('"pairs":', '"lamps":'), /"lamps" twice/],
    [
      'an alias that names its game',
      (text) => text.replace('"evidence"', '"heldOut": {"alias": "Lamps2"}, "evidence"'),
      /gives its name away/,
    ],
    [
      'a pair that is not there',
      (text) => text.replace('"evidence"', '"heldOut": {"alias": "a", "pair": "b"}, "evidence"'),
      /not one of the rubric's public games/,
    ],
  ])('freeze refuses %s, and leaves the file as it was', async (_, change, cause) => {
    const file = await smallRubric();
    editText(file, change);
    const before = readFileSync(file);
    await expect(freezeRubric(file)).rejects.toThrow(cause);
    expect(readFileSync(file)).toEqual(before);
  });

  test('a run finds its rubric by digest, so one that only has the name of a built-in does not pass for it', async () => {
    const run = await recordRun({ rubric: await smallRubric(['lamps'], { name: 'arcade' }) });
    const { code, stderr } = await verifyJson([run]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('Give its file as --rubric')]);
  });

  test('a narrowed run has no score until a rubric is derived, and the sheet then says that the suite is custom', async () => {
    const run = await recordRun({ games: ['lamps', 'pairs'], seeds: ['18446744073709551615', '2'] });
    const before = await verifyJson([run, '--jobs', '1']);
    expect([before.code, before.sheet.notes.join()]).toEqual([3, expect.stringContaining('rubric derive')]);
    expect(before.sheet.episodes.filter(({ counts }) => !counts).map(({ verdict }) => verdict)).toEqual(
      Array(4).fill('verified'),
    );
    const rubric = join(tempDir(), 'own.json');
    expect((await tickproof(['rubric', 'derive', run, '--out', rubric])).code).toBe(0);
    const sheet = await sheetOf(run, { rubric });
    expect(sheet).toMatchObject({
      score: 4,
      outOf: 4,
      interval: [4, 4],
      rubric: { custom: true, recordedUnder: { name: 'arcade' } },
    });
    expect(sheet.episodes.map(({ id }) => id)).toEqual([
      'lamps-2',
      'lamps-18446744073709551615',
      'pairs-2',
      'pairs-18446744073709551615',
    ]);
  });

  test('sum counts points, mean is out of 100, and a pace that is not allowed has no score', async () => {
    const rules = { limitTicks: 300, points: 2.5 };
    const run = await liveRun({ rubric: await smallRubric(undefined, {}, rules), loses: ['pairs'] });
    const under = async (extra) => sheetOf(run, { rubric: await smallRubric(undefined, extra, rules) });
    expect(await under({})).toMatchObject({ score: 2.5, outOf: 5, interval: null });
    expect(await under({ aggregate: 'mean' })).toMatchObject({ score: 50, outOf: 100 });
    expect(await under({ paces: ['clock:60'] })).toMatchObject({ score: null, problems: [{ code: 'rules-differ' }] });
  });
});
