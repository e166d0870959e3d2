import { join } from 'node:path';
import { liveEngine } from '../formats/engines.js';
import type { EpisodeEnd } from '../formats/native/write/episode-writer.js';
import { UsageError } from '../model/errors.js';
import { defaultKeyPath } from '../sign/keys.js';
import { isWithin } from '../system/paths.js';
import { nameOfCommand } from './agent/command-line.js';
import { LOOPBACK } from './agent/container.js';
import { chooseSandbox, type SandboxOptions } from './agent/isolate.js';
import { agentEnvironment, type Launch, type Sandbox } from './agent/launch.js';
import { outputFolder } from './agent/output.js';
import { isolationBy } from './agent/sandbox.js';
import { type AgentFunction, inProcess } from './connections/function.js';
import { CONNECTIONS, type Via } from './connections/table.js';
import { EpisodeLeftOpen, isHeldOut, shownId } from './episode.js';
import { BUILT_IN_AGENTS, type BuiltInAgent } from './hosts/engine/built-in.js';
import { catchUp, readPast } from './hosts/engine/past.js';
import type { OpenEpisode } from './hosts/host.js';
import { type CellSpec, HOSTS } from './hosts/table.js';
import { openJournal } from './journal.js';
import { openLedger } from './meter/ledger.js';
import { upstreamFor } from './meter/upstream.js';
import type { ActiveRun, PlayerInfo, RunOptions } from './open-run.js';
import type { Played } from './play.js';
import { inThisThread, type Runner } from './runner.js';
import type { Timing } from './session.js';

const START_SECONDS = 30;
const SHOWN_ERROR_LINES = 10;
const FOR_COMMANDS = ['via', 'meter', 'image', 'containerEngine', 'passEnv', 'allowRead'] as const;

export interface PlayerOptions extends RunOptions, SandboxOptions {
  /** A command, a function, or one of `builtin:solver`, `builtin:random` and `builtin:idle`. */
  agent: string | AgentFunction;
  /** How a command is connected to the game: `stdio`, which is the default, `x11` or `mcp`. */
  via?: Via;
  /** The most seconds that a command may take to say that it is ready. The default is 30. */
  startTimeout?: number;
  /** Count a command's requests to a model: `openai`, `anthropic` or `gemini`, with `=URL` for another host. */
  meter?: string;
}

interface PlayContext {
  run: ActiveRun;
  runner: Runner;
  onNotice?(notice: string): void;
}

/** One kind of agent, and how it fills an episode's logs. */
export interface Player extends PlayerInfo {
  kind: 'built-in' | 'command' | 'function';
  play(spec: CellSpec, episode: OpenEpisode, context: PlayContext): Promise<EpisodeEnd>;
}

function builtInPlayer(agent: BuiltInAgent, options: PlayerOptions): Player {
  if (options.witnessed) {
    throw new UsageError(
      (option) => `${option('witnessed')} is refused for a built-in agent, which sees the game's state.`,
    );
  }
  return {
    kind: 'built-in',
    identity: `builtin:${agent}`,
    defaultName: agent,
    async check(spec) {
      if (spec.host === 'desktop' && agent !== 'idle') {
        throw new UsageError(`builtin:${agent} cannot play ${spec.game}, which is a desktop game.`);
      }
      if (spec.host === 'desktop' || agent !== 'solver') return;
      const { engine, game, seed, limitTicks, version } = spec;
      if ((await liveEngine(engine, options.engine)).start(game, seed, limitTicks, version).solve) return;
      throw new UsageError(`The ${engine} engine has no solver for ${game}.`, { code: 'not-found' });
    },
    async play(spec, episode, { run, runner }) {
      // A real program's time cannot be simulated, so an agent that never answers sits through it.
      if (spec.host === 'desktop') {
        const silent = functionPlayer(() => new Promise(() => {}), options);
        return silent.play(spec, episode, { run, runner: inThisThread() });
      }
      const { writer, resumed } = episode;
      const { lines, claim } = await runner.simulate({ spec, agent, pace: run.pace, runId: run.writer.manifest.id });
      if (resumed) writer.interrupted({ tick: Math.min(readPast(writer, 'responses').tick, claim.ticks) });
      catchUp(writer, lines);
      return { origin: 'simulated', ended: { how: 'game-over' }, replay: claim, wallSeconds: null };
    },
  };
}

