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

export function isReadyLine(line: Buffer): boolean {
  try {
    return parseJson(line, isReady, 'The first line').ready;
  } catch {
    return false;
  }
}

/** Never throws: whatever is wrong with a reply is the agent's fault. */
export function parseReply(line: Buffer, asked: Pick<Observation, 'nonce' | 'actions'>): Answer {
  try {
    const { nonce, action, actions } = parseJson(line, isReply, 'The reply');
    if (nonce !== asked.nonce) return faultOf('protocol-error', "The reply does not repeat the observation's nonce.");
    return answerOf(action !== undefined && actions ? null : (action ?? actions), asked.actions);
  } catch (error) {
    return faultOf('protocol-error', messageOf(error));
  }
}
