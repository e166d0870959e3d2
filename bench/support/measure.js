import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const BIN = fileURLToPath(new URL('../../bin/tickproof', import.meta.url));

/** A temporary folder, which goes when the benchmark ends. Commands run in it, with a key of their own. */
export const work = mkdtempSync(join(tmpdir(), 'tickproof-bench-'));
process.on('exit', () => rmSync(work, { recursive: true, force: true }));

export const ENV = { ...process.env, XDG_CONFIG_HOME: join(work, 'config') };

/**
 * Runs a command under GNU time. Gives wall and CPU seconds, children included, and the peak memory in MB of its
 * largest process. It throws on an exit code that is not expected, so that a failure is never timed as a success.
 */
export function measure(command, { codes = [0], env = {} } = {}) {
  const report = join(work, 'time.txt');
  const began = performance.now();
  const result = spawnSync('/usr/bin/time', ['-q', '-o', report, '-f', '%U %S %M', ...command], {
    cwd: work,
    env: { ...ENV, ...env },
    encoding: 'utf8',
    maxBuffer: 1 << 30,
  });
  const wall = (performance.now() - began) / 1000;
  if (result.error) throw new Error(`Benchmarks need GNU time (Debian: apt-get install time): ${result.error.message}`);
  if (!codes.includes(result.status)) throw new Error(`${command.join(' ')} gave ${result.status}: ${result.stderr}`);
  const [user, system, kilobytes] = readFileSync(report, 'utf8').trim().split(' ').map(Number);
  return { wall, cpu: user + system, megabytes: kilobytes / 1024, stdout: result.stdout };
}

export const tickproof = (args, options) => measure([process.execPath, BIN, ...args], options);

/** The run with the median wall time. */
export function medianOf(times, run) {
  return Array.from({ length: times }, run).sort((a, b) => a.wall - b.wall)[times >> 1];
}
