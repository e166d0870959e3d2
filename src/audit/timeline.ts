import type { Salvage } from '../formats/playback.js';
import type { Frame, FrameDigest, ReplayRequest } from '../model/engine.js';
import type { Findings } from '../model/findings.js';
import type { AuditEnding, AuditSnapshot, Divergence } from '../model/generated/audit.js';
import type { Axis, PlacedDecision, PlacedInput, PositionSpan } from '../model/position.js';

/** A frame that is on screen from the position `at` to just before `until`. */
export interface TrackFrame extends Frame {
  at: number;
  until: number;
}

/** One series of frames of an episode. */
export interface Track {
  name: 'recorded' | 'replayed';
  /** Whether a video codec has blurred its pixels. */
  lossy: boolean;
  /**
   * Gives each frame that is on screen at one of the rising positions, once and in order, and leaves out those that it
   * does not have. `each` may keep the bytes. A frame up to `slack` earlier may stand in, where it is quicker to read.
   * @throws a ProblemError where the engine or ffmpeg fails.
   */
  read(
    positions: readonly number[],
    each: (picture: TrackFrame) => void | Promise<void>,
    slack?: number,
  ): Promise<void>;
}

/** All that can be shown of an episode, true or not. */
export interface AuditTimeline extends Pick<Findings, 'ladder' | 'sightings'>, Pick<Salvage, 'claim' | 'chunkStarts'> {
  axis: Axis;
  /** The recorded one first. */
  tracks: Track[];
  inputs: PlacedInput[];
  decisions: PlacedDecision[];
  /** The names of the actions, for a game that takes them as numbers. */
  actionNames?: string[];
  replay?: AuditEnding;
  /** Where the recorded frames are known to be the replay's, and known not to be. */
  compared?: { same: PositionSpan[]; different: PositionSpan[] };
  divergence?: Divergence;
  digests?: { kind: FrameDigest; recorded: string[]; replayed: string[] };
  /** The replay, where a page can make it again. */
  inPage?: ReplayRequest;
  snapshots?: AuditSnapshot[];
  /** Positions at which the episode has nothing to show, for want of a sound recording. */
  gaps?: PositionSpan[];
  /** Where the time budget ends, if the evidence goes on past it. */
  budget?: number;
}

/** The frame on screen at one position. @throws as `Track.read` does. */
export async function frameAt(track: Track, position: number): Promise<TrackFrame | undefined> {
  let found: TrackFrame | undefined;
  await track.read([position], (picture) => {
    found = picture;
  });
  return found;
}
