import { MessageChannel, receiveMessageOnPort } from 'node:worker_threads';
import type { LiveEngine } from '../model/engine.js';
import { packagePath } from '../system/home.js';
import type { AgentFunction } from './agent/agent.js';
import type { Launch } from './agent/launch.js';
import { type Simulation, simulate } from './built-in.js';
import { liveEngine } from './fixtures.js';
import type { Lines } from './match.js';
import { type LiveJob, type Played, playLive } from './play-live.js';

/** Where episodes are played. They are always written and signed in the calling thread. */
export interface Tables {
  simulate(job: Simulation): Promise<ReturnType<typeof simulate>>;
  play(job: LiveJob, player: Launch | AgentFunction, emit: (lines: Lines) => void): Promise<Played>;
  close(): Promise<void>;
}

export function inThisThread(own?: LiveEngine): Tables {
  return {
    simulate: async (job) => simulate(await liveEngine(job.fixture.engine, own), job),
    play: async (job, player, emit) => playLive(await liveEngine(job.fixture.engine, own), job, player, emit),
    close: async () => {},
  };
}

/** A referee on a thread of its own never waits for the disk or a signature, its own or another episode's. */
export async function onThreads(threads: number): Promise<Tables> {
  const { Piscina } = await import('piscina');
  const filename = packagePath('dist', 'play.worker.js');
  const pool = new Piscina({
    filename,
    minThreads: threads,
    maxThreads: threads,
    atomics: 'disabled',
    recordTiming: false,
  });
  return {
    simulate: (job) => pool.run(job),
    async play(job, launch, emit) {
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
        const played: Played = await pool.run({ job, launch, port }, { name: 'live', transferList: [port], signal });
        signal.throwIfAborted();
        for (let last = receiveMessageOnPort(inbox); last; last = receiveMessageOnPort(inbox)) emit(last.message);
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
