import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { withHintInMessage } from '../../src/model/problems.js';
import { ROOT } from '../support/cli.js';

// A version manager's shim can take longer to start than a whole check.
export const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();

export const COUNTER = `'${python}' -B '${join(ROOT, 'tests/engines/counter.py')}'`;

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
    (error) => (error.problem ? withHintInMessage(error.problem) : error),
  );
