import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { lock } from '../../formats/native/write/lock.js';
import { WORK_FOLDER } from '../../store/source.js';
import { makeFolder } from '../../system/write-whole.js';
import type { CaptureJob } from './job.js';

const PATIENCE_MS = 60_000;

// The request only stops a capture, as Ctrl-C does. Closing the episode takes the key, which the asker brings.
const requestPath = ({ options, id }: CaptureJob) => join(options.out, WORK_FOLDER, `stop.${id}`);

export function stopRequested(job: CaptureJob): boolean {
  return existsSync(requestPath(job));
}

export function forgetStopRequest(job: CaptureJob): void {
  rmSync(requestPath(job), { force: true });
}

/** Asks a capture of this cell, if one is running in any process, to stop, and waits until it has. */
export async function requestStop(job: CaptureJob): Promise<void> {
  const ask = () => {
    makeFolder(dirname(requestPath(job)));
    writeFileSync(requestPath(job), '');
  };
  // The lock keeps the work folder in place. The request is renewed, as a capture that is starting clears it.
  const asking = await lock(job.options.out, `the end of ${job.id}`, 0);
  let again: NodeJS.Timeout | undefined;
  try {
    ask();
    again = setInterval(ask, 200);
    (await lock(job.options.out, job.id, PATIENCE_MS)).release();
  } finally {
    clearInterval(again);
    forgetStopRequest(job);
    asking.release();
  }
}
