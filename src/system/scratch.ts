import { mkdtempSync, rmSync, statfsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onExit } from 'signal-exit';
import { cannotWrite } from './write-whole.js';

const LEAST_FREE_BYTES = 256 * 1024;

export interface Scratch {
  path: string;
  remove(): void;
  /** For a thread that others wait for. */
  removeInBackground(): Promise<void>;
}

/** Whether a folder's disk has next to no room, or can take no more files. */
export function isFull(folder: string): boolean {
  const { blocks, bavail, bsize, files, ffree } = statfsSync(folder);
  return (blocks > 0 && bavail * bsize < LEAST_FREE_BYTES) || (files > 0 && ffree < 8);
}

function makeTemporary(parent: string, prefix: string): string {
  try {
    return mkdtempSync(join(parent, prefix));
  } catch (error) {
    throw cannotWrite(parent, error);
  }
}

/** A private temporary folder, which also goes when the process is interrupted. @throws UsageError */
export function makeScratch(parent: string = tmpdir(), prefix = 'tickproof-'): Scratch {
  const path = makeTemporary(parent, prefix);
  const discard = () => rmSync(path, { recursive: true, force: true });
  const forget = onExit(discard);
  return {
    path,
    remove() {
      forget();
      discard();
    },
    removeInBackground: () => rm(path, { recursive: true, force: true }).then(forget, () => {}),
  };
}
