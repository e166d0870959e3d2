import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { cannotWrite, makeFolder } from './write-whole.js';

// A folder may hold the user's own files too, so it cannot be swapped whole. The new files are made in a folder within
// it, and one rename of that puts them all in force. They then move to their places, and readers look in both.

const IN_FORCE = '.tickproof-next';
const STAGED = '.tickproof-staged-';

/** Whether a folder's entry is one of those that `writeTogether` works in. */
export function isStaging(name: string): boolean {
  return name === IN_FORCE || name.startsWith(STAGED);
}

/** Where to read a file that `writeTogether` wrote, even if it was killed. */
export function currentPath(folder: string, name: string): string {
  const waiting = join(folder, IN_FORCE, name);
  return existsSync(waiting) ? waiting : join(folder, name);
}

function moveIntoPlace(folder: string): void {
  const from = join(folder, IN_FORCE);
  if (!existsSync(from)) return;
  for (const file of readdirSync(from, { recursive: true, withFileTypes: true }).filter((each) => each.isFile())) {
    const name = relative(from, join(file.parentPath, file.name));
    makeFolder(dirname(join(folder, name)));
    renameSync(join(from, name), join(folder, name));
  }
  rmSync(from, { recursive: true });
}

/**
 * Replaces files of one folder as one: `currentPath` gives all the old ones or all the new. `onReady` is called when
 * the new ones are on the disk, and not yet in force. @throws UsageError
 */
export function writeTogether(
  folder: string,
  files: Iterable<[string, Uint8Array | string]>,
  onReady: () => void,
): void {
  const staged = join(folder, STAGED + randomBytes(6).toString('hex'));
  let current = folder;
  try {
    makeFolder(folder);
    moveIntoPlace(folder);
    for (const left of readdirSync(folder).filter(isStaging)) rmSync(join(folder, left), { recursive: true });
    for (const [name, data] of files) {
      current = join(folder, name);
      makeFolder(dirname(join(staged, name)));
      writeFileSync(join(staged, name), data, { flush: true });
    }
    current = folder;
    onReady();
    renameSync(staged, join(folder, IN_FORCE));
    moveIntoPlace(folder);
  } catch (error) {
    if (existsSync(staged)) rmSync(staged, { recursive: true });
    throw cannotWrite(current, error);
  }
}
