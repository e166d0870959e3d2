import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { UsageError, type Wording } from '../model/errors.js';

/** The absolute path with links followed, as far as it exists. */
export function realPath(path: string): string {
  const whole = resolve(path);
  return existsSync(whole) ? realpathSync(whole) : join(realPath(dirname(whole)), basename(whole));
}

/** Whether a path is the folder or lies in it, with links followed. Neither need exist. */
export function isWithin(path: string, folder: string): boolean {
  return join(realPath(path), sep).startsWith(join(realPath(folder), sep));
}

/** Nothing is ever written into evidence. @throws UsageError where `out` is a run, or lies in one. */
export function checkOutside(
  out: string,
  runs: readonly { shown: string; folder: string | null }[],
  hint: Wording = 'Give a path outside it.',
): void {
  const inside = runs.find(({ shown, folder }) => isWithin(out, folder ?? shown));
  if (inside) throw new UsageError(`${out} would be written into the evidence (${inside.shown}).`, { hint });
}

/** A path, and then each folder above it. */
export function pathAndAbove(path: string): string[] {
  return path === dirname(path) ? [path] : [path, ...pathAndAbove(dirname(path))];
}
