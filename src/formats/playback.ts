import type { CapturedEpisode } from '../evidence/kind.js';
import type { FrameDigest, ReplayRequest } from '../model/engine.js';
import type { Files } from '../model/files.js';
import type { ShownDecision } from '../model/findings.js';
import type { AuditEnding } from '../model/generated/audit.js';
import type { PlacedInput } from '../model/position.js';
import type { VideoTable } from '../video/chunks.js';

/** A replayable episode as its evidence tells it, whatever its format and whether or not it is true. */
export interface Playback {
  engine: string;
  request: ReplayRequest;
  /** The options that the evidence says it was played with. `rubric derive` writes them down; no replay uses them. */
  playedOptions?: ReplayRequest['options'];
  /** The rate of game time, or null for a game that moves in steps. */
  ticksPerSecond: number | null;
  decisions: ShownDecision[];
  /** The recorded digest of each frame, where the evidence has them. */
  digests?: { kind: FrameDigest; values: string[] };
  /** The file of each recorded frame, by tick, where the evidence has them. */
  pictures?: string[];
}

/** The chunks of a recording that can be read. `folder` is the episode's. */
export interface ReadableRecording {
  files: Files;
  folder: string;
  table: VideoTable;
}

/** All that can be read of an episode, however damaged or unfinished it is. */
export interface Salvage extends Partial<Playback> {
  /** Of a replay, its frame n shows tick n. */
  recording?: ReadableRecording;
  /** The second at which each listed chunk starts, by its file, so that a problem with one has a place in time. */
  chunkStarts?: Map<string, number>;
  /** How the evidence says that its replay ended. */
  claim?: AuditEnding;
  /** For a game that kept its own time, and so has no playback. */
  capture?: SalvagedCapture;
}

export interface SalvagedCapture {
  episode: CapturedEpisode;
  /** Whether the file that lists what was captured could be read. */
  hasTables: boolean;
  /** In milliseconds. The harness's clock is its own, so times that all lie past `last` count from the first. */
  readInputs(last: number): Promise<PlacedInput[]>;
}

/** The note where a format's `playback` fails. */
export const LOG_UNREADABLE = 'Its log cannot be read whole';
