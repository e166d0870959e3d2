import type { Piscina } from 'piscina';
import { packagePath } from './home.js';

type PoolOptions = Pick<Piscina['options'], 'resourceLimits' | 'workerData'>;

/** That many threads, each running `dist/<name>.worker.js`. */
export async function startThreads(name: string, threads: number, options: PoolOptions = {}): Promise<Piscina> {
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
