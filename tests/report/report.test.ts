import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { buildReport, formatReport, readSheets, verify, writeReview, writeSheet } from '../../src/index.js';
import { validate } from '../../src/model/generated/report.js';
import { DESKTOP, openPage, PHONE, seriousFaults } from '../support/browser.js';
import { tempDir, tickproof } from '../support/cli.js';
import {
  copyOf,
  editJson,
  editText,
  KEY,
  liveRun,
  OTHER_KEY,
  readJson,
  recordRun,
  smallRubric,
  trustFile,
} from '../support/runs.js';

const sheets = tempDir();
let rubric: string;
let trust: string;

async function addSheet(name, run, key = OTHER_KEY, folder = sheets) {
  await writeSheet(join(folder, name), (await verify(run, { rubric, trust, jobs: 1 })).sheet, {}, key);
}

beforeAll(async () => {
  rubric = await smallRubric(['lamps', 'pairs'], { seeds: { draw: 1 } }, { limitTicks: 300 });
  trust = trustFile(
    [
      [KEY, 'recorder', 'reviewer'],
      [OTHER_KEY, 'verifier'],
    ],
    [readJson(rubric).digest],
  );
  const live = (name, more = {}) =>
    liveRun({ rubric, draw: '0'.repeat(64), agent: { name, hardware: 'a laptop' }, ...more });
  await addSheet('ace', await live('ace'));
  await addSheet('ace-unfinished', await live('ace', { skips: ['lamps'] }));
  await addSheet('copycat', await live('copycat', { delay: 30 }));
  await addSheet('half', await live('half', { loses: ['pairs'] }));
  await addSheet('wrongly-sealed', await live('hopeful', { loses: ['lamps', 'pairs'] }), KEY);
  for (const pace of ['clock:60', 'clock:6', 'ticks:3', 'clock:20'])
    await addSheet(pace, await recordRun({ rubric, pace, name: 'baseline' }));
});

const reportOf = (options = { trust }, paths = [sheets]) => buildReport(readSheets(paths, options));
const summary = ({ boards }) =>
  boards.map(
    (board) => `${board.class} ${board.pace}: ${board.runs.map(({ rank, agent }) => `${rank} ${agent}`).join(', ')}`,
  );

