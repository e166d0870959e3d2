import { MessageChannel, receiveMessageOnPort } from 'node:worker_threads';
import type { LiveEngine } from '../model/engine.js';
import { type PackedError, unpackError } from '../system/packed-error.js';
import { startThreads } from '../system/threads.js';
import { type Simulation, simulate } from './hosts/engine/built-in.js';
import type { Lines } from './journal.js';
import { type Played, type PlayJob, playEpisode } from './play.js';

/** Where episodes are played. They are always written and signed in the calling thread. */
export interface Runner {
  simulate(job: Simulation): ReturnType<typeof simulate>;
  play(job: PlayJob, emit: (lines: Lines) => void): Promise<Played>;
  close(): Promise<void>;
}

export function inThisThread(own?: LiveEngine): Runner {
  return {
    simulate: (job) => simulate(job, own),
    play: (job, emit) => playEpisode(job, emit, own),
    close: async () => {},
  };
}

/** A referee on a thread of its own never waits for the disk or a signature, its own or another episode's. */
export async function onThreads(threads: number): Promise<Runner> {
  // The x11 package closes a file in a way that Node does not see, and Node would close that number again.
  const pool = await startThreads('play', threads, { trackUnmanagedFds: false });
  return {
    simulate: (job) => pool.run(job),
    async play(job, emit) {
      const { port1: inbox, port2: port } = new MessageChannel();
      const unwritable = new AbortController();
      const { signal } = unwritable;
      inbox.on('message', (lines: Lines) => {
        try {
          if (!signal.aborted) emit(lines);
        } catch (error) {
          unwritable.abort(error);
        }
      });
      try {
        const played: Played | PackedError = await pool.run(
          { job, port },
          { name: 'play', transferList: [port], signal },
        );
        signal.throwIfAborted();
        for (let last = receiveMessageOnPort(inbox); last; last = receiveMessageOnPort(inbox)) emit(last.message);
        if ('packedError' in played) throw unpackError(played);
        return played;
      } catch (error) {
        throw signal.aborted ? signal.reason : error;
      } finally {
        inbox.close();
      }
    },
    close: () => pool.destroy(),
  };
}
