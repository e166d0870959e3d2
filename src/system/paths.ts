import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { UsageError, type Wording } from '../model/errors.js';

/** The absolute path with links followed, as far as it exists. */
export function realPath(path: string): string {
  const whole = resolve(path);
  return existsSync(whole) ? realpathSync(whole) : join(realPath(dirname(whole)), basename(whole));
}

/** Undefined where there is no such file, or its disk does not number them. */
function identityOf(path: string): string | undefined {
  const stats = existsSync(path) ? statSync(path, { bigint: true }) : undefined;
  return stats?.ino ? `${stats.dev} ${stats.ino}` : undefined;
}

/** Names alone cannot tell: on macOS and Windows, those that differ in case lead to one file. */
export function isSameFile(one: string, other: string): boolean {
  const identity = identityOf(one);
  return identity === undefined ? realPath(one) === realPath(other) : identity === identityOf(other);
}

/** Whether a path is the folder or lies in it, with links followed. Neither need exist. */
export function isWithin(path: string, folder: string): boolean {
  return pathAndAbove(realPath(path)).some((each) => isSameFile(each, folder));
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
