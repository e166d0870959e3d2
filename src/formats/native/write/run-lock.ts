import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { WORK_FOLDER } from '../../../store/source.js';
import { RUN_SEAL } from '../layout.js';
import { lock } from './lock.js';

const RUN_PATIENCE_MS = 120_000;

/** A file or folder that is whole, and about to take its place. If a crash comes first, the next writer moves it. */
export const readyPath = (run: string, name: string) => join(run, WORK_FOLDER, `ready.${name}`);

export function moveReady(run: string): void {
  for (const ready of readdirSync(join(run, WORK_FOLDER)).filter((name) => name.startsWith('ready.'))) {
    const name = ready.slice('ready.'.length);
    if (existsSync(join(run, name))) rmSync(readyPath(run, name), { recursive: true });
    else renameSync(readyPath(run, name), join(run, name));
  }
}

/** Does one step that changes the run as a whole, while no other writer does. */
export async function holdingRun<T>(folder: string, work: (scratch: string) => T): Promise<T> {
  const held = await lock(folder, RUN_SEAL, RUN_PATIENCE_MS);
  try {
    return work(held.scratch);
  } finally {
    held.release();
  }
}
