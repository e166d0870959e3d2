import { availableParallelism } from 'node:os';
import { UsageError } from '../model/errors.js';

/** How many jobs to run at once: one for each core by default. @throws UsageError unless it is a whole number above 0. */
export function jobCount(jobs: number = availableParallelism()): number {
  if (!Number.isInteger(jobs) || jobs < 1)
    throw new UsageError((option) => `${option('jobs')} must be a whole number, 1 or more.`);
  return jobs;
}
