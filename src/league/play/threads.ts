import { availableParallelism } from 'node:os';
import type { FastifyBaseLogger } from 'fastify';
import type { Piscina } from 'piscina';
import type { HostJob } from '../../record/hosts/host.js';
import type { CellSpec } from '../../record/hosts/table.js';
import type { League } from '../league.js';
import { startServerThreads } from '../threads.js';
import type { KeeperData } from './keeper.worker.js';

/** Each thread has many episodes at once, and a new one goes to the thread that has the fewest. */
const SHARED = { concurrentTasksPerWorker: 100_000 };

/**
 * No kind shares a thread with another. A game that waits goes as fast as its player, and a desktop's picture takes
 * many times as long to compress as an engine's.
 */
function kindOf({ spec, pace, timing }: HostJob<CellSpec>) {
  if (spec.host !== 'engine') return 'desktops';
  return pace.mode === 'ticks' || timing === 'none' ? 'turns' : 'clocks';
}

export type Threads = ReturnType<typeof playThreads>;

/** The threads of a server's play, each kind started on first use. */
export function playThreads({ folder, settings }: League, log: FastifyBaseLogger) {
  const pools = new Map<string, Promise<Piscina>>();
  function pool(kind: string, start: () => Promise<Piscina>): Promise<Piscina> {
    const started = pools.get(kind) ?? start();
    pools.set(kind, started);
    return started;
  }
  const workerData: KeeperData = { folder, places: settings };
  return {
    keeper: () => pool('keeper', () => startServerThreads(log, 'keeper', 1, { ...SHARED, workerData })),
    clocks(job: HostJob<CellSpec>): Promise<Piscina> {
      const kind = kindOf(job);
      const count = kind === 'clocks' ? availableParallelism() : Math.ceil(availableParallelism() / 2);
      // The x11 package closes a file in a way that Node does not see, and Node would close that number again.
      return pool(kind, () => startServerThreads(log, 'clock', count, { ...SHARED, trackUnmanagedFds: false }));
    },
    async close(): Promise<void> {
      for (const each of pools.values()) await (await each).destroy();
    },
  };
}
