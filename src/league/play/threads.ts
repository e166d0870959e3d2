import { availableParallelism } from 'node:os';
import type { Piscina } from 'piscina';
import { startThreads } from '../../system/threads.js';
import type { League } from '../league.js';
import type { KeeperData } from './keeper.worker.js';

/** Each thread has many episodes at once, and a new one goes to the thread that has the fewest. */
const SHARED = { concurrentTasksPerWorker: 100_000 };

export type Threads = ReturnType<typeof playThreads>;

/** The threads of a server's play, each kind started on first use. */
export function playThreads({ folder, settings }: League) {
  const pools = new Map<string, Promise<Piscina>>();
  function pool(kind: string, start: () => Promise<Piscina>): Promise<Piscina> {
    // A thread that dies fails its episodes, which report it.
    const started = pools.get(kind) ?? start().then((threads) => threads.on('error', () => {}));
    pools.set(kind, started);
    return started;
  }
  const workerData: KeeperData = { folder, places: settings };
  return {
    keeper: () => pool('keeper', () => startThreads('keeper', 1, { ...SHARED, workerData })),
    /** A game that waits goes as fast as its player, so it never shares a thread with one on a clock. */
    clocks: (waits: boolean) =>
      pool(waits ? 'turns' : 'clocks', () =>
        startThreads('clock', waits ? Math.ceil(availableParallelism() / 2) : availableParallelism(), SHARED),
      ),
    async close(): Promise<void> {
      for (const each of pools.values()) await (await each).destroy();
    },
  };
}
