import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { signRun } from '../../src/bundle/sign-run.js';
import { validate } from '../../src/model/generated/sheet.js';
import { BIN, ROOT, start, tempDir, tickproof, verifyJson } from '../support/cli.js';
import { copyOf, DISPUTED, FIXTURE, filesIn, KEY, readJson, recordRun, sheetOf, smallRubric } from '../support/runs.js';

let rubric: string;
/** A run of both the games of `rubric`, and one of a single game of the arcade. No test changes them. */
let whole: string;
let single: string;

beforeAll(async () => {
  rubric = await smallRubric();
  whole = await recordRun({ rubric, name: 'first' });
  single = await recordRun({ games: ['lamps'], name: 'honest' });
});

describe('verify', () => {
  test('bin/verify scores the fixture, prints a table, and writes three forms of the sheet', async () => {
    const cwd = tempDir();
    const { code, stdout } = await start(join(ROOT, 'bin/verify'), [FIXTURE], { cwd }).done;
    expect(code).toBe(0);
    expect(stdout).toMatch(/bricks-0 +verified +lost +0/);
    expect(stdout).toContain('simulated time');
    expect(stdout).toContain('Score: 9 out of 12');
    const [folder] = readdirSync(join(cwd, 'sheets'));
    expect(filesIn(join(cwd, 'sheets', folder))).toEqual(['sheet.html', 'sheet.json', 'sheet.md']);
    const sheet = readJson(join(cwd, 'sheets', folder, 'sheet.json'));
    expect(validate(sheet), JSON.stringify(validate.errors)).toBe(true);
    expect(sheet).toMatchObject({
      trust: 'self-signed',
      standing: 'provisional',
      latency: null,
      origins: ['simulated'],
    });
    expect(sheet.episodes[0].checks).toEqual(expect.arrayContaining(['seal', 'inputs', 'frames', 'outcome']));
  });

  test('sheet.json is the same from any path and any --jobs, and a bundle gives the same episodes', async () => {
    const out = tempDir();
    const bundle = join(out, 'bundle.zip');
    await tickproof(['verify', whole, '--rubric', rubric, '--jobs', '1', '--out', join(out, 'a')]);
    await tickproof(
      ['verify', copyOf(whole, 'dépôt de parties'), '--rubric', rubric, '--jobs', '2', '--out', join(out, 'b')],
      {
        env: { TZ: 'Asia/Tokyo', LANG: 'tr_TR.UTF-8' },
      },
    );
    expect(readFileSync(join(out, 'b/sheet.json'))).toEqual(readFileSync(join(out, 'a/sheet.json')));
    await signRun(whole, bundle, { key: KEY });
    const sheet = await sheetOf(bundle, { rubric });
    expect(sheet.episodes).toEqual(readJson(join(out, 'a/sheet.json')).episodes);
    expect(sheet.signers.map(({ sealed }) => sealed)).toEqual(['run', 'submission']);
  });

  test('the disputed fixture is rejected at the first tick that differs, and its other episodes verify', async () => {
    const { code, sheet } = await verifyJson([DISPUTED]);
    expect([code, sheet.score]).toEqual([1, null]);
    const rejected = sheet.episodes.filter(({ verdict }) => verdict !== 'verified');
    expect(rejected).toMatchObject([
      { id: 'bricks-0', verdict: 'rejected', problems: [{ code: 'frame-differs', file: 'bricks-0/frames.txt' }] },
    ]);
    expect(rejected[0].problems[0].tick).toBeGreaterThan(600);
  });

  test('several runs get a folder each, and the exit code is the gravest', async () => {
    const [cwd, partial] = [tempDir(), copyOf(single)];
    const codeOf = async (...paths) =>
      (await tickproof(['verify', ...paths, '--rubric', rubric, '--jobs', '1', '--out', 'out'], { cwd })).code;
    expect(await codeOf(whole, partial)).toBe(3);
    expect(readdirSync(join(cwd, 'out'))).toHaveLength(2);
    writeFileSync(join(partial, 'extra'), '');
    expect(await codeOf(partial, whole)).toBe(1);
    expect(await codeOf('missing', partial)).toBe(2);
  });

  test('a folder of runs and bundles gives one line of JSON for each, and writes nothing', async () => {
    const cwd = tempDir();
    cpSync(whole, join(cwd, 'runs/deep/a'), { recursive: true });
    await signRun(whole, join(cwd, 'runs/b.zip'), { key: KEY, name: 'second' });
    const { code, stdout } = await tickproof(['verify', 'runs', '--json', '--rubric', rubric], { cwd });
    expect(code).toBe(0);
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).agent),
    ).toEqual(['first', 'second']);
    expect(existsSync(join(cwd, 'sheets'))).toBe(false);
  });

  test("one stranger's folder does not keep the other submissions from being checked", async () => {
    const folder = tempDir();
    cpSync(single, join(folder, 'honest'), { recursive: true });
    mkdirSync(join(folder, 'odd', 'a/'.repeat(40)), { recursive: true });
    writeFileSync(join(folder, 'odd/episode.json'), '{}');
    const { code, stdout } = await tickproof(['verify', folder, '--json', '--jobs', '1']);
    expect([
      code,
      ...stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).agent),
    ]).toEqual([1, 'honest', 'unknown']);
  });

  test("an episode's folder checks that episode alone", async () => {
    const sheet = await sheetOf(join(FIXTURE, 'lamps-0'));
    expect(sheet.score).toBeNull();
    expect(sheet.episodes.filter(({ verdict }) => verdict === 'verified').map(({ id }) => id)).toEqual(['lamps-0']);
    expect(sheet.episodes[0].problems[0].code).toBe('not-checked');
  });

  test('it never writes into the evidence', async () => {
    const run = copyOf(single);
    const before = filesIn(run);
    for (const [args, cwd] of [
      [['.'], run],
      [[run, '--out', join(run, 'lamps-0/sheet')], dirname(run)],
    ]) {
      const { code, stderr } = await tickproof(['verify', ...args], { cwd });
      expect([code, stderr]).toEqual([2, expect.stringContaining('into the evidence')]);
    }
    expect(filesIn(run)).toEqual(before);
  });

  test('a terminal gets a progress bar, and a pipe does not', async () => {
    const command = `"${process.execPath}" "${BIN}" verify "${whole}" --rubric "${rubric}" --json`;
    const { stdout } = await start('script', ['-qec', command, '/dev/null']).done;
    expect(stdout).toMatch(/\d+\/2 episodes/);
    expect((await verifyJson([join(FIXTURE, 'lamps-0')])).stderr).toBe('');
  });

  test.each([
    [[], 'Give a command'],
    [['verify'], 'arguments'],
    [['verfy', 'x'], 'verify'],
    [['verify', 'nowhere'], 'Cannot read nowhere: there is no such file or folder'],
    [['verify', join(ROOT, 'bin')], 'There is no run in'],
    [['verify', join(ROOT, 'LICENSE')], 'as a zip'],
    [['verify', FIXTURE, '--jobs', '0'], '--jobs must be'],
    [['verify', FIXTURE, '--jobs', 'many'], '--jobs takes a number'],
    [['verify', FIXTURE, '--colour'], 'Unknown argument'],
    [['verify', FIXTURE, '--out', 'a', '--out', 'b'], 'only once'],
    [['verify', FIXTURE, '--rubric', 'arcadia'], 'neither a file nor a built-in rubric'],
    [['verify', FIXTURE, '--require-trusted'], 'needs a --trust file'],
    [['verify', FIXTURE, '--engine', 'nameless'], 'NAME=COMMAND'],
  ])('the wrong call %j exits 2 with one line', async (args, cause) => {
    const { code, stdout, stderr } = await tickproof(args);
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toContain(cause);
    expect(stderr.trim().split('\n')).toHaveLength(1);
  });

  test('the shell completes commands and flags', async () => {
    expect((await tickproof(['completion'])).stdout).toContain('--get-yargs-completions');
    const words = async (...typed) =>
      (
        await tickproof(['--get-yargs-completions', 'tickproof', ...typed], { env: { SHELL: '/bin/bash' } })
      ).stdout.split('\n');
    expect(await words('')).toContain('verify');
    expect(await words('verify', '--re')).toContain('--reveal');
  });
});
