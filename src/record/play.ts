import type { EpisodeEnd } from '../formats/native/write/episode-writer.js';
import type { LiveEngine } from '../model/engine.js';
import type { Ending } from '../model/generated/episode.js';
import { deferred } from '../system/within.js';
import type { Pause } from './agent/launch.js';
import type { ConnectedAgent } from './connections/connection.js';
import { type AgentSpec, connect } from './connections/table.js';
import type { HostedEpisode, HostJob } from './hosts/host.js';
import { type CellSpec, HOSTS } from './hosts/table.js';
import type { Lines } from './journal.js';

export interface PlayJob extends HostJob<CellSpec> {
  agent: AgentSpec;
}

/** An episode's end, or why it stays open. `said` is the end of the agent's own output, which is never sealed. */
export type Played = ({ end: EpisodeEnd } | { pause: Pause }) & { said?: string };

async function playToEnd({ session }: HostedEpisode, agent: ConnectedAgent, paused: Promise<Pause>) {
  // An agent that has seen nothing has nothing to pause.
  const tooSoon = paused.then(({ why }): Ending => ({ how: 'agent-never-started', cause: why }));
  const neverStarted = await Promise.race([agent.ready?.(), tooSoon]);
  if (neverStarted) return neverStarted;
  await session.start();
  const drained = paused.finally(() => agent.drain?.());
  return Promise.race([session.ended, drained, agent.play(session).then(() => session.ended)]);
}

/** Plays one episode of this machine in real time. */
export async function playEpisode(job: PlayJob, emit: (lines: Lines) => void, own?: LiveEngine): Promise<Played> {
  return playHosted(await HOSTS[job.spec.host].open(job, emit, own), job.agent);
}

/** This is the one place where a host and a connection meet. */
export async function playHosted(hosted: HostedEpisode, spec: AgentSpec): Promise<Played> {
  const { promise: paused, resolve: onPause } = deferred<Pause>();
  let ended: Ending | Pause | undefined = hosted.session.ending;
  let agent: ConnectedAgent | undefined;
  try {
    if (!ended) {
      agent = await connect(spec, hosted.session.briefing, onPause);
      ended = await playToEnd(hosted, agent, paused);
    }
  } catch (error) {
    await Promise.allSettled([hosted.close(), agent?.stop?.()]);
    throw error;
  }
  const [evidence, said] = await Promise.all([hosted.close(), agent?.stop?.()]);
  return 'how' in ended ? { end: { origin: 'live', ended, ...evidence }, said } : { pause: ended, said };
}
