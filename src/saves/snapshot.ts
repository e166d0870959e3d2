import { constants } from 'node:fs';
import { lstat, readdir, readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { compareText } from '../model/cell.js';
import { errnoOf, UsageError } from '../model/errors.js';
import { describeBytes, LIMITS } from '../model/limits.js';
import type { SaveRules } from '../model/rubric.js';
import { causeOf, readFailureCode } from '../system/user-file.js';
import { SaveDamage } from './damage.js';
import { fileMatcher, folderMatcher, globsOf } from './globs.js';
import { parseSave, unpack } from './parse.js';

const TRIES = 6;
/** How long the files must stay as they are. Games replace one by renaming, and it is gone for a moment. */
const QUIET_MS = 25;

interface Listed {
  name: string;
  path: string;
  /** Changes whenever the file does. */
  version: string;
}

const tooLarge = (cause: string) => new UsageError(cause, { code: 'too-large' });

async function listSave(root: string, rules: SaveRules): Promise<Listed[]> {
  const kindsOf = fileMatcher(rules);
  const mayHold = folderMatcher(rules);
  const listed: Listed[] = [];
  let total = 0;

  async function enter(folder: string, prefix: string, depth: number): Promise<void> {
    if (depth > LIMITS.folderDepth) throw tooLarge(`its folders nest more than ${LIMITS.folderDepth} deep`);
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      const name = prefix + entry.name.normalize('NFC');
      const path = join(folder, entry.name);
      // A Mac leaves `._name` beside each file that it copies to a foreign disk.
      if (entry.name.startsWith('._')) continue;
      if (entry.isDirectory()) {
        if (mayHold(name)) await enter(path, `${name}/`, depth + 1);
        continue;
      }
      const named = kindsOf(name).length > 0;
      // Passing over a link would hide a file from the grading, and following it could seal any file of the machine.
      if (entry.isSymbolicLink() && (named || mayHold(name)))
        throw new Error(`${name} is a link, which is never followed`);
      if (!named) continue;
      if (!entry.isFile()) throw new Error(`${name} is not an ordinary file`);
      const { size, mtimeMs, ino } = await lstat(path);
      total += size;
      if (size > LIMITS.saveBytes) throw tooLarge(`${name} is over the limit of ${describeBytes(LIMITS.saveBytes)}`);
      if (total > LIMITS.snapshotBytes)
        throw tooLarge(`its files are over the limit of ${describeBytes(LIMITS.snapshotBytes)}`);
      listed.push({ name, path, version: `${ino} ${size} ${mtimeMs}` });
      if (listed.length > LIMITS.saveFiles) throw tooLarge(`it has more than ${LIMITS.saveFiles} files to read`);
    }
  }

  await enter(root, '', 0);
  return listed.sort((a, b) => compareText(a.name, b.name));
}

async function isWhole(files: Map<string, Buffer>, rules: SaveRules): Promise<boolean> {
  const kindsOf = fileMatcher(rules);
  try {
    for (const [name, bytes] of files) for (const { format } of kindsOf(name)) await parseSave(format, unpack(bytes));
    return true;
  } catch (error) {
    if (error instanceof SaveDamage) return false;
    throw error;
  }
}

async function readSettled(root: string, rules: SaveRules): Promise<Map<string, Buffer>> {
  const flag = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  for (let tries = 1; ; tries++) {
    try {
      const before = await listSave(root, rules);
      const files = new Map<string, Buffer>();
      for (const { name, path } of before) files.set(name, await readFile(path, { flag }));
      if (tries === TRIES) return files;
      await sleep(QUIET_MS);
      const still = JSON.stringify(await listSave(root, rules)) === JSON.stringify(before);
      if (still && (await isWhole(files, rules))) return files;
    } catch (error) {
      if (tries === TRIES || !['ENOENT', 'EBUSY'].includes(errnoOf(error) ?? '')) throw error;
    }
    await sleep(tries * 2 * QUIET_MS);
  }
}

/**
 * The files of a save that the rules name, by their path in it, in name order. While the game is writing one, it
 * tries again for about a second. What is still damaged then is given as it is, for the verifier to judge.
 * `mustFind` refuses a folder with none of them. An import should; a game that has just begun may not have saved yet.
 * @throws UsageError for a folder that is missing, a link, or a save that is over a limit.
 */
export async function snapshotSave(
  folder: string,
  rules: SaveRules,
  { mustFind = false } = {},
): Promise<Map<string, Buffer>> {
  try {
    const files = await readSettled(await realpath(folder), rules);
    if (files.size > 0 || !mustFind) return files;
    const wanted = rules.heldOut ? '' : ` (${globsOf(rules).join(', ')})`;
    throw new Error(`it has none of the files that the rubric reads${wanted}`);
  } catch (error) {
    throw new UsageError(`Cannot read the save in ${folder}: ${causeOf(error)}.`, {
      code: readFailureCode(error),
      cause: error,
    });
  }
}
