import type { FrameDigest } from '../../model/engine.js';
import type { Sighting } from '../../model/generated/audit.js';
import type { VIEWER_HINTS } from '../../model/hints.js';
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

export const TITLES = { recorded: 'Recorded', replayed: 'Replayed' };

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
  /** Where a public recording has frames enough to play, around its results. */
  clips: PositionSpan[];
  sightings: Sighting[];
  gaps: PositionSpan[];
  marks: Mark[];
  inputs: [at: number, action: string][];
  actionNames: string[];
  decisions: PlacedDecision[];
  compared: { same: PositionSpan[]; different: PositionSpan[] } | null;
  /** `DIGITS` characters, or spaces, for each tick from `from`. `recorded` is left out where it equals `replayed`. */
  digests: { kind: FrameDigest; from: number; recorded?: string; replayed: string } | null;
  review: ReviewCall | null;
  /** Null on a public page, whose reader has no audit to run. */
  hints: typeof VIEWER_HINTS | null;
}

export function hasPlayer({ tracks, inputs, decisions, sightings }: ViewerData): boolean {
  return tracks.length + inputs.length + decisions.length + sightings.length > 0;
}

/** What the page lacks, and then how to get it, where its reader can. */
export function hinted({ hints }: ViewerData, text: string, hint: keyof typeof VIEWER_HINTS): string {
  return hints ? `${text} ${hints[hint]}` : text;
}
