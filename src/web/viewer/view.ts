import type { FrameDigest } from '../../model/engine.js';
import type { Axis, PlacedDecision, PositionSpan } from '../../model/position.js';
import type { ReviewCall } from './review-command.js';

/** How many hex digits of each frame's digest a page holds. Frames were compared on the whole digest. */
export const DIGITS = 12;

/** A frame that a page holds: where it is on screen, its place in `pictures`, and whether it has every pixel. */
export type PackedFrame = [at: number, until: number, picture: number, exact: boolean];

/** An episode that the page plays for itself. */
export interface PlayedSource {
  kind: 'played';
  game: string;
  version?: string;
  seed: string;
  limitTicks: number;
  ticks: number;
}

export interface ViewTrack {
  name: 'recorded' | 'replayed';
  lossy: boolean;
  source: PlayedSource | { kind: 'packed'; frames: PackedFrame[] } | { kind: 'served' };
}

export interface Mark {
  at: number;
  kind: 'trouble' | 'win' | 'loss' | 'doubt' | 'discarded' | 'note';
  label: string;
}

/** All that the viewer's script is given. */
export interface ViewerData {
  axis: Axis;
  opensAt: number;
  trouble: number | null;
  tracks: ViewTrack[];
  /** In base64. */
  pictures: string[];
  /** Where the page holds every frame. Null where it can show any. */
  whole: PositionSpan[] | null;
  gaps: PositionSpan[];
  marks: Mark[];
  inputs: [at: number, action: string][];
  actionNames: string[];
  decisions: PlacedDecision[];
  compared: { same: PositionSpan[]; different: PositionSpan[] } | null;
  /** `DIGITS` characters for each tick from `from`, which are spaces where there is no digest. */
  digests: { kind: FrameDigest; from: number; recorded: string; replayed: string } | null;
  review: ReviewCall | null;
}
