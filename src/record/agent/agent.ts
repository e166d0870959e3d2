import type { Frame } from '../../model/engine.js';
import { messageOf } from '../../model/errors.js';
import type { Ending } from '../../model/generated/episode.js';
import type { ObservationLine } from '../../model/generated/observation.js';

/** All that an agent is told. */
export interface Observation extends Omit<ObservationLine, 'protocol' | 'image_png'> {
  frame: Frame;
}

/** An agent in this process. It gives its actions, or an index for a game that lists `actions`. */
export type AgentFunction = (observation: Observation) => Choice | Promise<Choice>;
type Choice = readonly string[] | number;

export type Answer = { actions: string[] } | { fault: Ending };

/** The referee's side of an agent that has started. */
export interface Agent {
  /** Never rejects. The frame's bytes may change once this returns. */
  ask(observation: Observation): Promise<Answer>;
}

/** The cause of a game on a clock that ran to its end with no reply at all. It scores 0. */
export const NEVER_ANSWERED = 'The agent never answered.';

const LONGEST_CAUSE = 300;

export function faultOf(how: Ending['how'], cause: string): { fault: Ending } {
  // Through UTF-8, so that half a surrogate pair in what the agent wrote does not reach the sheet.
  const letters = [...Buffer.from(cause.slice(0, 2 * LONGEST_CAUSE + 1)).toString()];
  const more = letters.length > LONGEST_CAUSE ? '...' : '';
  return { fault: { how, cause: letters.slice(0, LONGEST_CAUSE).join('') + more } };
}

/** Checks that a choice is of the kind that the game takes. The game itself judges each action. */
export function answerOf(choice: unknown, names: Observation['actions']): Answer {
  if (names) {
    if (typeof choice === 'number' && names[choice] !== undefined) return { actions: [String(choice)] };
    return faultOf('protocol-error', `This game takes one "action", a whole number from 0 to ${names.length - 1}.`);
  }
  if (Array.isArray(choice) && choice.every((action) => typeof action === 'string')) return { actions: [...choice] };
  return faultOf('protocol-error', 'This game takes "actions", a list of strings that may be empty.');
}

export function agentOf(choose: AgentFunction): Agent {
  return {
    async ask({ frame, ...rest }) {
      try {
        return answerOf(await choose({ ...rest, frame: { ...frame, rgb: Uint8Array.from(frame.rgb) } }), rest.actions);
      } catch (error) {
        return faultOf('agent-crashed', `It threw an error: ${messageOf(error)}`);
      }
    },
  };
}
