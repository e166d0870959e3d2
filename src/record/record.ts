import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { UsageError } from '../model/errors.js';
import { jobCount } from '../system/jobs.js';
import type { AgentFunction } from './agent/agent.js';
import { type RecordedEpisode, settled, shownId } from './episode.js';
import type { Fixture } from './match.js';
import { discreetly, type Entrant, type OpenRun, openRun, type RunOptions } from './open-run.js';
import { type Player, playerOf } from './players.js';
import { inThisThread, onThreads } from './tables.js';

export interface RecordOptions extends RunOptions {
  /** A command, a function, or one of `builtin:solver`, `builtin:random` and `builtin:idle`. */
  agent: string | AgentFunction;
  /** How many episodes to play at once. The default is one, or one for each core with a built-in agent. */
  jobs?: number;
  /** The most seconds that one answer may take. */
  idleTimeout?: number;
  /** In tick mode, the most seconds that one episode may take. */
  totalTimeout?: number;
  /** The most seconds that a command may take to say that it is ready. The default is 30. */
  startTimeout?: number;
  /** Hears of each episode as it begins. */
  onBegin?(id: string): void;
  /** Hears of each episode as it ends. `done` includes those that a resume kept. */
  onEpisode?(episode: RecordedEpisode, done: number, total: number): void;
}

export interface Recorded {
  out: string;
  /** One for each cell, in the run's order. */
  episodes: RecordedEpisode[];
}

function timeoutsOf({ idleTimeout, totalTimeout, startTimeout }: RecordOptions): Entrant['timeouts'] {
  for (const [name, seconds] of Object.entries({ idle: idleTimeout, total: totalTimeout, start: startTimeout })) {
    if (seconds === undefined || (seconds > 0 && Number.isFinite(seconds))) continue;
    throw new UsageError(`--${name}-timeout takes a number of seconds above 0.`);
  }
  return (idleTimeout ?? totalTimeout) === undefined
    ? undefined
    : { idleSeconds: idleTimeout, totalSeconds: totalTimeout };
}

async function playAll(run: OpenRun, player: Player, jobs: number, options: RecordOptions): Promise<RecordedEpisode[]> {
  const results = new Map(run.fixtures.map((fixture) => [fixture, settled(run, fixture)]));
  const waiting = run.fixtures.filter((fixture) => !results.get(fixture));
  const threads = Math.min(jobs, waiting.length);
  const gainsByThreads = { 'built-in': threads > 1, command: threads > 0, function: false }[player.kind];
  const tables = gainsByThreads && !run.engine ? await onThreads(threads) : inThisThread(run.engine);
  const failures: unknown[] = [];
  let done = run.fixtures.length - waiting.length;

  // After a failure nothing more begins, and the episodes under way are played to their end.
  async function play(fixture: Fixture): Promise<void> {
    try {
      // A built-in agent in this thread never waits, and Ctrl-C must still be heard.
      await nextTurn();
      if (failures.length > 0) return;
      options.onBegin?.(shownId(run, fixture));
      const episode = await player.record(run, fixture, tables);
      results.set(fixture, episode);
      options.onEpisode?.(episode, ++done, run.fixtures.length);
    } catch (error) {
      failures.push(error);
    }
  }
  await pLimit(jobs).map(waiting, play);
  await tables.close();
  if (failures.length > 0) throw failures[0];
  return [...results.values()].filter((episode) => episode !== null);
}

/**
 * Plays a rubric's cells with an agent, and writes a sealed run. An agent's failure ends its episode, and is no error.
 * @throws UsageError
 */
export async function record(options: RecordOptions): Promise<Recorded> {
  const player = playerOf(options);
  // Agents that play at once would slow each other's answers.
  const jobs = jobCount(options.jobs ?? (player.kind === 'built-in' ? undefined : 1));
  const run = await openRun(options, { ...player, timeouts: timeoutsOf(options) });
  return { out: options.out, episodes: await discreetly(run.rubric, () => playAll(run, player, jobs, options)) };
}
