import { workerData } from 'piscina';
import { openEngines } from '../formats/engines.js';
import type { EngineSettings } from '../model/engine.js';
import { type EpisodeJob, runJob } from './job.js';

export interface ThreadData {
  engines: EngineSettings;
  scratch: string;
}

const data: ThreadData = workerData;
const engines = openEngines(data.engines);

export default (job: EpisodeJob) => runJob(job, engines, data.scratch);

/**
 * Gives this thread's engines their time to exit, which ending the thread would not. A pool cannot address one
 * thread, so each takes one of these and waits for the rest, and none takes two.
 */
export async function close({ arrived, threads }: { arrived: Int32Array; threads: number }): Promise<void> {
  await engines.close();
  Atomics.add(arrived, 0, 1);
  Atomics.notify(arrived, 0);
  for (let seen = Atomics.load(arrived, 0); seen < threads; seen = Atomics.load(arrived, 0)) {
    if (Atomics.wait(arrived, 0, seen, 2000) === 'timed-out') return;
  }
}
