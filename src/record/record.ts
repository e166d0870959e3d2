import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { UsageError } from '../model/errors.js';
import { aliasOf } from '../model/rubric.js';
import { revealing, withholding } from '../model/withheld.js';
import { jobCount } from '../system/threads.js';
import { type RecordedEpisode, recordEpisode, settled, shownId } from './episode.js';
import type { CellSpec } from './hosts/table.js';
import { type ActiveRun, openRun, type PlayerInfo } from './open-run.js';
import { choosePlayer, type Player, type PlayerOptions } from './players.js';
import { inThisThread, onThreads } from './runner.js';

/** A thread must compile the games for itself, which fewer of a built-in agent's episodes do not repay. */
const SIMULATIONS_PER_THREAD = 48;

export interface RecordOptions extends PlayerOptions {
  /** How many episodes to play at once. The default is one, or one for each core in a built-in agent's long run. */
  jobs?: number;
  /** The most seconds that one answer may take. */
  idleTimeout?: number;
  /** In tick mode, the most seconds that one episode may take. */
  totalTimeout?: number;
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

export function checkTimeouts({ idleTimeout, totalTimeout, startTimeout }: RecordOptions): PlayerInfo['timeouts'] {
  for (const [name, seconds] of Object.entries({ idleTimeout, totalTimeout, startTimeout })) {
    if (seconds === undefined || (seconds > 0 && Number.isFinite(seconds))) continue;
    throw new UsageError((option) => `${option(name)} takes a number of seconds above 0.`);
  }
  if ((idleTimeout ?? totalTimeout) === undefined) return undefined;
  return { idleSeconds: idleTimeout, totalSeconds: totalTimeout };
}

async function playAll(
  run: ActiveRun,
  player: Player,
  jobs: number,
  options: RecordOptions,
): Promise<RecordedEpisode[]> {
  const hiding = <T>({ game }: CellSpec, work: () => T | Promise<T>) => withholding(aliasOf(run.rubric, game), work);
  const results = new Map<CellSpec, RecordedEpisode | null>();
  for (const spec of run.specs) results.set(spec, await hiding(spec, () => settled(run, spec)));
  const waiting = run.specs.filter((spec) => !results.get(spec));
  const sharesOut = player.kind === 'built-in' && options.jobs === undefined;
  const threads = Math.min(jobs, sharesOut ? Math.ceil(waiting.length / SIMULATIONS_PER_THREAD) : waiting.length);
  const gainsByThreads = { 'built-in': threads > 1, command: threads > 0, function: false }[player.kind];
  const runner = gainsByThreads && !run.engine ? await onThreads(threads) : inThisThread(run.engine);
  const failures: unknown[] = [];
  let done = run.specs.length - waiting.length;

  // After a failure nothing more begins, and the episodes under way are played to their end.
  async function play(spec: CellSpec): Promise<void> {
    try {
      // A built-in agent in this thread never waits, and Ctrl-C must still be heard.
      await nextTurn();
      if (failures.length > 0) return;
      options.onBegin?.(shownId(run, spec));
      const context = { run, runner };
      const episode = await hiding(spec, () => recordEpisode(run, spec, (open) => player.play(spec, open, context)));
      results.set(spec, episode);
      options.onEpisode?.(episode, ++done, run.specs.length);
    } catch (error) {
      failures.push(error);
    }
  }
  await pLimit(sharesOut ? Math.max(threads, 1) : jobs).map(waiting, play);
  await runner.close();
  await run.writer.flush().catch((error: unknown) => failures.push(error));
  if (failures.length > 0) throw failures[0];
  return [...results.values()].filter((episode) => episode !== null);
}

/**
 * Plays a rubric's cells with an agent, and writes a sealed run. An agent's failure ends its episode, and is no error.
 * @throws UsageError, with the code `unavailable` where an episode is left open for a resume.
 */
export async function record(options: RecordOptions): Promise<Recorded> {
  const player = choosePlayer(options);
  // Agents that play at once would slow each other's answers.
  const jobs = jobCount(options.jobs ?? (player.kind === 'built-in' ? undefined : 1));
  const run = await openRun(options, { ...player, timeouts: checkTimeouts(options) });
  const episodes = await revealing(options, () => playAll(run, player, jobs, options));
  return { out: options.out, episodes };
}
