import { dirname } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import type { Ending } from '../../model/generated/episode.js';
import { type ExitStatus, startChild } from '../../system/child.js';
import { isFull } from '../../system/scratch.js';
import { causeOf } from '../../system/user-file.js';
import { within } from '../../system/within.js';
import { playerFault } from '../session.js';
import type { Shared } from './invocation.js';
import type { Launch, Pause } from './launch.js';
import { keepOutput } from './output.js';
import { ENGINE_FAILED, invoke, STARTED } from './sandbox.js';

export interface AgentProcess {
  input: Writable;
  output: Readable;
  /** Settles once its sandbox is up and its command runs. A connection with no handshake starts the clock then. */
  started: Promise<void>;
  /**
   * Settles when it has gone, with the ending that this would be in mid-episode. After an exit that leaves the episode
   * open it never does: the referee hears of that by itself, and stops the connection.
   */
  exited: Promise<Ending>;
  /** Why the shell could not run its program, if that is how it ended. */
  whyNotRun(): string | undefined;
  /** For a connection that has no use for its pipes: closes its input, and keeps its output with its errors. */
  leavePipes(): void;
  /** Adds to its kept output. */
  keep(text: string): void;
  /** Closes its input, lets it finish its request log, and kills all that is left. Gives the end of its kept output. */
  stop(graceMs?: number): Promise<string>;
}

export const GRACE_MS = 2000;
/** With this an agent says that its model could not be reached. It is `EX_TEMPFAIL` of sysexits.h. */
const MODEL_UNREACHABLE = 75;
const DRAIN_MS = 500;
const SHELL_CAUSES = new Map<ExitStatus | undefined, string>([
  [126, 'Its program cannot be run (exit code 126).'],
  [127, 'Its program was not found (exit code 127).'],
]);

function describeExit(status: ExitStatus): Ending {
  if (typeof status === 'string') return playerFault('agent-crashed', `It was killed by ${status}.`);
  return playerFault(status === 0 ? 'agent-exited' : 'agent-crashed', `It exited with code ${status}.`);
}

/** Undefined where the agent answers for its exit. */
function excuse(status: ExitStatus, hasStarted: boolean, { sandbox, requestLog }: Launch): Pause | undefined {
  const ours = (why: string): Pause => ({ cause: 'machine-fault', why });
  if (status instanceof Error) return ours(`The agent could not be started: ${causeOf(status)}.`);
  if (!hasStarted) return ours("The agent's sandbox could not be started.");
  // A sandbox turns the agent's own signals into exit codes, so a signal came from outside.
  if (sandbox && typeof status === 'string') return ours(`The agent's sandbox was killed by ${status}.`);
  if (sandbox?.kind === 'container' && status === ENGINE_FAILED) return ours('The container engine failed.');
  if (status === MODEL_UNREACHABLE)
    return { cause: 'model-unreachable', why: "The agent's model could not be reached." };
  return status !== 0 && isFull(dirname(dirname(requestLog))) ? ours('The temporary disk is full.') : undefined;
}

/** Runs an agent's command, for any connection, in its sandbox if it has one. @throws UsageError */
export function startAgent(launch: Launch, shared: Shared = {}): AgentProcess {
  const { program, args, env, descriptor3, cleanup } = invoke(launch, shared);
  const child = startChild(program, args, {
    env,
    stdio: ['pipe', 'pipe', 'pipe', descriptor3 ? 'pipe' : 'ignore'],
    scratch: dirname(launch.requestLog),
    mayDaemonise: true,
    cleanup,
  });
  const [input, output, errors, third] = child.process.stdio as [Writable, Readable, Readable, Writable?, undefined?];
  third?.end(descriptor3);

  const kept = keepOutput(launch.outputFile);
  let hasStarted = launch.sandbox === null;
  const started = new Promise<void>((resolve) => {
    if (hasStarted) resolve();
    errors.setEncoding('utf8').on('data', (text: string) => {
      kept.add(hasStarted ? text : text.replace(STARTED, ''));
      hasStarted ||= text.includes(STARTED);
      if (hasStarted) resolve();
    });
  });
  const drained = () => errors.closed || within(DRAIN_MS, new Promise((resolve) => errors.on('close', resolve)));

  async function judgeExit(status: ExitStatus): Promise<Ending> {
    await drained();
    const pause = excuse(status, hasStarted, launch);
    return pause ? new Promise(() => launch.onPause?.(pause)) : describeExit(status);
  }

  return {
    input,
    output,
    started,
    exited: child.exit.then(judgeExit),
    whyNotRun: () => SHELL_CAUSES.get(child.status),
    leavePipes() {
      input.end();
      output.setEncoding('utf8').on('data', kept.add);
    },
    keep: kept.add,
    async stop(graceMs = GRACE_MS) {
      input.end();
      await child.stop(graceMs);
      await drained();
      for (const pipe of [input, output, errors, third]) pipe?.destroy();
      return kept.close();
    },
  };
}
