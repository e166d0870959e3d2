import { US_PER_SECOND } from '../formats/native/clock.js';
import type { LiveEngine } from '../model/engine.js';
import type { Ending, ReplayClaim } from '../model/generated/episode.js';
import { type AgentFunction, agentOf } from './agent/agent.js';
import type { Launch } from './agent/launch.js';
import { startAgent } from './agent/process.js';
import { type Fixture, type Lines, Match } from './match.js';
import { type Past, restore } from './past.js';
import { referee, type Terms } from './referee.js';

export interface LiveJob extends Terms {
  fixture: Fixture;
  /** What the episode's logs hold already. */
  past: Past;
}

export interface Played {
  ended: Ending;
  claim: ReplayClaim;
  wallSeconds: number | null;
  /** The end of the agent's standard error. It is never sealed. */
  said?: string;
}

/** Plays one episode in real time. `emit` gets the lines that come after its past. */
export async function playLive(
  live: LiveEngine,
  job: LiveJob,
  player: Launch | AgentFunction,
  emit: (lines: Lines) => void,
): Promise<Played> {
  const info = live.games[job.fixture.game];
  if (!info) throw new Error('A fixture was made for a game that its engine does not have.');
  const match = new Match(live, job.fixture);
  restore(match, job.past, job.pace);
  match.takeLines();

  function conclude(ended: Ending): Played {
    emit(match.takeLines());
    return { ended, claim: match.claim(), wallSeconds: match.wallUs(job.pace) / US_PER_SECOND };
  }
  // An interruption that came after the end gives the agent no second try.
  const ended = job.past.decisions.at(-1)?.fault ?? (match.over ? ({ how: 'game-over' } as const) : undefined);
  if (ended) return conclude(ended);
  if (typeof player === 'function') return conclude(await referee(match, info, agentOf(player), job, emit));

  const agent = startAgent(player);
  let played: Played;
  let said: string;
  try {
    played = conclude((await agent.started()) ?? (await referee(match, info, agent, job, emit)));
  } finally {
    said = await agent.stop();
  }
  return { ...played, said };
}
