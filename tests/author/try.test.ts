import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { freezeRubric, tryRubric } from '../../src/index.js';
import { listValues } from '../../src/saves/list-values.js';
import { compilePath } from '../../src/saves/path.js';
import { world, writeSave } from '../saves/support.js';
import { tempDir, tickproof } from '../support/cli.js';
import { game, panel, play, step } from '../video/clips.js';
import { film, gradeImport, rubricOf } from './support.js';

const files = { slot: { format: 'json', globs: ['*.json'] } };
const saveRules = (when, more = {}) => ({
  evidence: 'saves',
  budgetSeconds: 60,
  files,
  ladder: [{ name: 'done', points: 100, when: { file: 'slot', ...when } }],
  ...more,
});
const quest = (when = { path: '$.level', atLeast: 3 }, more = {}) => rubricOf({ quest: saveRules(when, more) });
const listed = ({ save }) => save.files.flatMap(({ values }) => values.map(({ path }) => path));

function fileOf(rubric) {
  const path = join(tempDir(), 'rubric.json');
  writeFileSync(path, JSON.stringify(rubric));
  return path;
}

describe('rubric try, on a recording', () => {
  test('a draft gets the ladder that verify gives once it is frozen, and nothing is left behind', async () => {
    const { rules, screenshots } = await game(['LEVEL 1', 'LEVEL 2']);
    const file = fileOf(rubricOf({ cup: rules }));
    for (const [name, picture] of Object.entries(screenshots)) writeFileSync(join(file, '..', name), picture, 'base64');
    const video = await film([step(play, 2), step(panel('YOU WIN', 'LEVEL 1'), 2), step(play, 1)]);
    const env = { TMPDIR: tempDir() };
    const { code, stdout } = await tickproof(['rubric', 'try', file, video], { env });
    expect(code).toBe(0);
    expect(stdout).toContain('cup: 50 of 100 points');
    expect(stdout).toContain('not frozen');
    expect(stdout).toMatch(/0:00:02\.\d+ +won +win +[01]\.\d\d +YOU WIN \/ LEVEL 1 +rung 1/);
    expect(readdirSync(env.TMPDIR)).toEqual([]);
    expect(readdirSync(join(file, '..')).sort()).toEqual(['lost.png', 'rubric.json', 'won.png']);

    await freezeRubric(file);
    const [episode] = await gradeImport(file, video);
    const { ladder, score, verdict } = episode;
    expect(await tryRubric(file, video)).toMatchObject({ frozen: true, ladder, score, verdict });
  });
});

