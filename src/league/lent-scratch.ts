// A thread that is ended, or runs out of memory, removes nothing. So its files go in a folder that another lends it.
import { makeScratch } from '../system/scratch.js';

/** A job, with the folder for all its temporary files. */
export type WithScratch<Job> = Job & { scratch: string };

/** Lends a job a folder for as long as its thread is at work on it. @throws UsageError */
export async function lendScratch<Job, T>(parent: string, job: Job, run: (job: WithScratch<Job>) => Promise<T>) {
  const scratch = makeScratch(parent);
  try {
    return await run({ ...job, scratch: scratch.path });
  } finally {
    await scratch.removeInBackground();
  }
}

/** Makes it the system's temporary folder for this thread alone, which must have no other job. */
export function borrowScratch({ scratch }: WithScratch<unknown>): string {
  Object.assign(process.env, { TMPDIR: scratch, TEMP: scratch });
  return scratch;
}
