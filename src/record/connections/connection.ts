import type { Ending } from '../../model/generated/episode.js';
import type { Launch } from '../agent/launch.js';
import type { Briefing, PlaySession, Timing } from '../session.js';

/** Carries pictures to an agent and inputs from it. It knows nothing of hosts, logs or seals. */
export interface Connection<Agent = Launch> {
  timing: Exclude<Timing, 'none'>;
  /** Starts the agent for one episode. The clock is not running yet. */
  connect(agent: Agent, briefing: Briefing): ConnectedAgent | Promise<ConnectedAgent>;
}

export interface ConnectedAgent {
  /** Waits until it can play. Gives why it never could, if so. */
  ready?(): Promise<Ending | undefined>;
  /** Drives the session. The episode lasts until the session ends, whether or not this has returned. */
  play(session: PlaySession): Promise<void>;
  /** Ends all that `connect` started. Gives the end of the agent's standard error. */
  stop?(): Promise<string>;
}