describe('rubric try, on a save', () => {
  test('it grades, lists each value with its path, and names the files that it did not read', async () => {
    const save = writeSave({ 'a.json': { level: 4, 'best time': [1.5], bag: [] }, 'notes.txt': 'x' });
    const { code, stdout } = await tickproof(['rubric', 'try', fileOf(quest()), save]);
    expect(code).toBe(0);
    expect(stdout).toContain('quest: 100 of 100 points');
    expect(stdout).toMatch(/\$\.level +4\n\$\['best time'\]\[0\] +1\.5\n\$\.bag +\[\]/);
    expect(stdout).toContain('Files that no glob names\n- notes.txt');
  });

  test('every path that it lists finds that value and no other', async () => {
    const names = fc.oneof(
      fc.string({ unit: 'grapheme' }),
      fc.constantFrom("it's", '"', '\\"', '\n', '0.5', '@id', ''),
    );
    await fc.assert(
      fc.asyncProperty(fc.object({ key: names, values: [fc.integer(), fc.boolean()], maxDepth: 3 }), async (made) => {
        const text = JSON.stringify(made);
        const save = new Map([['a.json', Buffer.from(text)]]);
        const {
          files: [file],
        } = await listValues({ save, present: [] }, saveRules({}), {});
        expect(file.values.length).toBeGreaterThan(0);
        for (const { path, value } of file.values)
          expect([...compilePath(path).find(JSON.parse(text))].map((node) => node.value)).toEqual([value]);
      }),
    );
  });

  test('a large file is cut short without hiding a small one, and the list can be narrowed', async () => {
    const save = writeSave({ 'a.json': { tiles: Array(50_000).fill(0), hero: { Sword: 1 } }, 'b.json': { level: 1 } });
    const all = await tryRubric(quest(), save);
    expect(all.save.files.map(({ values, found }) => [values.length, found])).toEqual([
      [99, 50_001],
      [1, 1],
    ]);
    expect(listed(await tryRubric(quest(), save, { containing: 'sword' }))).toEqual(['$.hero.Sword']);
    expect(listed(await tryRubric(quest(), save, { under: '$.hero' }))).toEqual(['$.hero.Sword']);
    const { stdout } = await tickproof(['rubric', 'try', fileOf(quest()), save, '--most-values', '2']);
    expect(stdout).toContain('Left out: 50000 values. Narrow the list with --containing or --under');
  });

  test('against a starting save, it pays nothing twice and can list only what play changed', async () => {
    const startSaves = writeSave({ 'a.json': { level: 3, name: 'Ann' } });
    const save = writeSave({ 'a.json': { level: 4, name: 'Ann', key: true } });
    const tried = await tryRubric(quest(), save, { startSaves, changed: true });
    expect(tried).toMatchObject({ score: 0, ladder: [{ status: 'had-at-start' }] });
    expect(tried.save.files[0].values).toEqual([
      { path: '$.level', value: 4, atStart: 3 },
      { path: '$.key', value: true },
    ]);
  });

  test('a rubric that cannot be frozen yet is told why, and still gets its values', async () => {
    const { code, stdout } = await tickproof([
      'rubric',
      'try',
      fileOf(quest({ path: 'level' })),
      writeSave({ 'a.json': { level: 4 } }),
    ]);
    expect(code).toBe(2);
    expect(stdout).toMatch(/cannot be frozen yet\n.*not JSONPath/);
    expect(stdout).toMatch(/\$\.level +4/);
  });

  test('a pattern that cannot be used is told as freezing tells it', async () => {
    const rubric = quest({ path: '$' }, { files: { slot: { format: 'text', globs: ['log'], pattern: '(?<a>' } } });
    const { refusal, score } = await tryRubric(rubric, writeSave({ log: 'a' }));
    expect([refusal.message, score]).toEqual([expect.stringContaining('a pattern that cannot be used'), null]);
  });

  test("it says when the editor's draft is not what it tries", async () => {
    const file = fileOf(quest());
    writeFileSync(`${file}.draft`, '{}');
    const notices = [];
    await tryRubric(file, writeSave({ 'a.json': {} }), { onNotice: (notice) => notices.push(notice) });
    expect(notices).toEqual([expect.stringContaining('rubric.json.draft')]);
  });

  test('a damaged save, or one with none of the files, has no score', async () => {
    const damaged = await tryRubric(quest(), writeSave({ 'a.json': '{"level":' }));
    expect(damaged).toMatchObject({ verdict: 'unscored', score: null, problems: [{ code: 'save-unreadable' }] });
    const { code, stdout } = await tickproof(['rubric', 'try', fileOf(quest()), writeSave({ 'slots/a.json': {} })]);
    expect(code).toBe(3);
    expect(stdout).toContain('- slots/a.json');
  });

  test('a built-in rubric goes by its name', async () => {
    const save = writeSave(world());
    expect(await tryRubric('minecraft', save)).toMatchObject({ frozen: true, game: 'minecraft' });
  });

  test('a wrong call is told its cause', async () => {
    const save = writeSave({ 'a.json': {} });
    const two = rubricOf({ a: saveRules({ path: '$' }), b: saveRules({ path: '$' }) });
    await expect(tryRubric(two, save)).rejects.toThrow('several such games: a, b');
    await expect(tryRubric(two, save, { game: 'c' })).rejects.toThrow('no game "c"');
    await expect(tryRubric('arcade', save)).rejects.toThrow('no game that is graded from a recording or a save');
    await expect(tryRubric(quest(), join(save, 'a.json'))).rejects.toThrow("graded from a save's folder");
    await expect(tryRubric(quest(), join(save, 'gone'))).rejects.toThrow('no such file');
    await expect(tryRubric(quest(), save, { under: 'x' })).rejects.toThrow('takes a JSONPath');
    await expect(tryRubric(quest(), save, { changed: true })).rejects.toThrow('goes with');
  });
});
