import type { Region } from '../model/region.js';
import type { ScreenResult } from './ladder.js';
import type { Judgement } from './read/reader.js';

/** A source frame that confirms a result. Regions are fractions of this frame. */
export interface ConfirmingFrame {
  seconds: number;
  likeness: number;
  /** The header first, then each line that a rung reads. A loss is read in one frame, and null in the others.
   * A win that also reads as a loss has that screen's header last, under its name as `loss`. */
  regions: { region: Region; reading: string | null; loss?: string }[];
}

export interface ScanResult extends ScreenResult, Pick<Judgement, 'confirmedBy'> {
  frames: ConfirmingFrame[];
  /** A JPEG of the first of them. */
  thumbnail: Buffer;
}

/** Why a candidate is not a result, in words for a reviewer. */
export const CAUSES = {
  flash: 'It was on screen for well under half a second.',
  differs: "Its header is not this screen's.",
  'no-play': 'The screen had counted already, and there was no play in between.',
  held: 'It stayed on screen, but the capture has fewer than three frames of it.',
  unsteady: 'It came and went, and was never steady for half a second.',
  'cut-off': 'The recording or the budget ended before three frames of it.',
  likely: 'It looks like this screen, but its header could not be confirmed in three frames.',
  hidden: 'Its header, or the room beside it, is partly covered or outside the frame.',
  crowded: 'Its header is away from its usual place, with writing beside it that the screenshot does not have.',
  elsewhere: 'Its header is away from its usual place, and the rest of the frame is not like the screenshot.',
  illegible: 'Its counter could not be read, at a time when it may have met a rung.',
  'unconfirmed-value': 'Its counter seemed to meet a rung, but that could not be confirmed in three frames.',
  'both-ways': 'It reads as both a win and a loss.',
  'already-up': 'It was already up when the recording began or went on, so the play that won it was not recorded.',
  'brought-back': 'It looks just as it did when the recording was interrupted, and may be the same result.',
} as const;

export type Cause = keyof typeof CAUSES;

export interface DiscardedCandidate {
  seconds: number;
  screen: string;
  cause: Cause;
  /** For a counter, the rung that it may have met. */
  rung?: string;
  /** Whether it may have been a win, which only a reviewer can say. */
  doubt: boolean;
  frames: ConfirmingFrame[];
  /** A JPEG, where there is a doubt. */
  thumbnail?: Buffer;
}

/** The sample that was most like a screen that pays. */
export interface NearestMiss {
  seconds: number;
  screen: string;
  frames: ConfirmingFrame[];
}

export type Finding = ScanResult | DiscardedCandidate;

export function isResult(finding: Finding | undefined): finding is ScanResult {
  return finding !== undefined && !('cause' in finding);
}
