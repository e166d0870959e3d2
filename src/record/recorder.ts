import { type Cell, cellKey, episodeId } from '../model/cell.js';
import type { Frame } from '../model/engine.js';
import { messageOf, UsageError } from '../model/errors.js';
import type { Ending } from '../model/generated/episode.js';
import type { Pace } from '../model/pace.js';
import { faultOf } from './agent/agent.js';
import { type End, type RecordedEpisode, recordEpisode, type Sitting, settled } from './episode.js';
import { liveEngine } from './fixtures.js';
import { type Fixture, Match } from './match.js';
import { type OpenRun, openRun, type RunOptions } from './open-run.js';
import { loggedInputs, pastOf } from './past.js';

/** A game that your own loop moves. */
export interface RecordedGame {
  readonly tick: number;
  readonly over: boolean;
  /** The picture now. Its bytes may be reused by the next call. */
  frame(): Frame;
  /** Applies actions, then moves one tick on `clock:N`, or N at `ticks:N`. @throws if the game refuses an action. */
  turn(actions?: readonly string[]): void;
}

export type GameLoop = (game: RecordedGame) => void | Promise<void>;

export interface Recorder {
  /** The cells that were still to be played when the run was opened. */
  cells: Cell[];
  /** Records one cell. A loop that returns or throws before the game is over scores 0. */
  play(cell: Cell, loop: GameLoop): Promise<RecordedEpisode>;
}

const turnTicks = (pace: Pace) => (pace.mode === 'ticks' ? pace.n : 1);

function takeUp(match: Match, { episode, journal, resumed }: Sitting, turn: number): void {
  let reached = pastOf(journal.logged, episode.id).tick;
  for (const { tick, action } of loggedInputs(journal.logged, episode.id)) {
    match.advanceTo(tick);
    match.act([action]);
    reached = Math.max(reached, tick + 1);
  }
  match.advanceTo(Math.ceil(reached / turn) * turn);
  journal.catchUp(match.takeLines());
  if (resumed) episode.interrupted({ tick: match.tick });
}

async function drive(run: OpenRun, fixture: Fixture, sitting: Sitting, loop: GameLoop): Promise<End> {
  const match = new Match(await liveEngine(fixture.engine, run.engine), fixture);
  takeUp(match, sitting, turnTicks(run.pace));
  let ended: Ending | undefined;
  // A failure of the engine or the disk leaves the episode open, since it is not the player's.
  const failures: unknown[] = [];

  function turn(actions: readonly string[] = []): void {
    if (match.over || ended || failures.length > 0) throw new UsageError('This episode has ended.');
    try {
      match.act(actions);
    } catch (error) {
      ended = faultOf('protocol-error', `The game refused an action: ${messageOf(error)}`).fault;
      throw error;
    }
    try {
      match.advanceTo(match.tick + turnTicks(run.pace));
      sitting.journal.add(match.takeLines());
    } catch (error) {
      failures.push(error);
      throw error;
    }
  }
  const game: RecordedGame = {
    get tick() {
      return match.tick;
    },
    get over() {
      return match.over;
    },
    frame: () => match.frame(),
    turn,
  };
  try {
    await loop(game);
  } catch (error) {
    ended ??= faultOf('agent-crashed', `It threw an error: ${messageOf(error)}`).fault;
  }
  if (failures.length > 0) throw failures[0];
  ended = match.over ? { how: 'game-over' } : (ended ?? { how: 'agent-exited' });
  return { origin: 'imported', ended, replay: match.claim(), wallSeconds: null };
}

/**
 * Opens a run for a benchmark that keeps its own loop and its own time. Nothing is timed, so its episodes have no
 * decisions, and their origin is `imported`. `record` does the timing too.
 * @throws UsageError
 */
export async function openRecorder(options: RunOptions): Promise<Recorder> {
  const run = await openRun(options, { identity: 'a loop', defaultName: 'agent' });
  return {
    cells: run.fixtures.filter((fixture) => !settled(run, fixture)).map(({ game, seed }) => ({ game, seed })),
    async play(cell, loop) {
      const fixture = run.fixtures.find((each) => cellKey(each) === cellKey(cell));
      if (!fixture) throw new UsageError(`${options.out} did not plan ${episodeId(cell)}.`);
      if (settled(run, fixture)) throw new UsageError(`${episodeId(cell)} has been played already.`);
      return recordEpisode(run, fixture, (sitting) => drive(run, fixture, sitting, loop));
    },
  };
}
