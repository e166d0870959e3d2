import { cpSync, existsSync, lstatSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { errnoOf } from '../model/errors.js';
import { cannotWrite } from './write-whole.js';

/** A rename cannot leave its file system, and a mount point cannot be removed. */
const AT_A_MOUNT = ['EXDEV', 'EBUSY'];

/** A pipe or a socket holds nothing, and cannot be copied. */
function hasContent(path: string): boolean {
  const stats = lstatSync(path);
  return stats.isFile() || stats.isDirectory() || stats.isSymbolicLink();
}

/** Part of a copy would be taken for all of it, so none is left. */
function copyWhole(from: string, to: string): void {
  try {
    cpSync(from, to, { recursive: true, verbatimSymlinks: true, filter: hasContent });
  } catch (error) {
    for (const name of existsSync(to) ? readdirSync(from) : [])
      rmSync(join(to, name), { recursive: true, force: true });
    throw error;
  }
}

/** Puts a folder in another's place: in one step where it can, and by a copy where a mount is in the way. @throws UsageError */
export function moveFolder(from: string, to: string): void {
  try {
    try {
      rmSync(to, { recursive: true, force: true });
      renameSync(from, to);
    } catch (error) {
      if (!AT_A_MOUNT.includes(errnoOf(error) ?? '')) throw error;
      copyWhole(from, to);
      rmSync(from, { recursive: true, force: true });
    }
  } catch (error) {
    throw cannotWrite(to, error);
  }
}
