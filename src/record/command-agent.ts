import { join } from 'node:path';
import { UsageError } from '../model/errors.js';
import type { Rubric } from '../model/rubric.js';
import { defaultKeyPath } from '../sign/keys.js';
import { isWithin } from '../system/paths.js';
import { nameOfCommand } from './agent/command-line.js';
import { LOOPBACK } from './agent/container.js';
import { chooseSandbox, type SandboxOptions } from './agent/isolate.js';
import { agentEnvironment, type Launch, type Sandbox } from './agent/launch.js';
import { outputFolder } from './agent/output.js';
import { isolationBy } from './agent/sandbox.js';
import { type AgentSpec, CONNECTIONS, type Via } from './connections/table.js';
import { type LedgerHome, openLedger } from './meter/ledger.js';
import { upstreamFor } from './meter/upstream.js';
import type { RunOptions } from './open-run.js';
import type { Played } from './play.js';

const START_SECONDS = 30;
const SHOWN_ERROR_LINES = 10;

export interface CommandOptions extends RunOptions, SandboxOptions {
  /** How a command is connected to the game: `stdio`, which is the default, `x11` or `mcp`. */
  via?: Via;
  /** The most seconds that a command may take to say that it is ready. The default is 30. */
  startTimeout?: number;
  /** Count a command's requests to a model: `openai`, `anthropic` or `gemini`, with `=URL` for another host. */
  meter?: string;
}

interface CommandEpisode extends LedgerHome {
  /** What notices and its output's file call it. */
  id: string;
  isHeldOut: boolean;
  /** The run's seeds, which are kept out of the agent's environment. */
  seeds: readonly string[];
}

/** An agent that a command starts afresh for each episode, whoever hosts the game. @throws UsageError */
export function commandAgent(command: string, options: CommandOptions) {
  const { out, key = defaultKeyPath(), via = 'stdio', startTimeout: startSeconds = START_SECONDS } = options;
  if (command === '') throw new UsageError((option) => `${option('agent')} may not be empty.`);
  if (!Object.hasOwn(CONNECTIONS, via)) {
    throw new UsageError((option) => `${option('via')} takes ${Object.keys(CONNECTIONS).join(', ')}.`);
  }
  if (isWithin('.', out)) {
    throw new UsageError(
      (option) => `The agent starts in the current folder, so ${option('out')} must be another one.`,
    );
  }
  const upstream = upstreamFor(command, options.meter);
  let env: NodeJS.ProcessEnv | undefined;
  let sandbox: Sandbox | null = null;

  /** Prepares what it will run in. With a rubric, it must be isolated from that. */
  async function isolate(from?: Rubric) {
    sandbox = await chooseSandbox(command, options, from);
    return sandbox ? isolationBy(sandbox) : undefined;
  }

  /** `host` plays the episode, and calls `drain` now and then to take in the agent's own request ledger. */
  async function play(episode: CommandEpisode, host: (agent: AgentSpec, drain: () => void) => Promise<Played>) {
    const { id, seeds, isHeldOut } = episode;
    env ??= agentEnvironment(process.env, { run: out, keyFile: typeof key === 'string' ? key : null, seeds });
    const tell = (line: string) => options.onNotice?.(`${id}: ${line}`);
    const address = sandbox?.kind === 'container' ? sandbox.host : LOOPBACK;
    const requests = await openLedger(episode, upstream, { host: address, tell });
    const launch: Launch = {
      command,
      env,
      startSeconds,
      sandbox,
      host: address,
      requestLog: requests.path,
      shared: requests.shared ? [requests.shared] : [],
      outputFile: join(outputFolder(out), `${id}.log`),
    };
    try {
      const played = await host({ via, launch }, requests.drain);
      const hasFailed = 'pause' in played || played.end.ended.cause !== undefined;
      const shown = hasFailed && !isHeldOut ? (played.said?.match(/\S.*/g) ?? []) : [];
      for (const line of shown.slice(-SHOWN_ERROR_LINES)) tell(`the agent said: ${line}`);
      return played;
    } finally {
      await requests.close();
    }
  }

  return {
    via,
    identity: [...(via === 'stdio' ? [] : [via]), command, ...(options.image ? [options.image] : [])].join('\0'),
    defaultName: nameOfCommand(command),
    meter: upstream?.name,
    isolate,
    play,
  };
}