export async function prepareJob(run: ActiveRun, spec: CellSpec, episode: OpenEpisode, timing: Timing) {
  const rules = { pace: run.pace, timing, timeouts: run.writer.manifest.timeouts ?? {} };
  return { ...rules, spec, past: await HOSTS[spec.host].takeUp(spec, episode, rules, run.engine) };
}

/** @throws EpisodeLeftOpen, once the cause is sealed. */
export function endOf(played: Played, { writer }: OpenEpisode, id: string): EpisodeEnd {
  if ('end' in played) return played.end;
  writer.pause(played.pause.cause);
  throw new EpisodeLeftOpen(id, played.pause.why);
}

function functionPlayer(choose: AgentFunction, options: PlayerOptions): Player {
  if (options.witnessed) {
    throw new UsageError(
      (option) => `${option('witnessed')} is refused for a function, which shares a process with the key and the game.`,
      { hint: 'Give the agent as a command.' },
    );
  }
  return {
    kind: 'function',
    identity: 'a function',
    defaultName: 'agent',
    async play(spec, episode, { run, runner }) {
      const job = await prepareJob(run, spec, episode, inProcess.timing);
      const played = await runner.play({ ...job, agent: { via: 'function', choose } }, openJournal(episode.writer));
      return endOf(played, episode, shownId(run, spec));
    },
  };
}

function commandPlayer(command: string, options: PlayerOptions): Player {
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
  return {
    kind: 'command',
    identity: [...(via === 'stdio' ? [] : [via]), command, ...(options.image ? [options.image] : [])].join('\0'),
    defaultName: nameOfCommand(command),
    meter: upstream?.name,
    check: async () => (await CONNECTIONS[via]()).check?.(),
    async isolate(rubric, mustIsolate) {
      sandbox = await chooseSandbox(command, options, { rubric, mustIsolate });
      return sandbox ? isolationBy(sandbox) : undefined;
    },
    async play(spec, episode, { run, runner, onNotice }) {
      const keyFile = typeof key === 'string' ? key : null;
      const seeds = run.specs.flatMap(({ host, seed }) => (host === 'engine' ? seed : []));
      env ??= agentEnvironment(process.env, { run: out, keyFile, seeds });
      const job = await prepareJob(run, spec, episode, (await CONNECTIONS[via]()).timing);
      const journal = openJournal(episode.writer);
      const tell = (line: string) => onNotice?.(`${shownId(run, spec)}: ${line}`);
      const host = sandbox?.kind === 'container' ? sandbox.host : LOOPBACK;
      const requests = await openLedger(episode, upstream, { host, tell });
      const launch: Launch = {
        command,
        env,
        startSeconds,
        sandbox,
        host,
        requestLog: requests.path,
        shared: requests.shared ? [requests.shared] : [],
        outputFile: join(outputFolder(out), `${shownId(run, spec)}.log`),
      };
      try {
        const played = await runner.play({ ...job, agent: { via, launch } }, (lines) => {
          requests.drain();
          journal(lines);
        });
        const hasFailed = 'pause' in played || played.end.ended.cause !== undefined;
        const shown = hasFailed && !isHeldOut(run, spec) ? (played.said?.match(/\S.*/g) ?? []) : [];
        for (const line of shown.slice(-SHOWN_ERROR_LINES)) tell(`the agent said: ${line}`);
        return endOf(played, episode, shownId(run, spec));
      } finally {
        await requests.close();
      }
    },
  };
}

/** @throws UsageError for an agent that cannot play with these options. */
export function choosePlayer(options: PlayerOptions): Player {
  const { agent } = options;
  if (typeof agent === 'string' && !agent.startsWith('builtin:')) return commandPlayer(agent.trim(), options);
  const astray = FOR_COMMANDS.find((name) => options[name] !== undefined);
  if (astray) throw new UsageError((option) => `${option(astray)} is for an agent that a command starts.`);
  if (typeof agent === 'function') return functionPlayer(agent, options);
  const builtIn = BUILT_IN_AGENTS.find((name) => agent === `builtin:${name}`);
  if (builtIn) return builtInPlayer(builtIn, options);
  const hint = `Use ${BUILT_IN_AGENTS.map((name) => `builtin:${name}`).join(', ')}.`;
  throw new UsageError(`There is no ${agent}.`, { code: 'not-found', hint });
}
