import type { EpisodeEnd } from '../formats/native/write/episode-writer.js';
import type { LiveEngine } from '../model/engine.js';
import type { Ending } from '../model/generated/episode.js';
import type { ConnectedAgent } from './connections/connection.js';
import { type AgentSpec, connect } from './connections/table.js';
import type { HostedEpisode, HostJob } from './hosts/host.js';
import { type CellSpec, HOSTS } from './hosts/table.js';
import type { Lines } from './journal.js';

export interface PlayJob extends HostJob<CellSpec> {
  agent: AgentSpec;
}

export interface Played {
  end: EpisodeEnd;
  /** The end of the agent's standard error. It is never sealed. */
  said?: string;
}

async function playToEnd({ session }: HostedEpisode, agent: ConnectedAgent): Promise<Ending> {
  const neverStarted = await agent.ready?.();
  if (neverStarted) return neverStarted;
  session.start();
  return Promise.race([session.ended, agent.play(session).then(() => session.ended)]);
}

/** Plays one episode in real time. This is the one place where a host and a connection meet. */
export async function playEpisode(job: PlayJob, emit: (lines: Lines) => void, own?: LiveEngine): Promise<Played> {
  const hosted = await HOSTS[job.spec.host].open(job, emit, own);
  let ended = hosted.session.ending;
  let agent: ConnectedAgent | undefined;
  try {
    if (!ended) {
      agent = await connect(job.agent, hosted.session.briefing);
      ended = await playToEnd(hosted, agent);
    }
  } catch (error) {
    await Promise.allSettled([hosted.close(), agent?.stop?.()]);
    throw error;
  }
  const [evidence, said] = await Promise.all([hosted.close(), agent?.stop?.()]);
  return { end: { origin: 'live', ended, ...evidence }, said };
}