describe('report', () => {
  test('ranks only like with like, shares a rank between equals, and lists incomplete runs without one', () => {
    const report = reportOf();
    expect(validate(report), JSON.stringify(validate.errors)).toBe(true);
    expect(summary(report)).toEqual([
      'official ticks:3: 1 ace, 1 copycat, 3 half',
      'provisional ticks:3: 1 hopeful, null ace',
      ...['ticks:3', 'clock:6', 'clock:20', 'clock:60'].map((pace) => `simulated ${pace}: null baseline`),
    ]);
    expect(report.boards[0].runs[0]).toMatchObject({ runs: 2, hardware: 'a laptop', verifier: 'key-2' });
    expect(report.boards[0].runs[2]).toMatchObject({
      runs: 1,
      games: { lamps: 100, pairs: 0 },
      tags: { pointer: 50, memory: 0 },
    });
    expect(report.boards[1].runs[1].incomplete).toBe('1 unscored');
  });

  test('without --trust every sheet is provisional, and so is one that only says that it is official', () => {
    expect(reportOf({}).boards.map((board) => board.class)).not.toContain('official');
    const copy = tempDir();
    cpSync(join(sheets, 'ace'), copy, { recursive: true });
    rmSync(join(copy, 'sheet.seal.json'));
    expect(summary(reportOf({ trust }, [copy]))).toEqual(['provisional ticks:3: 1 ace']);
    expect(reportOf({ trust }, [copy, sheets, join(sheets, 'ace/sheet.json')])).toEqual(reportOf());
  });

  test("a verifier's later sheet of a submission replaces the earlier one, but a damaged copy does not", async () => {
    const [folder, reviews, run] = [tempDir(), tempDir(), await liveRun({ rubric })];
    await addSheet('', run, OTHER_KEY, folder);
    const damaged = copyOf(run);
    writeFileSync(join(damaged, 'extra'), '');
    await addSheet('damaged', damaged, OTHER_KEY, folder);
    expect(summary(reportOf({ trust }, [folder]))).toEqual(['official ticks:3: 1 outsider']);
    await writeReview(run, 'lamps', {
      rubric,
      decision: 'reject',
      reason: 'Copied.',
      out: join(reviews, 'mine'),
      key: KEY,
    });
    await writeSheet(join(folder, 'later'), (await verify(run, { rubric, reviews, jobs: 1 })).sheet, {}, OTHER_KEY);
    expect(summary(reportOf({ trust }, [folder]))).toEqual(['provisional ticks:3: null outsider']);
  });

  test('its JSON, which is written in pieces, is what JSON.stringify gives', async () => {
    expect(await formatReport(reportOf(), 'json')).toBe(`${JSON.stringify(reportOf(), null, 2)}\n`);
  });

  test('keeps rubrics and modes apart', () => {
    const [{ sheet }] = readSheets([join(sheets, 'ace')]);
    const variants = [
      sheet,
      { ...readJson(join(sheets, 'half/sheet.json')), mode: 'exhibition' },
      { ...sheet, rubric: { ...sheet.rubric, digest: `sha256:${'0'.repeat(64)}` } },
    ];
    expect(buildReport(variants.map((each) => ({ sheet: each, verifier: null }))).boards).toHaveLength(3);
  });

  test('shows one agent across the four paces', () => {
    expect(reportOf().paces).toMatchObject([
      { paces: ['ticks:3', 'clock:6', 'clock:20', 'clock:60'], agents: [{ agent: 'baseline' }] },
    ]);
    expect(reportOf().paces[0].agents[0].scores[0]).toBe(2);
  });

  test('flags input logs that two agents share, also when shifted in time, and not those of one agent or of none', () => {
    const sharers = (...names) =>
      reportOf(
        {},
        names.map((name) => join(sheets, name)),
      ).sharedInputs.map(({ game }) => game);
    expect(sharers('ace', 'copycat')).toContain('lamps');
    expect(sharers('ace', 'ace-unfinished')).toEqual([]);
    expect(sharers('half', 'wrongly-sealed')).toEqual([]);
  });

  test('sets aside a sheet that was edited after sealing, or cannot be read, and goes on', async () => {
    const copy = tempDir();
    cpSync(join(sheets, 'half'), copy, { recursive: true });
    editJson(join(copy, 'sheet.json'), (sheet) => Object.assign(sheet, { score: 2 }));
    expect(await tickproof(['report', sheets, copy])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('copycat'),
      stderr: expect.stringContaining(`${copy}/sheet.json is refused`),
    });
    rmSync(join(copy, 'sheet.seal.json'));
    editText(join(copy, 'sheet.json'), (text) => text.replace('"score": 2', '"score": "2"'));
    expect(await tickproof(['report', copy])).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('score must be number'),
    });
    editText(join(copy, 'sheet.json'), (text) => text.slice(0, 100));
    expect(await tickproof(['report', copy, sheets])).toMatchObject({
      code: 2,
      stdout: expect.stringContaining('copycat'),
      stderr: expect.stringContaining(`${copy}/sheet.json is not valid JSON`),
    });
    expect(() => readSheets([copy, sheets])).toThrow('is not valid JSON');
    expect(await tickproof(['report', sheets, join(copy, 'mistyped')])).toMatchObject({ code: 2, stdout: '' });
  });

  test('prints unless --out is given, whose ending chooses the format', async () => {
    const cwd = tempDir();
    expect((await tickproof(['report', sheets, '--trust', trust])).stdout).toMatch(
      /^ +3 +half +1 +1 +a laptop +attested$/m,
    );
    expect((await tickproof(['report', sheets, '--out', 'board.csv'], { cwd })).stdout).toBe('');
    expect(readFileSync(join(cwd, 'board.csv'), 'utf8')).toMatch(
      /^rubric,rubric_digest,pace,.*,game:lamps,game:pairs\n/,
    );
    const results = parseYaml(
      (await tickproof(['report', join(sheets, 'half'), '--format', 'hf', '--dataset', 'lab/small', '--task', 'easy']))
        .stdout,
    );
    expect(results).toEqual([
      {
        dataset: { id: 'lab/small', task_id: 'easy' },
        value: 1,
        notes: expect.stringContaining('provisional'),
      },
    ]);
  });

  test('invents no Hugging Face dataset or task, and puts no two suites under one', async () => {
    await expect(formatReport(reportOf(), 'hf', { dataset: 'lab/small' })).rejects.toThrow('a dataset and a task');
    await expect(formatReport(reportOf(), 'hf', { task: 'easy' })).rejects.toThrow('a dataset and a task');
    await expect(formatReport(reportOf(), 'hf', { dataset: 'a/b', task: 'c' })).rejects.toThrow('more than one task');
  });

  test.each([DESKTOP, PHONE])('its page and a sheet fit a window of %j, and ask for nothing', async (viewport) => {
    const site = tempDir();
    await tickproof(['report', sheets, '--trust', trust, '--format', 'html', '--out', site]);
    for (const [file, charts] of [
      [join(site, 'index.html'), 1],
      [join(sheets, 'ace/sheet.html'), 0],
    ]) {
      const { page, requests, errors, overflows } = await openPage(file, { viewport });
      expect([requests, errors, await overflows(), await page.getByRole('img').count()]).toEqual([
        [],
        [],
        false,
        charts,
      ]);
      expect(await seriousFaults(page)).toEqual([]);
    }
  });
});

