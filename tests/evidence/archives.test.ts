import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, renameSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { LIMITS, UsageError } from '../../src/index.js';
import { tempDir } from '../support/cli.js';
import { copyOf, editText, problemsOf, recordRun, sheetOf, smallRubric } from '../support/runs.js';
import { membersOf, zipOf } from '../support/zips.js';

let rubric: string;
let run: string;
let clean: unknown;

beforeAll(async () => {
  rubric = await smallRubric();
  run = await recordRun({ rubric });
  clean = await sheetOf(run, { rubric });
});

describe('honest evidence, as people send it', () => {
  test("a desktop's litter is skipped with a notice", async () => {
    const copy = copyOf(run);
    for (const name of ['.DS_Store', 'lamps-0/Thumbs.db', 'lamps-0/._inputs.txt']) writeFileSync(join(copy, name), 'x');
    const notices = [];
    expect(await sheetOf(copy, { rubric, onNotice: (notice) => notices.push(notice) })).toEqual(clean);
    expect(notices).toEqual([expect.stringContaining('.DS_Store, ._*, Thumbs.db')]);
  });

  test("Finder's zip, with the folder's own name on top in NFD", async () => {
    const top = 'partie gagnée'.normalize('NFD');
    const members = membersOf(run).flatMap(({ name, data }) => [
      { name: `${top}/${name}`, data },
      { name: `__MACOSX/${top}/._${name}` },
    ]);
    expect(await sheetOf(zipOf([{ name: `${top}/`, mode: 0o40755 }, ...members]), { rubric })).toEqual(clean);
  });

  test('a Windows zip with backslashes', async () => {
    const members = membersOf(run).map(({ name, data }) => ({
      name: `run/${name}`.replaceAll('/', '\\'),
      data,
      mode: 0,
    }));
    expect(await sheetOf(zipOf(members), { rubric })).toEqual(clean);
  });

  test.each([[[]], [['-0']], [['-fz']], [['-fd']]])("Info-ZIP's zip, with the flags %j", async (flags) => {
    const zip = join(tempDir(), 'run.zip');
    execFileSync('zip', ['-qr', ...flags, zip, 'run'], { cwd: dirname(run) });
    expect(await sheetOf(zip, { rubric })).toEqual(clean);
  });

  test('a game whose name macOS has decomposed', async () => {
    const lamps = JSON.parse(readFileSync(rubric, 'utf8')).games.lamps;
    const accented = await smallRubric([], { games: { échecs: lamps } });
    const { arcade } = await import('../../src/index.js');
    const engine = {
      ...arcade,
      games: { échecs: arcade.games.lamps },
      start: (_, seed, limit) => arcade.start('lamps', seed, limit),
    };
    const folder = await recordRun({ rubric: accented, engine });
    const before = await sheetOf(folder, { rubric: accented });
    expect(before.episodes[0].checks).toContain('seal');
    renameSync(join(folder, 'échecs-0'), join(folder, 'échecs-0'.normalize('NFD')));
    expect(await sheetOf(folder, { rubric: accented })).toEqual(before);
  });

  test.each(['run.json', 'lamps-0/inputs.txt', 'lamps-0/episode.seal.json'])(
    '%s with CRLF is rejected, and the message says why',
    async (file) => {
      const copy = copyOf(run);
      editText(join(copy, file), (text) => text.replaceAll('\n', '\r\n'));
      expect(problemsOf(await sheetOf(copy, { rubric }))[0]).toMatchObject({
        code: 'file-changed',
        file,
        message: expect.stringContaining('autocrlf'),
      });
    },
  );
});

describe('hostile archives', () => {
  test.each([
    [{ name: '../outside' }, 'leads outside the zip'],
    [{ name: 'a\\..\\..\\outside' }, 'leads outside the zip'],
    [{ name: '/etc/outside' }, 'leads outside the zip'],
    [{ name: 'C:\\outside' }, 'leads outside the zip'],
    [{ name: 'link', data: '/etc/passwd', mode: 0o120777 }, 'link is a link'],
    [{ name: 'run.json' }, 'two files named run.json'],
    [{ name: './/run.json' }, 'two files named run.json'],
    [{ name: 'secret', flags: 1 }, 'is encrypted'],
    [{ name: `${'a/'.repeat(LIMITS.folderDepth + 1)}b` }, 'nest more than'],
    [{ name: 'bomb', size: 4_000_000_000 }, 'would unpack to more than'],
  ])('a zip with %j is refused', async (member, cause) => {
    const zip = zipOf([...membersOf(run), member]);
    const error = await sheetOf(zip, { rubric }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toMatch(new RegExp(`${zip} is refused: .*${cause}`));
  });

  test('names that differ only in their Unicode form are duplicates', async () => {
    const copy = copyOf(run);
    for (const form of ['NFC', 'NFD']) writeFileSync(join(copy, 'é'.normalize(form)), '');
    await expect(sheetOf(copy, { rubric })).rejects.toThrow('two files named é');
  });

  test('a member that unpacks to more than it says is stopped there', async () => {
    const members = membersOf(run).map((each) =>
      each.name === 'lamps-0/inputs.txt' ? { ...each, data: Buffer.alloc(20_000_000), size: 100_000 } : each,
    );
    expect(problemsOf(await sheetOf(zipOf(members), { rubric }))).toMatchObject([
      { file: 'lamps-0/inputs.txt', message: expect.stringContaining('damaged') },
    ]);
  });

  test('a zip that is cut short cannot be read', async () => {
    const zip = zipOf(membersOf(run));
    truncateSync(zip, 2000);
    await expect(sheetOf(zip, { rubric })).rejects.toThrow(`Cannot read ${zip} as a zip`);
  });

  test('a file past its limit is refused before it is read', async () => {
    const copy = copyOf(run);
    truncateSync(join(copy, 'run.json'), LIMITS.jsonBytes + 1);
    expect(problemsOf(await sheetOf(copy, { rubric }))[0]).toMatchObject({ code: 'too-large', file: 'run.json' });
  });

  test('JSON that is too deep or has too many values, and folders nested without end, are refused', async () => {
    const copy = copyOf(run);
    writeFileSync(join(copy, 'run.seal.json'), '['.repeat(100_000) + ']'.repeat(100_000));
    expect(problemsOf(await sheetOf(copy, { rubric }))[0]).toMatchObject({ code: 'too-large', file: 'run.seal.json' });
    writeFileSync(join(copy, 'run.seal.json'), `[${'{},'.repeat(LIMITS.jsonValues)}{}]`);
    expect(problemsOf(await sheetOf(copy, { rubric }))[0]).toMatchObject({ code: 'too-large', file: 'run.seal.json' });
    const deep = copyOf(run);
    mkdirSync(join(deep, 'a/'.repeat(LIMITS.folderDepth + 1)), { recursive: true });
    expect(problemsOf(await sheetOf(deep, { rubric }))).toMatchObject([{ code: 'file-unlisted' }]);
  });

  test('a pipe among the files is never opened', async () => {
    const copy = copyOf(run);
    execFileSync('sh', ['-c', 'rm lamps-0/frames.txt && mkfifo lamps-0/frames.txt'], { cwd: copy });
    expect(problemsOf(await sheetOf(copy, { rubric }))).toMatchObject([
      { code: 'malformed', file: 'lamps-0/frames.txt' },
    ]);
  });
});
