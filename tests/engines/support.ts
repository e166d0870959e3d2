import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/cli.js';

export const COUNTER = `python3 -B '${join(ROOT, 'tests/engines/counter.py')}'`;

/** A process that has ended and waits to be reaped does not count. */
export function isRunning(pid) {
  try {
    return !/\) [ZX]/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

export const problemOf = (promise) =>
  promise.then(
    () => null,
    (error) => error.problem ?? error,
  );
