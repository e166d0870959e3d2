import type { EpisodeEnd, EpisodeWriter } from '../../formats/native/write/episode-writer.js';
import type { Cell } from '../../model/cell.js';
import type { LiveEngine } from '../../model/engine.js';
import type { Ending } from '../../model/generated/episode.js';
import type { GameRules } from '../../model/rubric.js';
import type { Lines } from '../journal.js';
import type { TimeRules } from '../referee.js';
import type { Briefing, PlaySession } from '../session.js';

/**
 * Hears that a desktop game's clock has started. `interrupt` lets the game save, seals all that was played, and leaves
 * the trial open. What it gives back is called once the game has gone.
 */
export type OnTrial = (interrupt: () => void) => () => void;

/** An episode that is being written. */
export interface OpenEpisode {
  writer: EpisodeWriter;
  /** Whether it goes on after an interruption. */
  resumed: boolean;
  /** The paths of the key, the run and the rubric, which a game that is a program may not read. */
  secrets: readonly string[];
  onTrial?: OnTrial;
}

/** What is sealed beside an episode's ending. */
export type Evidence = Omit<EpisodeEnd, 'origin' | 'ended'>;

/** One episode to play, as plain data that can be sent to a thread. */
export interface HostJob<Spec, Past = unknown> extends TimeRules {
  spec: Spec;
  /** What `Host.takeUp` gave. */
  past: Past;
}

/** A game that is ready, with its clock not yet started. A `Referee` is the session of any game on this machine. */
export interface HostedEpisode {
  session: PlaySession & {
    readonly briefing: Briefing;
    /** Set from the first where the episode had ended before it was interrupted. */
    readonly ending: Ending | undefined;
    /** Starts the clock. Nothing else may be called until it has settled. */
    start(): void | Promise<void>;
  };
  /** Stops the game, and gives what is to be sealed beside its ending. */
  close(): Promise<Evidence>;
}

/** Runs one kind of game. `Spec` is a cell with its rules, and `own` an engine that the library's caller gave. */
export interface Host<Spec, Past = unknown> {
  /** Undefined for a game of another kind. @throws UsageError if it cannot be played as the rules ask. */
  plan(cell: Cell, rules: GameRules, own?: LiveEngine): Promise<Spec | undefined>;
  /** Reads how far an episode got, brings its logs level and discloses a resume, before the player sees anything. */
  takeUp(spec: Spec, episode: OpenEpisode, rules: TimeRules, own?: LiveEngine): Promise<Past>;
  /** Starts the game, in whichever thread plays it. `emit` gets the lines that come after its past. */
  open(job: HostJob<Spec, Past>, emit: (lines: Lines) => void, own?: LiveEngine): Promise<HostedEpisode>;
  /** Ends what `takeUp` started, once the episode is sealed or has failed. */
  release?(writer: EpisodeWriter): Promise<void>;
  /** Adds a video, where play itself leaves none. */
  addVideo?(spec: Spec, writer: EpisodeWriter, end: EpisodeEnd, own?: LiveEngine): Promise<EpisodeEnd['video']>;
}
