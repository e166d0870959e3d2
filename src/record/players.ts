import { liveEngine } from '../formats/engines.js';
import { REQUESTS } from '../formats/native/layout.js';
import type { EpisodeEnd } from '../formats/native/write/episode-writer.js';
import { UsageError } from '../model/errors.js';
import { type CommandOptions, commandAgent } from './command-agent.js';
import { type AgentFunction, inProcess } from './connections/function.js';
import { CONNECTIONS } from './connections/table.js';
import { EpisodeLeftOpen, isHeldOut, shownId } from './episode.js';
import { BUILT_IN_AGENTS, type BuiltInAgent } from './hosts/engine/built-in.js';
import { catchUp, readPast } from './hosts/engine/past.js';
import type { OpenEpisode } from './hosts/host.js';
import { type CellSpec, HOSTS } from './hosts/table.js';
import { openJournal } from './journal.js';
import type { ActiveRun, PlayerInfo } from './open-run.js';
import type { Played } from './play.js';
import { inThisThread, type Runner } from './runner.js';
import type { Timing } from './session.js';

const FOR_COMMANDS = ['via', 'meter', 'image', 'containerEngine', 'passEnv', 'allowRead'] as const;

export interface PlayerOptions extends CommandOptions {
  /** A command, a function, or one of `builtin:solver`, `builtin:random` and `builtin:idle`. */
  agent: string | AgentFunction;
}

interface PlayContext {
  run: ActiveRun;
  runner: Runner;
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
  const { via, isolate, play, ...info } = commandAgent(command, options);
  return {
    ...info,
    kind: 'command',
    check: async () => (await CONNECTIONS[via]()).check?.(),
    isolate: (rubric, mustIsolate) => isolate(mustIsolate ? rubric : undefined),
    async play(spec, episode, { run, runner }) {
      const { writer, resumed } = episode;
      const id = shownId(run, spec);
      const seeds = run.specs.flatMap(({ host, seed }) => (host === 'engine' ? seed : []));
      const job = await prepareJob(run, spec, episode, (await CONNECTIONS[via]()).timing);
      const journal = openJournal(writer);
      const keep = (lines: string) => writer.append(REQUESTS, lines);
      const played = await play({ id, seeds, resumed, isHeldOut: isHeldOut(run, spec), keep }, (agent, drain) =>
        runner.play({ ...job, agent }, (lines) => {
          drain();
          journal(lines);
        }),
      );
      return endOf(played, episode, id);
    },
  };
}

export function refuseCommandOptions(options: PlayerOptions): void {
  const astray = FOR_COMMANDS.find((name) => options[name] !== undefined);
  if (astray) throw new UsageError((option) => `${option(astray)} is for an agent that a command starts.`);
}

/** @throws UsageError for an agent that cannot play with these options. */
export function choosePlayer(options: PlayerOptions): Player {
  const { agent } = options;
  if (typeof agent === 'string' && !agent.startsWith('builtin:')) return commandPlayer(agent.trim(), options);
  refuseCommandOptions(options);
  if (typeof agent === 'function') return functionPlayer(agent, options);
  const builtIn = BUILT_IN_AGENTS.find((name) => agent === `builtin:${name}`);
  if (builtIn) return builtInPlayer(builtIn, options);
  const hint = `Use ${BUILT_IN_AGENTS.map((name) => `builtin:${name}`).join(', ')}.`;
  throw new UsageError(`There is no ${agent}.`, { code: 'not-found', hint });
}
