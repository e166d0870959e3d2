import { availableParallelism } from 'node:os';
import type { Piscina } from 'piscina';
import { UsageError } from '../model/errors.js';
import { packagePath } from './home.js';
import { optimiseAsUsual } from './v8.js';

/** How many jobs to run at once: one for each core by default. @throws UsageError unless it is a whole number above 0. */
export function jobCount(jobs: number = availableParallelism()): number {
  if (!Number.isInteger(jobs) || jobs < 1)
    throw new UsageError((option) => `${option('jobs')} must be a whole number, 1 or more.`);
  return jobs;
}

type PoolOptions = Partial<Pick<Piscina['options'], 'resourceLimits' | 'workerData' | 'maxThreads' | 'idleTimeout'>> & {
  trackUnmanagedFds?: boolean;
  concurrentTasksPerWorker?: number;
};

/** That many threads, each running `dist/<name>.worker.js`. */
export async function startThreads(name: string, threads: number, options: PoolOptions = {}): Promise<Piscina> {
  optimiseAsUsual();
  const { Piscina } = await import('piscina');
  return new Piscina({
    filename: packagePath('dist', `${name}.worker.js`),
    minThreads: threads,
    maxThreads: threads,
    // A thread that blocks between jobs would not hear from its child processes.
    atomics: 'disabled',
    recordTiming: false,
    ...options,
  });
}
