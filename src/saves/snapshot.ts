import { constants } from 'node:fs';
import { lstat, readdir, readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { compareText } from '../model/cell.js';
import { errnoOf, messageOf, ProblemError, UsageError } from '../model/errors.js';
import { describeBytes, LIMITS } from '../model/limits.js';
import type { SaveRules } from '../model/rubric.js';
import { filesOf } from '../store/files.js';
import { isLitter } from '../store/source.js';
import { causeOf, readFailureCode } from '../system/user-file.js';
import { SaveDamage } from './damage.js';
import { fileMatcher, folderMatcher, globsOf, sealedMatcher, zipMatcher } from './globs.js';
import { parseSave, unpack } from './parse.js';

const NO_LINK = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const TRIES = 6;
/** How long the files must stay as they are. Games replace one by renaming, and it is gone for a moment. */
const QUIET_MS = 25;

interface Listed {
  name: string;
  size: number;
  read(): Buffer | Promise<Buffer>;
  /** Changes whenever the file does. */
  version: string;
}

const tooLarge = (cause: string) => new UsageError(cause, { code: 'too-large' });

/** A zip's files, named as if it were a folder. Only those are sealed, so a verifier never opens the zip. */
async function listZipped(path: string, name: string, version: string): Promise<Listed[]> {
  const { listZip } = await import('../store/list-zip.js');
  const listing = await listZip(path, name).catch((error: unknown) => Promise.reject(new SaveDamage(messageOf(error))));
  const files = filesOf(listing);
  return [...files.sizes].map(([inner, size]) => ({
    name: `${name}/${inner}`,
    size,
    version,
    read: () => files.read(inner, size),
  }));
}

async function listSave(root: string, rules: SaveRules): Promise<Listed[]> {
  const isSealed = sealedMatcher(rules);
  const isZip = zipMatcher(rules);
  const mayHold = folderMatcher(rules);
  const listed: Listed[] = [];
  let total = 0;

  function add(file: Listed): void {
    total += file.size;
    if (file.size > LIMITS.saveBytes)
      throw tooLarge(`${file.name} is over the limit of ${describeBytes(LIMITS.saveBytes)}`);
    if (total > LIMITS.snapshotBytes)
      throw tooLarge(`its files are over the limit of ${describeBytes(LIMITS.snapshotBytes)}`);
    if (listed.push(file) > LIMITS.saveFiles) throw tooLarge(`it has more than ${LIMITS.saveFiles} files to read`);
  }

  async function enter(folder: string, prefix: string, depth: number): Promise<void> {
    if (depth > LIMITS.folderDepth) throw tooLarge(`its folders nest more than ${LIMITS.folderDepth} deep`);
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      const name = prefix + entry.name.normalize('NFC');
      const path = join(folder, entry.name);
      // A glob such as `slots/*` or `*.db` would take Finder's and Explorer's own files for damaged saves.
      if (isLitter(entry.name)) continue;
      if (entry.isDirectory()) {
        if (mayHold(name)) await enter(path, `${name}/`, depth + 1);
        continue;
      }
      const named = isSealed(name);
      // Passing over a link would hide a file from the grading, and following it could seal any file of the machine.
      if (entry.isSymbolicLink() && (named || mayHold(name)))
        throw new Error(`${name} is a link, which is never followed`);
      if (!named && !isZip(name)) continue;
      if (!entry.isFile()) throw new Error(`${name} is not an ordinary file`);
      const { size, mtimeMs, ino } = await lstat(path);
      const version = `${ino} ${size} ${mtimeMs}`;
      if (named) add({ name, size, version, read: () => readFile(path, { flag: NO_LINK }) });
      else for (const file of await listZipped(path, name, version)) if (isSealed(file.name)) add(file);
    }
  }

  await enter(root, '', 0);
  return listed.sort((a, b) => compareText(a.name, b.name));
}

async function isWhole(files: Map<string, Buffer>, rules: SaveRules): Promise<boolean> {
  const kindsOf = fileMatcher(rules);
  try {
    for (const [name, bytes] of files) {
      for (const { reading, companion } of kindsOf(name))
        await parseSave(reading, unpack(bytes), companion ? files.get(companion) : undefined);
    }
    return true;
  } catch (error) {
    if (error instanceof SaveDamage) return false;
    throw error;
  }
}

async function readSettled(root: string, rules: SaveRules): Promise<Map<string, Buffer>> {
  for (let tries = 1; ; tries++) {
    try {
      const before = await listSave(root, rules);
      const files = new Map<string, Buffer>();
      for (const { name, read } of before) files.set(name, await read());
      if (tries === TRIES) return files;
      await sleep(QUIET_MS);
      const still = JSON.stringify(await listSave(root, rules)) === JSON.stringify(before);
      if (still && (await isWhole(files, rules))) return files;
    } catch (error) {
      const mayPass =
        error instanceof SaveDamage ||
        error instanceof ProblemError ||
        ['ENOENT', 'EBUSY'].includes(errnoOf(error) ?? '');
      if (tries === TRIES || !mayPass) throw error;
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
    throw new UsageError(`Cannot read the save in ${folder}: ${causeOf(error).replace(/\.$/, '')}.`, {
      code: readFailureCode(error),
      cause: error,
    });
  }
}

const isEmptyFolder = (path: string) =>
  readdir(path).then(
    (names) => names.every(isLitter),
    () => false,
  );

/** The save as it was before play, which has no files unless a folder with something in it is given. */
export async function snapshotStart(folder: string | undefined, rules: SaveRules): Promise<Map<string, Buffer>> {
  if (folder === undefined || (await isEmptyFolder(folder))) return new Map();
  // The wrong folder would pass for an empty start, and rungs that the save already had would pay.
  return snapshotSave(folder, rules, { mustFind: true });
}
