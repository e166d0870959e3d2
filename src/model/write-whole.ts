import { randomBytes } from 'node:crypto';
import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** A name beside `path`, or in `folder`, for a file that is not whole yet. */
export function partialPath(path: string, folder = dirname(path)): string {
  return join(folder, `.${basename(path)}.${randomBytes(6).toString('hex')}.partial`);
}

/** Puts a file's or a folder's contents on the disk, so that they outlast a power cut. */
export function flushPath(path: string): void {
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Writes a file so that it is either all there or unchanged. `scratch` is a folder on the same disk. */
export function writeWhole(path: string, data: Uint8Array | string, options: { scratch?: string } = {}): void {
  mkdirSync(dirname(path), { recursive: true });
  const partial = partialPath(path, options.scratch);
  try {
    writeFileSync(partial, data, { flush: true });
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
}

/** The same for a file that takes a while to make. `write` fills the path that it is given. */
export async function writeWholeWith(path: string, write: (partial: string) => Promise<void>): Promise<void> {
  const { onExit } = await import('signal-exit');
  mkdirSync(dirname(path), { recursive: true });
  const partial = partialPath(path);
  const discard = () => rmSync(partial, { force: true });
  const forget = onExit(discard);
  try {
    await write(partial);
    flushPath(partial);
    renameSync(partial, path);
  } finally {
    forget();
    discard();
  }
}
