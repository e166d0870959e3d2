import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Ending } from '../../model/generated/episode.js';
import type { Launch } from '../agent/launch.js';
import { type Briefing, type Observation, type PlaySession, playerFault, type Timing } from '../session.js';

/** Carries pictures to an agent and inputs from it. It knows nothing of hosts, logs or seals. */
export interface Connection<Agent = Launch> {
  timing: Exclude<Timing, 'none'>;
  /** Called before a run has any file. @throws UsageError if this machine lacks what it needs. */
  check?(): void;
  /** Starts the agent for one episode. The clock is not running yet. */
  connect(agent: Agent, briefing: Briefing): ConnectedAgent | Promise<ConnectedAgent>;
}

export interface ConnectedAgent {
  /** Waits until it can play. Gives why it never could, if so. */
  ready?(): Promise<Ending | undefined>;
  /** Drives the session. The episode lasts until the session ends, whether or not this has returned. */
  play(session: PlaySession): Promise<void>;
  /** After a pause, gives the session what the agent had already sent. Only where an input gets no answer. */
  drain?(): Promise<unknown>;
  /** Ends all that `connect` started. Gives the end of the agent's standard error. */
  stop?(): Promise<string>;
}

export type Reply = { actions: string[] } | { fault: Ending };

export const protocolError = (cause: string) => ({ fault: playerFault('protocol-error', cause) });

/** Checks that a choice is of the kind that the game takes. The game itself judges each action. */
export function checkChoice(choice: unknown, names: Observation['actions']): Reply {
  if (names) {
    if (typeof choice === 'number' && names[choice] !== undefined) return { actions: [String(choice)] };
    return protocolError(`This game takes one "action", a whole number from 0 to ${names.length - 1}.`);
  }
  if (Array.isArray(choice) && choice.every((action) => typeof action === 'string')) return { actions: [...choice] };
  return protocolError('This game takes "actions", a list of strings that may be empty.');
}

/** Drives a session for an agent that gives one reply to each observation. */
export function askAndWait(ask: (observation: Observation) => Promise<Reply>) {
  return async (session: PlaySession): Promise<void> => {
    for (let observation = await session.observe(); observation; observation = await session.observe()) {
      const reply = await ask(observation);
      if ('fault' in reply) return session.fail(reply.fault);
      session.act(reply.actions);
      await session.advance();
      // An agent in this process may never yield, and signals and other episodes must still be heard.
      await nextTurn();
    }
  };
}
