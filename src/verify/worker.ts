import type { RunningWorker, WorkerOptions } from './queue/serve.js';

export type { RunningWorker, WorkerOptions };

/** Checks episodes from a queue until it is closed. Only this loads BullMQ. @throws UsageError with no Redis. */
export async function startWorker(options: WorkerOptions): Promise<RunningWorker> {
  return (await import('./queue/serve.js')).serveQueue(options);
}