describe("users' text stays text", () => {
  const NAME = '=1+1<script>alert(1)</script> \x1b[2J\x9b31m **b** [a](https://example.org) | `c`\n# d\u202e';
  const folder = tempDir();
  let table: string;

  beforeAll(async () => {
    const run = await liveRun({ rubric, agent: { name: NAME, model: NAME, hardware: '@SUM(A1)' } });
    table = (await tickproof(['verify', run, '--rubric', rubric, '--out', folder])).stdout;
    table += (await tickproof(['verify', run, '--rubric', rubric, '--json'])).stdout;
  });
  const as = (format) => formatReport(reportOf({}, [folder]), format, { dataset: 'lab/small', task: 'easy' });

  test('in a terminal', async () => {
    for (const text of [table, ...(await Promise.all(['table', 'md', 'csv', 'json', 'hf'].map(as)))]) {
      expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(text).toContain('alert(1)');
    }
    expect(JSON.parse(await as('json')).boards[0].runs[0].agent).toBe(NAME);
  });

  test('in Markdown and in a spreadsheet', async () => {
    for (const text of [readFileSync(join(folder, 'sheet.md'), 'utf8'), await as('md')]) {
      expect(text).toContain('\\=1+1&lt;script&gt;alert(1)&lt;/script&gt;');
      expect(text).toContain('\\*\\*b\\*\\* \\[a\\](https\\://example.org) \\| \\`c\\`\\\\u000a\\# d');
    }
    expect(await as('csv')).toMatch(/,'=1\+1<script>.*,'@SUM\(A1\),/);
  });

  test('in a page', async () => {
    await tickproof(['report', folder, '--out', join(folder, 'index.html')]);
    for (const file of ['sheet.html', 'index.html']) {
      expect(readFileSync(join(folder, file), 'utf8')).not.toContain('<script');
      const { page, errors } = await openPage(join(folder, file));
      expect([await page.innerText('main'), errors]).toEqual([
        expect.stringContaining('=1+1<script>alert(1)</script>'),
        [],
      ]);
    }
  });
});
