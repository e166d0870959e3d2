import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { UsageError } from '../model/errors.js';

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

/** Nothing is ever written into evidence. @throws UsageError where `out` is a run, or lies in one. */
export function checkOutside(
  out: string,
  runs: readonly { shown: string; folder: string | null }[],
  advice = 'Give a path outside it.',
): void {
  const target = join(realPath(resolve(out)), '/');
  const inside = runs.find(({ shown, folder }) => target.startsWith(join(realPath(resolve(folder ?? shown)), '/')));
  if (inside) throw new UsageError(`${out} would be written into the evidence (${inside.shown}). ${advice}`);
}
