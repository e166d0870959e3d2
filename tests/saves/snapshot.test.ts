import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { snapshotSave } from '../../src/saves/snapshot.js';
import { tempDir } from '../support/cli.js';
import { cleared, QUEST, writeSave } from './support.js';

const texts = async (folder, rules = QUEST) =>
  Object.fromEntries([...(await snapshotSave(folder, rules))].map(([path, bytes]) => [path, String(bytes)]));

test('only the named files are read, exactly, under composed names', async () => {
  const others = { 'slots/._ann.json': 'x', 'slots/notes.txt': 'x', 'slots/old/ann.json': '1', 'ann.json': '1' };
  const folder = writeSave({ 'slots/e\u0301.json': '\ufeff{}\r\n', ...others });
  symlinkSync(tempDir(), join(folder, 'screenshots'));
  expect(await texts(folder)).toEqual({ 'slots/é.json': '\ufeff{}\r\n' });
});

test('** reaches any depth', async () => {
  const rules = { ...QUEST, files: { slot: { format: 'json', globs: ['a/**/s.json', 'b/**'] } } };
  const save = { 'a/s.json': '1', 'a/x/y/s.json': '2', 'b/x/y/z': '3' };
  expect(await texts(writeSave({ ...save, 'c/s.json': '4' }), rules)).toEqual(save);
});

test('a link is refused where it could stand for a named file, but the folder itself may be one', async () => {
  const real = writeSave(cleared(1));
  const [byFile, byFolder, whole] = [writeSave({ 'slots/bob.json': '1' }), tempDir(), join(tempDir(), 'link')];
  symlinkSync(join(real, 'slots/ann.json'), join(byFile, 'slots/ann.json'));
  symlinkSync(join(real, 'slots'), join(byFolder, 'slots'));
  symlinkSync(real, whole);
  await expect(texts(byFile)).rejects.toThrow('slots/ann.json is a link');
  await expect(texts(byFolder)).rejects.toThrow('slots is a link');
  expect(await texts(whole)).toEqual(await texts(real));
});

test('a missing folder, an empty import, a pipe and a huge file each get their cause', async () => {
  const folder = writeSave(cleared(1));
  await expect(texts(join(folder, 'nope'))).rejects.toThrow(/nope: there is no such file or folder/);
  expect(await texts(tempDir())).toEqual({});
  await expect(snapshotSave(tempDir(), QUEST, { mustFind: true })).rejects.toThrow('reads (slots/<player>.json)');
  const piped = writeSave(cleared(1));
  execFileSync('mkfifo', [join(piped, 'slots/bob.json')]);
  await expect(texts(piped)).rejects.toThrow('slots/bob.json is not an ordinary file');
  truncateSync(join(folder, 'slots/ann.json'), 2 ** 30);
  await expect(texts(folder)).rejects.toThrow('slots/ann.json is over the limit of 64 MiB');
});

test('a file that the game is writing is read once it is whole', async () => {
  const folder = writeSave({ 'slots/ann.json': '{"cleared": [' });
  setTimeout(() => writeSave(cleared(1), folder), 60);
  expect(await texts(folder)).toEqual({ 'slots/ann.json': '{"cleared":[1]}' });
});

test('a file that stays damaged is given as it is', async () => {
  expect(await texts(writeSave({ 'slots/ann.json': '{' }))).toEqual({ 'slots/ann.json': '{' });
});
