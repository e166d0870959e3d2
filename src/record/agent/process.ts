import { spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { within } from '../../formats/native/clock.js';
import { splitLines } from '../../formats/native/json-lines.js';
import type { Ending } from '../../model/generated/episode.js';
import { describeBytes, LIMITS } from '../../model/limits.js';
import { packagePath } from '../../system/home.js';
import { type Agent, faultOf } from './agent.js';
import { killFamily } from './family.js';
import { type Launch, markOf } from './launch.js';
import { formatObservation, isReadyLine, parseReply, STRAY_OUTPUT } from './protocol.js';
import type { Report } from './warden.worker.js';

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

/** Ends at a line that is over the limit, and does not wait for its line feed. */
async function* linesOf(output: Readable): AsyncGenerator<Buffer | 'too-long'> {
  let unended = 0;
  async function* pieces(): AsyncGenerator<Buffer> {
    for await (const piece of output as AsyncIterable<Buffer>) {
      const lineFeed = piece.lastIndexOf('\n');
      unended = lineFeed < 0 ? unended + piece.length : piece.length - lineFeed - 1;
      yield piece;
      if (unended > LIMITS.lineBytes) return;
    }
  }
  for await (const lines of splitLines(pieces())) {
    for (const line of lines) yield line.length > LIMITS.lineBytes ? 'too-long' : line;
  }
}

export function startAgent(launch: Launch): AgentProcess {
  // The launch goes over the channel, so the warden's own arguments and environment tell the agent nothing.
  const warden = spawn(process.execPath, [packagePath('dist', 'warden.worker.js')], {
    env: {},
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
  });
  const [input, output, errors] = warden.stdio as [Writable, Readable, Readable, undefined, undefined];
  let [said, pid] = ['', 0];
  let status: number | string | undefined;
  for (const pipe of [input, output, errors]) pipe.on('error', () => {});
  errors.setEncoding('utf8').on('data', (text: string) => {
    said = (said + text).slice(-KEPT_ERROR_CHARACTERS);
  });
  warden.on('message', (report: Report) => {
    if ('pid' in report) pid = report.pid;
    else status = report.status;
  });
  const silent = new Promise((resolve) => warden.on('disconnect', resolve).on('error', resolve));
  const gone = new Promise((resolve) => warden.on('exit', resolve).on('error', resolve)).then(async (code) => {
    await silent;
    if (code !== 0 && pid !== 0) await killFamily(pid, markOf(launch));
    return true;
  });
  warden.send(launch, () => {});
  const lines = linesOf(output);

  async function nextLine(): Promise<Buffer | { fault: Ending }> {
    const { value } = await lines.next().catch(() => ({ value: undefined }));
    if (value === 'too-long')
      return faultOf('protocol-error', `It wrote a line of over ${describeBytes(LIMITS.lineBytes)}.`);
    if (value) return value;
    await within(GRACE_MS, gone);
    if (status === undefined) return faultOf('protocol-error', 'It closed its standard output.');
    if (typeof status === 'string') return faultOf('agent-crashed', `It was killed by ${status}.`);
    return faultOf(status === 0 ? 'agent-exited' : 'agent-crashed', `It exited with code ${status}.`);
  }

  async function whyNotReady(): Promise<string | null> {
    const line = await within(launch.startSeconds * 1000, nextLine());
    if (!line) return `It did not write {"ready":true} within ${launch.startSeconds} s.`;
    if (!('fault' in line)) return isReadyLine(line) ? null : `Its first line was not {"ready":true}. ${STRAY_OUTPUT}`;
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
      if (!(await within(GRACE_MS, gone))) warden.send('stop', () => {});
      // An agent may have stopped the warden, which is its parent.
      if (!(await within(5 * GRACE_MS, gone))) warden.kill('SIGKILL');
      await gone;
      if (!errors.closed) await within(100, new Promise((resolve) => errors.on('close', resolve)));
      for (const pipe of [input, output, errors]) pipe.destroy();
      return said;
    },
  };
}
