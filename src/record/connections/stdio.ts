import { messageOf } from '../../model/errors.js';
import { validate as isReady } from '../../model/generated/agent-ready.js';
import { validate as isReply } from '../../model/generated/agent-reply.js';
import type { Ending } from '../../model/generated/episode.js';
import type { ObservationLine } from '../../model/generated/observation.js';
import { parseJson } from '../../model/json.js';
import { describeBytes, LIMITS } from '../../model/limits.js';
import { byteReader, endsLine } from '../../system/streams.js';
import { within } from '../../system/within.js';
import { GRACE_MS } from '../agent/process.js';
import { encodePng } from '../png.js';
import type { Briefing, Observation } from '../session.js';
import { askAndWait, type Connection, checkChoice, protocolError, type Reply } from './connection.js';
import { type Manner, startWithTask } from './task.js';

/** The line itself is not quoted, since a cause is sealed and a stray print may hold a secret. */
const STRAY_OUTPUT = 'Standard output is for the protocol alone, so print anything else to standard error.';

function formatObservation({ frame, ...rest }: Observation): string {
  const protocol = rest.actions ? 'screenquest/1' : 'tickproof/1';
  const line: ObservationLine = { protocol, ...rest, image_png: encodePng(frame).toString('base64') };
  return `${JSON.stringify(line)}\n`;
}

function mannerFor(briefing: Briefing): Manner {
  const keyboard =
    'An action is move X Y, press X Y, release X Y, press right X Y, release right X Y, down KEY or up KEY. ' +
    `KEY is ${briefing.keys ? `one of ${briefing.keys.join(' ')}` : 'a capital letter, a digit or the name of an X keysym'}. ` +
    (briefing.keys
      ? ''
      : 'There are also move-by DX DY, for a game that captures the pointer, press middle X Y, release middle X Y, scroll up X Y and scroll down X Y. ') +
    'A key or button stays down until you let it go, so a click is a press and then a release.';
  const controls = briefing.actions
    ? 'Answer each picture with the number of one action.'
    : `Answer each picture with a list of actions, which may be empty. ${keyboard}`;
  return { via: 'stdio', controls, turns: 'Each answer does that.' };
}

function isReadyLine(line: Buffer): boolean {
  try {
    return parseJson(line, isReady, 'The first line').ready;
  } catch {
    return false;
  }
}

/** Never throws: whatever is wrong with a reply is the agent's fault. */
export function parseReply(line: Buffer, asked: Pick<Observation, 'nonce' | 'actions'>): Reply {
  if (!line.includes('"nonce"')) return protocolError(`It wrote a line with no "nonce". ${STRAY_OUTPUT}`);
  try {
    const { nonce, action, actions } = parseJson(line, isReply, 'The reply');
    if (nonce !== asked.nonce) return protocolError("The reply does not repeat the observation's nonce.");
    return checkChoice(action !== undefined && actions ? null : (action ?? actions), asked.actions);
  } catch (error) {
    return protocolError(messageOf(error));
  }
}

/** JSON lines on the agent's standard input and output. */
export const stdio: Connection = {
  timing: 'responses',
  connect(launch, briefing) {
    const agent = startWithTask(launch, briefing, mannerFor(briefing));
    const reader = byteReader(agent.output);

    async function nextLine(): Promise<Buffer | { fault: Ending }> {
      const line = await reader.line(LIMITS.lineBytes).catch(() => Buffer.alloc(0));
      if (endsLine(line)) return line.subarray(0, -1);
      if (line.length > LIMITS.lineBytes) {
        return protocolError(`It wrote a line of over ${describeBytes(LIMITS.lineBytes)}.`);
      }
      if (line.length > 0) return line;
      const fault = await within(GRACE_MS, agent.exited);
      return fault ? { fault } : protocolError('It closed its standard output.');
    }

    return {
      async ready() {
        const never = (cause?: string): Ending => ({ how: 'agent-never-started', cause });
        const line = await within(launch.startSeconds * 1000, nextLine());
        if (!line) return never(`It did not write {"ready":true} within ${launch.startSeconds} s.`);
        if ('fault' in line) return never(agent.whyNotRun() ?? line.fault.cause);
        if (isReadyLine(line)) return undefined;
        agent.keep(`${line}\n`);
        return never(`Its first line was not {"ready":true}. ${STRAY_OUTPUT}`);
      },
      play: askAndWait(async (observation) => {
        agent.input.write(formatObservation(observation));
        const line = await nextLine();
        if ('fault' in line) return line;
        const reply = parseReply(line, observation);
        if ('fault' in reply) agent.keep(`${line}\n`);
        return reply;
      }),
      stop: () => agent.stop(),
    };
  },
};
