import { dirname } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import type { Ending } from '../../model/generated/episode.js';
import { describeBytes, LIMITS } from '../../model/limits.js';
import { byteReader } from '../../system/byte-reader.js';
import { startChild } from '../../system/child.js';
import { endsLine } from '../../system/lines.js';
import { within } from '../../system/within.js';
import { type Agent, faultOf } from './agent.js';
import { type Launch, LEDGER_VARIABLE } from './launch.js';
import { formatObservation, isReadyLine, parseReply, STRAY_OUTPUT } from './protocol.js';

export interface AgentProcess extends Agent {
  /** Null once it has said that it is ready, or else why it never did. */
  started(): Promise<Ending | null>;
  /** Closes its input, lets it finish its ledger, and kills all that is left. Gives the end of its standard error. */
  stop(): Promise<string>;
}

const GRACE_MS = 2000;
const KEPT_ERROR_CHARACTERS = 2000;
const SHELL_CAUSES = new Map<unknown, string>([
  [126, 'Its program cannot be run'],
  [127, 'Its program was not found'],
]);

export function startAgent(launch: Launch): AgentProcess {
  const child = startChild('/bin/sh', ['-c', launch.command], {
    env: { ...launch.env, [LEDGER_VARIABLE]: launch.ledger },
    stdio: ['pipe', 'pipe', 'pipe'],
    scratch: dirname(launch.ledger),
    mayDaemonise: true,
  });
  const [input, output, errors] = child.process.stdio as [Writable, Readable, Readable, undefined, undefined];
  const reader = byteReader(output);
  let said = '';
  errors.setEncoding('utf8').on('data', (text: string) => {
    said = (said + text).slice(-KEPT_ERROR_CHARACTERS);
  });

  async function nextLine(): Promise<Buffer | { fault: Ending }> {
    const line = await reader.line(LIMITS.lineBytes).catch(() => Buffer.alloc(0));
    if (endsLine(line)) return line.subarray(0, -1);
    if (line.length > LIMITS.lineBytes)
      return faultOf('protocol-error', `It wrote a line of over ${describeBytes(LIMITS.lineBytes)}.`);
    if (line.length > 0) return line;
    const status = await within(GRACE_MS, child.exit);
    if (status === undefined) return faultOf('protocol-error', 'It closed its standard output.');
    if (typeof status === 'string') return faultOf('agent-crashed', `It was killed by ${status}.`);
    return faultOf(status === 0 ? 'agent-exited' : 'agent-crashed', `It exited with code ${status}.`);
  }

  async function whyNotReady(): Promise<string | null> {
    const line = await within(launch.startSeconds * 1000, nextLine());
    if (!line) return `It did not write {"ready":true} within ${launch.startSeconds} s.`;
    if (!('fault' in line)) return isReadyLine(line) ? null : `Its first line was not {"ready":true}. ${STRAY_OUTPUT}`;
    const { status } = child;
    return SHELL_CAUSES.has(status) ? `${SHELL_CAUSES.get(status)} (exit code ${status}).` : (line.fault.cause ?? '');
  }

  return {
    async started() {
      const cause = await whyNotReady();
      return cause === null ? null : { how: 'agent-never-started', cause };
    },
    async ask(observation) {
      input.write(formatObservation(observation));
      const line = await nextLine();
      return 'fault' in line ? line : parseReply(line, observation);
    },
    async stop() {
      input.end();
      await child.stop(GRACE_MS);
      if (!errors.closed) await within(100, new Promise((resolve) => errors.on('close', resolve)));
      for (const pipe of [input, output, errors]) pipe.destroy();
      return said;
    },
  };
}
