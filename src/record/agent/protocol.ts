import { messageOf } from '../../model/errors.js';
import { validate as isReady } from '../../model/generated/agent-ready.js';
import { validate as isReply } from '../../model/generated/agent-reply.js';
import type { ObservationLine } from '../../model/generated/observation.js';
import { parseJson } from '../../model/json.js';
import { encodePng } from '../png.js';
import { type Answer, answerOf, faultOf, type Observation } from './agent.js';

export function formatObservation({ frame, ...rest }: Observation): string {
  const protocol = rest.actions ? 'screenquest/1' : 'tickproof/1';
  const line: ObservationLine = { protocol, ...rest, image_png: encodePng(frame).toString('base64') };
  return `${JSON.stringify(line)}\n`;
}

/** The line itself is not quoted, since a cause is sealed and a stray print may hold a secret. */
export const STRAY_OUTPUT = 'Standard output is for the protocol alone, so print anything else to standard error.';

export function isReadyLine(line: Buffer): boolean {
  try {
    return parseJson(line, isReady, 'The first line').ready;
  } catch {
    return false;
  }
}

/** Never throws: whatever is wrong with a reply is the agent's fault. */
export function parseReply(line: Buffer, asked: Pick<Observation, 'nonce' | 'actions'>): Answer {
  if (!line.includes('"nonce"')) return faultOf('protocol-error', `It wrote a line with no "nonce". ${STRAY_OUTPUT}`);
  try {
    const { nonce, action, actions } = parseJson(line, isReply, 'The reply');
    if (nonce !== asked.nonce) return faultOf('protocol-error', "The reply does not repeat the observation's nonce.");
    return answerOf(action !== undefined && actions ? null : (action ?? actions), asked.actions);
  } catch (error) {
    return faultOf('protocol-error', messageOf(error));
  }
}
