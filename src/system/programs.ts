import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import which from 'which';
import { causeOf } from './user-file.js';

const PATIENCE_MS = 30_000;

/** Arguments that show whether bubblewrap works. It may be installed and refused its namespaces, as in many containers. */
export const BUBBLEWRAP_TRIAL = ['--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', '/bin/sh', '-c', ''];

/** The file that a shell would run for this word. */
export function findProgram(word: string, path = process.env.PATH ?? ''): string | undefined {
  const found = which.sync(word, { path, nothrow: true });
  return found === null ? undefined : resolve(found);
}

/** Runs a short check to its end. `said` is the last line of its output or, if it failed, of its errors. */
export function tryProgram(program: string, args: readonly string[]): { ok: boolean; said: string; output: string } {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: 'utf8', timeout: PATIENCE_MS });
  if (error) return { ok: false, said: causeOf(error), output: '' };
  return { ok: status === 0, said: (status === 0 ? stdout : stderr).trim().split('\n').at(-1) ?? '', output: stdout };
}
