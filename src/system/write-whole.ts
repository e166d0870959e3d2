import { randomBytes } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { onExit } from 'signal-exit';
import { errnoOf, UsageError } from '../model/errors.js';
import { IS_WINDOWS } from './platform.js';
import { causeOf } from './user-file.js';

interface WriteOptions {
  /** A folder on the same disk, for the file while it is not whole. The default is beside it. */
  scratch?: string;
  /** Fail, and not replace, if the file is there. */
  exclusive?: boolean;
}

function partialPath(path: string, folder = dirname(path)): string {
  return join(folder, `.${basename(path)}.${randomBytes(6).toString('hex')}.partial`);
}

/** A system error as the user should see it. Any other error is returned as it is. */
export function cannotWrite(path: string, error: unknown): unknown {
  if (errnoOf(error) === undefined) return error;
  return new UsageError(`Cannot write ${path}: ${causeOf(error)}.`, { code: 'io', cause: error });
}

/** Makes a folder and those above it. Node's own way calls a read-only disk a missing folder, and hangs in `/proc`. */
export function makeFolder(path: string, mode?: number): void {
  if (dirname(path) !== path && !existsSync(dirname(path))) makeFolder(dirname(path), mode);
  try {
    mkdirSync(path, { mode });
  } catch (error) {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw error;
  }
}

/** Puts a file's or a folder's contents on the disk, so that they outlast a power cut. */
export function flushPath(path: string): void {
  // Windows flushes only what is open for writing, which a folder never is.
  if (IS_WINDOWS && statSync(path).isDirectory()) return;
  const descriptor = openSync(path, IS_WINDOWS ? 'r+' : 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Writes files so that each is whole, and none is touched unless all could be written. @throws UsageError */
export function writeAllWhole(
  files: Iterable<[path: string, data: Uint8Array | string, mode?: number]>,
  options: WriteOptions = {},
): void {
  const staged = new Map<string, string>();
  let current = '';
  try {
    for (const [path, data, mode] of files) {
      current = path;
      makeFolder(dirname(path));
      const partial = partialPath(path, options.scratch);
      staged.set(path, partial);
      writeFileSync(partial, data, { flush: true, mode });
    }
    for (const [path, partial] of staged) {
      current = path;
      (options.exclusive ? linkSync : renameSync)(partial, path);
    }
  } catch (error) {
    throw cannotWrite(current, error);
  } finally {
    for (const partial of staged.values()) rmSync(partial, { force: true });
  }
}

/** Writes a file so that it is either all there or unchanged. @throws UsageError */
export function writeWhole(path: string, data: Uint8Array | string, options: WriteOptions = {}): void {
  writeAllWhole([[path, data]], options);
}

/** Writes a file that the user keeps and edits. Its mode stays, and so does a link that leads to it. */
export function rewriteWhole(path: string, data: string): void {
  const before = statSync(path, { throwIfNoEntry: false });
  writeAllWhole([before ? [realpathSync(path), data, before.mode] : [path, data]]);
}

/** @throws UsageError where the path has a file already, and its start does not match `kind`. */
export function checkReplaceable(path: string, kind: RegExp, what: string, given = 'out'): void {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return;
  const descriptor = openSync(path, 'r');
  const start = Buffer.alloc(4096);
  const length = readSync(descriptor, start);
  closeSync(descriptor);
  if (length > 0 && !kind.test(start.toString('latin1')))
    throw new UsageError(`${path} is there already, and is not ${what}.`, {
      code: 'conflict',
      hint: (option) => `Choose another ${option(given)}.`,
    });
}

/** Writes whole a file that takes a while to make. `write` fills the path that it is given. */
export async function writeWholeWith(path: string, write: (partial: string) => Promise<void>): Promise<void> {
  const partial = partialPath(path);
  let discard = () => {};
  const forget = onExit(() => discard());
  try {
    makeFolder(dirname(path));
    discard = () => rmSync(partial, { force: true });
    await write(partial);
    flushPath(partial);
    renameSync(partial, path);
  } catch (error) {
    throw cannotWrite(path, error);
  } finally {
    forget();
    discard();
  }
}
