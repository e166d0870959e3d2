import type { Region, Size } from '../model/region.js';
import type { VideoRules } from '../model/rubric.js';
import type { Channel } from '../video/crops.js';
import type { Cutout } from './find/cutout.js';
import type { Pattern } from './find/likeness.js';
import type { Plane } from './find/plane.js';
import type { Digits } from './read/digits.js';

export type VideoRung = VideoRules['ladder'][number];
export type ScreenRules = VideoRules['screens'][string];

/** What a rubric expects a region to show: a text, a picture or a number. */
export type Target = Omit<NonNullable<VideoRung['reads']>, 'region'>;

/** A region that rungs read. Rungs that share one share its reading. */
export interface KnownLine {
  region: Region;
  /** One of the rungs' targets, which stands for them all. */
  target: Target;
  /** The region in the screen's own screenshot, and in each that a rung is `like`. */
  own: Cutout;
  pictures: Map<string, Cutout>;
}

/** A part of a header, by which it is found when the rest is hidden. A `tip` is too short to be searched for. */
export interface Piece extends Pick<KnownScreen, 'region' | 'strokes' | 'pattern'> {
  side: 'left' | 'right' | 'top' | 'bottom' | 'tip';
}

/** One of a rubric's screens, ready to be looked for. Its regions are fractions of its screenshot. */
export interface KnownScreen {
  name: string;
  result: ScreenRules['result'];
  /** The name of its screenshot, and that picture's size. */
  like: string;
  size: Size;
  /** Where its header is, what that says, and how it looks. */
  region: Region;
  header: Target;
  picture: Cutout;
  channel: Channel;
  pattern: Pattern;
  /** The part of its region that the header's strokes take up, and the strips beside that which have nothing in them. */
  strokes: Region;
  bareStrips: Cutout[];
  /** The strokes with no room round them, where the ground is plain enough to tell. */
  letters: Region;
  /** A loss has none, since nothing rests on finding it. */
  pieces: Piece[];
  /** The screenshot in a few cells, for each colour. */
  colours: Plane[];
  lines: KnownLine[];
  digits?: Digits;
  /** Whether the very same picture could pay twice. */
  repeats: boolean;
}

/** Whether the two cannot both be true of one frame. A counter is up beside either. */
export function areOpposed(a: Pick<KnownScreen, 'result'>, b: Pick<KnownScreen, 'result'>): boolean {
  return a.result !== b.result && a.result !== 'progress' && b.result !== 'progress';
}
