import type { Frame } from '../../model/engine.js';
import type { Region } from '../../model/region.js';
import type { Match } from '../find/match.js';
import type { KnownLine, KnownScreen, Target, VideoRung } from '../known.js';
import type { Ocr } from './ocr.js';
import type { Reading } from './votes.js';

/** What readers work with. A reading is held against every screen and rung, and must be closest to one. */
export interface ReadingContext {
  ocr: Ocr;
  screens: readonly KnownScreen[];
  ladder: readonly VideoRung[];
}

/** A frame in which a screen may be showing. */
export type MatchedFrame = Match & { frame: Frame };

export interface Judgement {
  /** `likely` is a screen that looks right, or reads right in some of the frames, and no more. `hidden` is one
   * that looks right as far as it is in view. */
  verdict: 'agrees' | 'likely' | 'hidden' | 'both-ways' | 'differs';
  /** What an agreement rests on. */
  confirmedBy?: 'words' | 'picture' | 'both';
  /** How much of the header is in view, where the rest is known to be hidden. */
  shareInView?: number;
  /** For a likely picture, whether some part of it has plainly changed. */
  isAltered?: boolean;
  /** For `both-ways`, the loss that is written elsewhere in the first frame. */
  loss?: { screen: KnownScreen; reading: Reading };
  /** The header in each frame, as far as they were read. */
  readings: Reading[];
}

/** A line of a screen, and where that lies in a frame. */
export interface ShownLine {
  screen: KnownScreen;
  line: KnownLine;
  frame: Frame;
  region: Region;
}

/** All that is particular to one kind of target in a rung's line. */
export interface LineReader {
  /** The field that a target of this kind has. */
  field: keyof Target;
  /** For messages, such as `"Level 2"`. */
  describe(target: Target): string;
  /** Why it could never be read: the rest of a sentence about its screen or rung, and what to do. */
  fault?(target: Target): { cause: string; hint: string } | undefined;
  /** Whether no reading could tell them apart. */
  isSame(a: Target, b: Target): boolean;
  read(context: ReadingContext, shown: ShownLine): Promise<Reading>;
  /** `unclear` is for a reviewer to settle. */
  test(reading: Reading, target: Target): 'met' | 'unclear' | 'unmet';
}
