import type { EpisodeEnd } from '../formats/native/write/episode-writer.js';
import { type Cell, cellKey, episodeId } from '../model/cell.js';
import type { Frame } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import { threw } from './connections/function.js';
import { type RecordedEpisode, recordEpisode, settled } from './episode.js';
import { takeUpMatch } from './hosts/engine/host.js';
import type { EngineSpec } from './hosts/engine/match.js';
import type { OpenEpisode } from './hosts/host.js';
import { openJournal } from './journal.js';
import { type ActiveRun, openRun, type RunOptions } from './open-run.js';
import { Referee } from './referee.js';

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

async function drive(run: ActiveRun, spec: EngineSpec, episode: OpenEpisode, loop: GameLoop): Promise<EpisodeEnd> {
  const rules = { pace: run.pace, timing: 'none', timeouts: {} } as const;
  const { match } = await takeUpMatch(spec, episode, rules, run.engine);
  const referee = new Referee(match, rules, openJournal(episode.writer));
  const game: RecordedGame = {
    get tick() {
      return match.tick;
    },
    get over() {
      return match.over;
    },
    frame: () => match.pixels(),
    turn(actions = []) {
      if (!referee.running) throw new UsageError('This episode has ended.', { code: 'conflict' });
      referee.act(actions);
      if (referee.refusal) throw referee.refusal.error;
      referee.passTurn();
    },
  };
  try {
    await loop(game);
    referee.fail({ how: 'agent-exited' });
  } catch (error) {
    referee.fail(threw(error));
  }
  // A failure of the engine or the disk is not the player's. It rejects here, which leaves the episode open.
  return { origin: 'imported', ended: await referee.ended, replay: match.claim(), wallSeconds: null };
}

/**
 * Opens a run for a benchmark that keeps its own loop and its own time. Nothing is timed, so its episodes have no
 * decisions, and their origin is `imported`. `record` does the timing too.
 * @throws UsageError
 */
export async function openRecorder(options: RunOptions): Promise<Recorder> {
  const run = await openRun(options, { identity: 'a loop', defaultName: 'agent' });
  const specs = new Map(run.specs.map((spec) => [cellKey(spec), spec]));
  const waiting = new Set(run.specs.filter((spec) => !settled(run, spec)));
  return {
    cells: [...waiting].map(({ game, seed }) => ({ game, seed })),
    async play(cell, loop) {
      const spec = specs.get(cellKey(cell));
      if (!spec) throw new UsageError(`${options.out} did not plan ${episodeId(cell)}.`, { code: 'not-found' });
      if (spec.host !== 'engine')
        throw new UsageError(`${episodeId(cell)} keeps its own time, so no loop can move it.`);
      if (settled(run, spec)) throw new UsageError(`${episodeId(cell)} has been played already.`, { code: 'conflict' });
      const recorded = await recordEpisode(run, spec, (episode) => drive(run, spec, episode, loop));
      waiting.delete(spec);
      if (waiting.size === 0) await run.writer.flush();
      return recorded;
    },
  };
}
