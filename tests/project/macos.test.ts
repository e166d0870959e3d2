// What differs on macOS, as far as Linux can stand in for it. None of this has been run on a Mac.
import { cpSync, existsSync, linkSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { writeSheet } from '../../src/report/write-sheet.js';
import { loadRubric } from '../../src/rubric/find.js';
import { snapshotSave } from '../../src/saves/snapshot.js';
import { enter, newLeague, serve } from '../league/support.js';
import { giveUpAt } from '../play/support.js';
import { QUEST, rubricWith, writeSave } from '../saves/support.js';
import { BIN, ROOT, start, tempDir, tickproof, until } from '../support/cli.js';
import { copyOf, editText, filesIn, readJson, recordRun, sheetOf, smallRubric } from '../support/runs.js';
import { membersOf, zipBytes } from '../support/zips.js';

/** A copy of the build that takes its branches for macOS. Libraries still load their Linux binaries. */
function darwinBuild() {
  const copy = tempDir();
  for (const name of ['bin', 'dist', 'rubrics', 'package.json'])
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  writeFileSync(join(copy, 'rubrics/._arcade.json'), '\0\x05\x16\x07');
  const program = join(copy, 'dist/program.cjs');
  editText(program, (text) => text.replace(/(?<![#\w])process\s*\.\s*platform/g, '"darwin"'));
  return join(copy, 'bin/tickproof');
}

const bin = darwinBuild();
const home = join(tempDir(), 'Zoë’s Mac'.normalize('NFD'));
const [tmp, privateTmp] = [join(home, 'tmp'), join(home, 'private/tmp')];
mkdirSync(privateTmp, { recursive: true });
symlinkSync('private/tmp', tmp);

/** With no /proc, at most 256 open files, and in a temporary folder that is a link. */
function startOnMac(args, env = {}) {
  const system = ['--dev-bind', '/', '/', '--tmpfs', '/proc', '--die-with-parent'];
  const limited = ['/bin/sh', '-c', 'ulimit -n 256 && exec "$@"', 'sh'];
  const running = start('/usr/bin/bwrap', [...system, ...limited, process.execPath, bin, ...args], {
    cwd: tmp,
    env: { TMPDIR: `${tmp}/`, HOME: home, XDG_CONFIG_HOME: '', ...env },
  });
  onTestFinished(() => void running.child.kill('SIGKILL'));
  return running;
}

async function onMac(code, ...args) {
  const ended = await startOnMac(args).done;
  expect(ended.code, ended.stderr).toBe(code);
  return ended.stdout + ended.stderr;
}

/** As Finder's Compress packs a folder. */
function finderZip(folder, top) {
  const members = [...membersOf(folder), { name: '.DS_Store', data: 'Bud1' }];
  return zipBytes(
    members.flatMap(({ name, data }) => [
      { name: `${top}/${name}`.normalize('NFD'), data },
      { name: `__MACOSX/${top}/._${name}`.normalize('NFD'), data: '\0\x05\x16\x07' },
    ]),
  );
}

const rubric = await smallRubric(['lamps'], {}, { limitTicks: 80 });
const run = await recordRun({ rubric });
const sheet = await sheetOf(run, { rubric });
const rules = ['--rubric', rubric];

describe('with the limits of macOS', () => {
  test("Finder's zip is signed, verified, audited, reviewed, published and submitted", async () => {
    writeFileSync(join(tmp, 'Archive.zip'), finderZip(run, 'partie gagnée'));
    await onMac(0, 'sign', 'Archive.zip', '--out', join(tmp, 'run.zip'));
    await onMac(0, 'verify', 'run.zip', ...rules, '--out', 'sheet');
    expect(readJson(join(tmp, 'sheet/sheet.json')).episodes).toEqual(sheet.episodes);
    await onMac(0, 'audit', 'run.zip', 'lamps-0', ...rules, '--html', 'audit.html');
    await onMac(0, 'review', 'run.zip', 'lamps-0', ...rules, '--reject', '--reason', 'Copied', '--out', 'reviews');
    for (const folder of ['reviews', 'sheet']) writeFileSync(join(tmp, folder, '._sheet.json'), '\0\x05\x16\x07');
    await onMac(1, 'verify', 'run.zip', ...rules, '--reviews', 'reviews', '--json');
    expect(await onMac(0, 'report', 'sheet', '--site', 'site', ...rules, '--evidence', 'run.zip')).toContain(
      '1 replay',
    );

    const dir = await newLeague([rubric]);
    const { url } = await serve(dir);
    const { keyFile } = await enter(dir, url);
    expect(await onMac(0, 'submit', 'run.zip', '--league', url, '--key', keyFile)).toContain('Score: 1 out of 1');
  });

  test('a person plays, and the run verifies', async () => {
    const { out, done } = startOnMac(['play', '--ticks', '30', '--games', 'lamps', '--out', join(tmp, 'me')]);
    await giveUpAt(await until(() => /^http\S+(?=\n)/.exec(out.stdout)?.[0], 'an address'));
    expect((await done).code).toBe(0);
    const { episodes } = await sheetOf(join(tmp, 'me'));
    expect(episodes.find(({ game }) => game === 'lamps')).toMatchObject({ verdict: 'verified', origin: 'human' });
  });

  test('more bundles than may be open at once are verified', async () => {
    const zip = zipBytes(membersOf(run));
    mkdirSync(join(tmp, 'many'));
    for (let n = 0; n < 260; n++) writeFileSync(join(tmp, `many/${n}.zip`), zip);
    const output = await onMac(0, 'verify', 'many', ...rules, '--jobs', '2', '--json');
    expect(
      output
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).score),
    ).toEqual(Array(260).fill(1));
  });

  test("doctor advises Homebrew, and sees through the system's stub for Python", async () => {
    const PATH = tempDir();
    writeFileSync(join(PATH, 'python3'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    const { stdout } = await startOnMac(['doctor'], { PATH }).done;
    expect(stdout).toContain('ffmpeg: missing. Install it with: brew install ffmpeg');
    expect(stdout).toContain(`python3: ${PATH}/python3 does not run. Install it with: brew install python`);
    expect(stdout).toContain('Xvfb: not used on this system');
  });
});

describe('where names differ only in case', () => {
  test("nothing is written into a run by its folder's other name", async () => {
    const folder = copyOf(run, 'run');
    const other = join(folder, '../RUN');
    mkdirSync(other);
    const mounts = ['--dev-bind', '/', '/', '--bind', folder, other];
    const verify = [process.execPath, BIN, 'verify', folder, ...rules, '--out', join(other, 'sheet')];
    expect((await start('bwrap', [...mounts, ...verify]).done).stderr).toContain('would be written into the evidence');
    expect(filesIn(folder)).toEqual(filesIn(run));
  });

  test('an input is not replaced by way of its other name', async () => {
    const folder = tempDir();
    const zip = zipBytes(membersOf(run));
    writeFileSync(join(folder, 'run.zip'), zip);
    linkSync(join(folder, 'run.zip'), join(folder, 'RUN.zip'));
    const { stderr } = await tickproof(['sign', 'run.zip', '--out', 'RUN.zip'], { cwd: folder });
    expect(stderr).toContain('cannot be its output too');
    expect(readFileSync(join(folder, 'RUN.zip'))).toEqual(zip);
  });

  test('a rubric cannot give two games one folder', async () => {
    await expect(rubricWith({ Quest: QUEST, quest: QUEST })).rejects.toThrow('two games are named quest but for case');
  });
});

describe("Finder's and Explorer's own files", () => {
  test('are no part of a save', async () => {
    const files = { slot: { format: 'json', globs: ['slots/*'] } };
    const { games } = loadRubric(await rubricWith({ quest: { ...QUEST, files } })).rubric;
    const save = writeSave({ 'slots/ann': {}, 'slots/.DS_Store': 'Bud1', 'slots/._ann': 'x', 'slots/Thumbs.db': 'x' });
    expect([...(await snapshotSave(save, games.quest)).keys()]).toEqual(['slots/ann']);
  });

  test('do not keep the folder of a game whose pictures have gone', async () => {
    const folder = tempDir();
    await writeSheet(folder, sheet, { 'thumbnails/secret/1-win.jpg': '' });
    writeFileSync(join(folder, 'thumbnails/secret/.DS_Store'), 'Bud1');
    await writeSheet(folder, sheet);
    expect(existsSync(join(folder, 'thumbnails/secret'))).toBe(false);
  });

  test("keep a disk's trash out of a report", async () => {
    const disk = tempDir();
    for (const trash of ['.Trashes/501/old', '$RECYCLE.BIN/old']) await writeSheet(join(disk, trash), sheet);
    expect((await tickproof(['report', disk])).stderr).toContain('There is no sheet.json');
  });
});

test('the lockfile has each native package for macOS and Windows', () => {
  const { packages } = readJson(join(ROOT, 'package-lock.json'));
  const wanted = Object.values(packages)
    .flatMap(({ optionalDependencies = {} }) => Object.keys(optionalDependencies))
    .filter((name) => /darwin|win32/.test(name));
  expect(wanted).toEqual(expect.arrayContaining(['@img/sharp-darwin-arm64', '@img/sharp-win32-x64']));
  expect(wanted.filter((name) => !packages[`node_modules/${name}`])).toEqual([]);
});
