import { messageOf } from '../../model/errors.js';
import { type Observation, playerFault } from '../session.js';
import { askAndWait, type Connection, checkChoice } from './connection.js';

/** An agent in this process. It gives its actions, or an index for a game that lists `actions`. */
export type AgentFunction = (observation: Observation) => Choice | Promise<Choice>;
type Choice = readonly string[] | number;

export const threw = (error: unknown) => playerFault('agent-crashed', `It threw an error: ${messageOf(error)}`);

export const inProcess: Connection<AgentFunction> = {
  timing: 'responses',
  connect: (choose) => ({
    play: askAndWait(async ({ frame, ...rest }) => {
      try {
        const copy = { ...frame, rgb: Uint8Array.from(frame.rgb) };
        return checkChoice(await choose({ ...rest, frame: copy }), rest.actions);
      } catch (error) {
        return { fault: threw(error) };
      }
    }),
  }),
};
