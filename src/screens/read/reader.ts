import type { Frame } from '../../model/engine.js';
import type { Region } from '../../model/region.js';
import type { Match } from '../find/match.js';
import type { KnownScreen, Target, VideoRung } from '../known.js';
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
  /** `likely` is a screen that looks right, or reads right in some of the frames, and no more. */
  verdict: 'agrees' | 'likely' | 'both-ways' | 'differs';
  /** The header in each frame, as far as they were read. */
  readings: Reading[];
}

/** All that is particular to one kind of target. */
export interface RegionReader<T extends Target = Target> {
  recognises(target: Target): boolean;
  /** For messages, such as `"Level 2"`. */
  describe(target: T): string;
  /** Why it could never be read, as the rest of a sentence about its screen or rung. */
  fault(target: T): string | undefined;
  /** Whether no reading could tell them apart. */
  isSame(a: T, b: T): boolean;
  /** Decides by its header whether the frames show a screen. */
  judge(context: ReadingContext, screen: KnownScreen & { header: T }, frames: MatchedFrame[]): Promise<Judgement>;
  /** Reads a rung's line in one frame. */
  readLine(context: ReadingContext, frame: Frame, region: Region): Promise<Reading>;
  /** What the readings of one line in several frames say together. */
  combine(readings: Reading[]): Reading;
  /** `unclear` is for a reviewer to settle. */
  test(reading: Reading, target: T): 'met' | 'unclear' | 'unmet';
}
