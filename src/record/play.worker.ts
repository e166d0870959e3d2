import type { MessagePort } from 'node:worker_threads';
import type { Launch } from './agent/launch.js';
import { type Simulation, simulate } from './built-in.js';
import { liveEngine } from './fixtures.js';
import { type LiveJob, playLive } from './play-live.js';

export async function simulated(job: Simulation) {
  return simulate(await liveEngine(job.fixture.engine), job);
}

export async function live({ job, launch, port }: { job: LiveJob; launch: Launch; port: MessagePort }) {
  return playLive(await liveEngine(job.fixture.engine), job, launch, (lines) => port.postMessage(lines));
}

export default simulated;
