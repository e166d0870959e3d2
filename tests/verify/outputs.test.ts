import { randomBytes } from 'node:crypto';
import { chmodSync, lstatSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { RunWriter } from '../../src/formats/native/write/run-writer.js';
import { freezeRubric, loadRubric } from '../../src/index.js';
import { BIN, start, tempDir, tickproof, until } from '../support/cli.js';
import { FIXTURE, filesIn, KEY, recordRun, smallRubric } from '../support/runs.js';

/** Runs a shell script in a folder that is a disk of 64 KiB. `tickproof` is the program, and `fill` leaves no room. */
function onSmallDisk(script, ...args) {
  const disk = tempDir();
  const functions = `tickproof() { "${process.execPath}" "${BIN}" "$@"; }; fill() { cat /dev/zero >.full 2>/dev/null; }`;
  const mount = ['--dev-bind', '/', '/', '--size', '65536', '--tmpfs', disk, '--chdir', disk];
  return start('bwrap', [...mount, 'sh', '-c', `${functions}; ${script}`, 'sh', ...args]).done;
}

describe('outputs are whole', () => {
  test('a full disk leaves the earlier sheet as it was', async () => {
    const list = 'ls -A out; cat out/* | cksum';
    const script = `tickproof verify "$1" --out out >/dev/null; ${list}; echo; fill; tickproof verify "$2" --out out >/dev/null; echo $?; ${list}`;
    const { stdout, stderr } = await onSmallDisk(script, join(FIXTURE, 'pairs-0'), join(FIXTURE, 'lamps-0'));
    const [before, after] = stdout.split('\n\n');
    expect(before).toContain('sheet.json');
    expect(after).toBe(`2\n${before}\n`);
    expect(stderr).toBe('Wrote the sheet to out\ntickproof: Cannot write out/sheet.json: the disk is full.\n');
  });

  test('a full disk leaves no part of a bundle or a key', async () => {
    const script = 'tickproof sign "$1" --out a.zip; ls -A; fill; tickproof keygen --out k; ls -A';
    const { stdout, stderr } = await onSmallDisk(script, FIXTURE);
    expect(stdout).toBe('.full\n');
    expect(stderr).toContain('Cannot write a.zip: the disk is full.\ntickproof: Cannot write k: the disk is full.\n');
  });

  test('an output never replaces an input, or a file of another kind', async () => {
    const cwd = tempDir();
    await tickproof(['keygen', '--out', 'k'], { cwd });
    const before = readFileSync(join(cwd, 'k'));
    for (const [args, cause] of [
      [['report', 'sheets', '--trust', 'k', '--out', './k'], "one of this command's inputs"],
      [['sign', FIXTURE, '--out', 'k'], 'is not a zip'],
      [['rubric', 'derive', FIXTURE, '--out', 'k'], 'is not a derived rubric'],
    ]) {
      expect(await tickproof(args, { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
    }
    expect(readFileSync(join(cwd, 'k'))).toEqual(before);
  });

  test('a file that is rewritten in place keeps its mode, and its link', async () => {
    const [file, link] = [await smallRubric(), join(tempDir(), 'link.json')];
    chmodSync(file, 0o600);
    symlinkSync(file, link);
    await freezeRubric(link);
    expect([lstatSync(link).isSymbolicLink(), lstatSync(file).mode & 0o777]).toEqual([true, 0o600]);
  });

  test('Ctrl-C during sign leaves no part of a bundle', async () => {
    const [cwd, run, cell] = [tempDir(), join(tempDir(), 'run'), { game: 'lamps', seed: '0' }];
    const { name, digest } = loadRubric('arcade').rubric;
    const writer = await RunWriter.create(
      run,
      { agent: { name }, pace: null, rubric: { name, digest }, cells: [cell], witnessed: false },
      KEY,
    );
    const episode = await writer.begin(cell);
    episode.put('saves/big', randomBytes(60_000_000));
    await episode.finish({ origin: 'imported', ended: { how: 'finished' }, wallSeconds: 0 });
    const { child, done } = start(process.execPath, [BIN, 'sign', run, '--out', 'a.zip'], { cwd });
    await until(() => readdirSync(cwd).length > 0, 'the bundle to be begun');
    child.kill('SIGINT');
    expect((await done).signal).toBe('SIGINT');
    expect(readdirSync(cwd)).toEqual([]);
  });

  test('Ctrl-C during verify leaves no sheet and no temporary file', async () => {
    const [cwd, temporary] = [tempDir(), tempDir()];
    const run = await recordRun({ games: ['lamps', 'pairs'] });
    const pids = join(tempDir(), 'pids');
    writeFileSync(pids, '');
    const hung = `arcade=sh -c 'echo $$ >> "$0"; exec sleep 100' ${pids}`;
    const { child, done } = start(process.execPath, [BIN, 'verify', run, '--jobs', '2', '--engine', hung], {
      cwd,
      env: { TMPDIR: temporary },
    });
    const engines = () => readFileSync(pids, 'utf8').split('\n').filter(Boolean);
    await until(() => engines().length === 2, 'both engines');
    child.kill('SIGINT');
    await done;
    expect([readdirSync(cwd), readdirSync(temporary)]).toEqual([[], []]);
    const living = async () =>
      (await start('ps', ['-o', 'stat=', '-p', engines().join()]).done).stdout.replace(/Z.*|\s/g, '');
    await until(async () => (await living()) === '', 'the engines to end');
  });

  test("a closed pipe changes neither the files nor the verdict's exit code", async () => {
    const cwd = tempDir();
    const { child, done } = start(process.execPath, [BIN, 'verify', join(FIXTURE, 'lamps-0'), '--out', 'out'], { cwd });
    child.stdout.destroy();
    expect(await done).toMatchObject({ code: 3, stderr: 'Wrote the sheet to out\n' });
    expect(filesIn(join(cwd, 'out'))).toHaveLength(3);
  });
});
