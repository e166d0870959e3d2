import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { RunWriter } from '../../src/evidence/native/run-writer.js';
import { loadRubric } from '../../src/index.js';
import { BIN, start, tempDir, tickproof, until } from '../support/cli.js';
import { FIXTURE, filesIn, KEY, recordRun } from '../support/runs.js';

/** A limit on the size of files fails a write partway, as a full disk does. */
const withRoomFor = (blocks, args, cwd) =>
  start('sh', ['-c', `trap '' XFSZ; ulimit -f ${blocks}; exec "$@"`, 'sh', process.execPath, BIN, ...args], { cwd })
    .done;

describe('outputs are whole', () => {
  test('a full disk leaves the earlier sheet as it was', async () => {
    const cwd = tempDir();
    await tickproof(['verify', await recordRun({ games: ['lamps'] }), '--out', 'out'], { cwd });
    const contents = () => filesIn(cwd).map((file) => [file, readFileSync(join(cwd, file), 'utf8')]);
    const before = contents();
    const { code, stderr } = await withRoomFor(2, ['verify', join(FIXTURE, 'lamps-0'), '--out', 'out'], cwd);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^tickproof: Cannot write out\/sheet.json: .*\.\n$/)]);
    expect(contents()).toEqual(before);
  });

  test('a full disk leaves no part of a key or a bundle', async () => {
    const [cwd, keys] = [tempDir(), tempDir()];
    await tickproof(['keygen', '--out', join(keys, 'k')]);
    expect((await withRoomFor(0, ['keygen', '--out', 'k'], cwd)).stderr).toContain('Cannot write k:');
    expect((await withRoomFor(8, ['sign', FIXTURE, '--key', join(keys, 'k'), '--out', 'a.zip'], cwd)).stderr).toContain(
      'Cannot write a.zip:',
    );
    expect(readdirSync(cwd)).toEqual([]);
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
