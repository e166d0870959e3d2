import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { episodeId } from '../model/cell.js';
import type { Outcome } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import type { Ending } from '../model/generated/episode.js';
import { packagePath } from '../model/home.js';
import { rulesOf } from '../model/rubric.js';
import { BUILT_IN_AGENTS, simulate } from './built-in.js';
import { liveEngine } from './fixtures.js';
import { type Fixture, MATCH_LOGS } from './match.js';
import { openRun, type RunOptions } from './open-run.js';

export interface RecordOptions extends RunOptions {
  /** `builtin:solver`, `builtin:random` or `builtin:idle`. */
  agent: string;
  /** How many episodes to play at once. */
  jobs?: number;
  onEpisode?(episode: RecordedEpisode, done: number, total: number): void;
}

/** What the recorder saw. Only `verify` gives a score that counts. */
export interface RecordedEpisode {
  /** The episode's id, or the alias of a held-out game. */
  shown: string;
  outcome: Outcome;
  score: number;
  ticks: number;
  ended: Ending;
}

/** Plays a rubric's cells with an agent, and writes a sealed run. @throws UsageError */
export async function record(options: RecordOptions): Promise<{ out: string; episodes: RecordedEpisode[] }> {
  const agent = BUILT_IN_AGENTS.find((name) => options.agent === `builtin:${name}`);
  if (!agent)
    throw new UsageError(`The built-in agents are ${BUILT_IN_AGENTS.map((name) => `builtin:${name}`).join(', ')}.`);
  if (options.witnessed)
    throw new UsageError("--witnessed is refused for a built-in agent, which sees the game's state.");
  const { jobs = availableParallelism() } = options;
  if (!Number.isInteger(jobs) || jobs < 1) throw new UsageError('--jobs must be a whole number, 1 or more.');
  const { writer, rubric, pace, fixtures } = await openRun(options, agent);
  const threads = options.engine ? 1 : Math.min(jobs, fixtures.length);
  const filename = packagePath('dist', 'play.worker.js');
  const pool = threads > 1 ? new (await import('piscina')).Piscina({ filename, maxThreads: threads }) : null;
  let done = 0;
  async function play(fixture: Fixture): Promise<RecordedEpisode> {
    const job = { fixture, agent: agent ?? 'idle', pace, runId: writer.manifest.id };
    const { lines, claim }: ReturnType<typeof simulate> = await (pool?.run(job) ??
      simulate(await liveEngine(fixture.engine, options.engine), job));
    const episode = await writer.begin(fixture);
    for (const log of MATCH_LOGS) episode.append(log, lines[log]);
    const ended: Ending = { how: 'game-over' };
    await episode.finish({ origin: 'simulated', ended, replay: claim, wallSeconds: null });
    const shown = rulesOf(rubric, fixture.game)?.heldOut?.alias ?? episodeId(fixture);
    const recorded = { shown, outcome: claim.outcome, score: claim.score, ticks: claim.ticks, ended };
    options.onEpisode?.(recorded, ++done, fixtures.length);
    return recorded;
  }
  try {
    return { out: options.out, episodes: await pLimit(threads).map(fixtures, play) };
  } finally {
    await pool?.destroy();
  }
}
