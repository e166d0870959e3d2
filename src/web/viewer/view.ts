import type { Random } from '../../games/random.js';
import type { FrameDigest } from '../../model/engine.js';
import type { Axis, PlacedDecision, Span } from '../../model/position.js';
import type { ReviewCall } from './review-command.js';

/** How many hex digits of each frame's digest a page holds. Frames were compared on the whole digest. */
export const DIGITS = 12;

/** A frame that a page holds: where it is on screen, its place in `pictures`, and whether it has every pixel. */
export type PackedFrame = [at: number, until: number, picture: number, exact: boolean];

/** An arcade episode, which the page plays for itself. */
export interface ArcadeSource {
  kind: 'arcade';
  game: string;
  seed: string;
  limitTicks: number;
  ticks: number;
  /** How each of the game's generators starts, by its name. */
  generators: Record<string, Random>;
}

export interface ViewTrack {
  name: 'recorded' | 'replayed';
  lossy: boolean;
  source: ArcadeSource | { kind: 'packed'; frames: PackedFrame[] } | { kind: 'served' };
}

export interface Mark {
  at: number;
  kind: 'trouble' | 'win' | 'loss' | 'doubt' | 'discarded' | 'note';
  label: string;
}

/** All that the viewer's script is given. */
export interface View {
  axis: Axis;
  opensAt: number;
  trouble: number | null;
  tracks: ViewTrack[];
  /** In base64. */
  pictures: string[];
  /** Where the page holds every frame. Null where it can show any. */
  whole: Span[] | null;
  gaps: Span[];
  marks: Mark[];
  inputs: [at: number, action: string][];
  actionNames: string[];
  decisions: PlacedDecision[];
  compared: { same: Span[]; different: Span[] } | null;
  /** `DIGITS` characters for each tick from `from`, which are spaces where there is no digest. */
  digests: { kind: FrameDigest; from: number; recorded: string; replayed: string } | null;
  review: ReviewCall | null;
}
