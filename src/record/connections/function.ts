import { messageOf } from '../../model/errors.js';
import { type Observation, playerFault } from '../session.js';
import { askAndWait, type Connection, checkChoice } from './connection.js';

/** An agent in this process. It gives its actions, or an index for a game that lists `actions`. */
export type AgentFunction = (observation: Observation) => Choice | Promise<Choice>;
type Choice = readonly string[] | number;

export const threw = (error: unknown) => playerFault('agent-crashed', `It threw an error: ${messageOf(error)}`);

/** Clearing a fresh megabyte first would cost more than filling it. */
function copyOf(rgb: Uint8Array): Uint8Array {
  const copy = new Uint8Array(Buffer.allocUnsafeSlow(rgb.length).buffer);
  copy.set(rgb);
  return copy;
}

export const inProcess: Connection<AgentFunction> = {
  timing: 'responses',
  connect: (choose) => ({
    play: askAndWait(async ({ frame, ...rest }) => {
      try {
        const copy = { ...frame, rgb: copyOf(frame.rgb) };
        return checkChoice(await choose({ ...rest, frame: copy }), rest.actions);
      } catch (error) {
        return { fault: threw(error) };
      }
    }),
  }),
};
