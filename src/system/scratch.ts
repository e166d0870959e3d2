import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onExit } from 'signal-exit';

export interface Scratch {
  path: string;
  remove(): void;
}

/** A private temporary folder, which also goes when the process is interrupted. */
export function makeScratch(parent: string = tmpdir()): Scratch {
  const path = mkdtempSync(join(parent, 'tickproof-'));
  const discard = () => rmSync(path, { recursive: true, force: true });
  const forget = onExit(discard);
  return {
    path,
    remove() {
      forget();
      discard();
    },
  };
}
