// What the editor's page and its server say to each other. Times are milliseconds into a recording.
import type { DraftGrade } from '../../evidence/grade-draft.js';
import type { Size } from '../../model/region.js';
import type { RubricFile, VideoRules } from '../../model/rubric.js';
import type { ScreenView } from '../../screens/inspect.js';

export const CALL_PATH = 'call/';
export const UPLOAD_PATH = 'recordings';

/** The body of any answer that is not 200, and why a rubric cannot be frozen. */
export interface Refusal {
  message: string;
  hint?: string;
}

export interface RecordingInfo extends Size {
  id: number;
  name: string;
  lengthMs: number;
}

export interface Moment {
  recording: number;
  at: number;
}

export interface Saved {
  /** The next save must give it back, so that it cannot write over another tab's. */
  revision: string;
  /** `draft` is work that the rubric's file does not have yet. */
  state: 'new' | 'draft' | 'unfrozen' | 'frozen';
}

export interface Opened extends Saved {
  file: string;
  draftFile: string;
  rubric: RubricFile;
  game: string;
  /** What the rubric's file holds, where it has changed since the draft was saved. */
  newerFile?: RubricFile;
  recordings: RecordingInfo[];
}

export interface Frozen extends Saved {
  rubric: RubricFile;
  /** Where the file that it replaced is kept. */
  kept?: string;
}

/** `url` is a data URL. */
export interface Picture extends Size {
  url: string;
}

export interface RegionReading {
  text: string;
  isClear: boolean;
  number?: number;
}

export interface Calls {
  open(given: object): Opened;
  save(given: { rubric: RubricFile; revision: string }): Saved;
  /** Everything that freezing checks, with nothing written. */
  check(given: { rubric: RubricFile }): { refusal: Refusal | null };
  freeze(given: { rubric: RubricFile; revision: string }): { refusal: Refusal } | Frozen;
  /** Null in a gap. The frame is on screen from `at` to just before `until`. */
  frame(given: Moment): (Picture & { at: number; until: number }) | null;
  filmstrip(given: { recording: number }): { at: number; url: string }[];
  /** Keeps a frame as a screenshot, whose name begins with the label. */
  take(given: Moment & { label: string }): { like: string };
  screenshot(given: { like: string }): Picture;
  read(given: { from: { like: string } | Moment; region: number[] }): RegionReading;
  inspect(given: Moment & { rules: VideoRules }): ScreenView[];
  grade(given: { recording: number; rules: VideoRules }): DraftGrade;
}

export type Given<Name extends keyof Calls> = Parameters<Calls[Name]>[0];
export type Answer<Name extends keyof Calls> = ReturnType<Calls[Name]>;
