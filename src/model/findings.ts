import type { Sighting } from './generated/audit.js';
import type { CheckName, SheetEpisode } from './generated/sheet.js';
import type { Usage } from './generated/usage.js';
import type { Problem } from './problems.js';

/** The optional findings that a sheet copies as they are. Any other is private, until it is listed here. */
const PUBLIC = [
  'outcome',
  'rawScore',
  'origin',
  'ended',
  'engine',
  'evidence',
  'earlierSeals',
  'gameSeconds',
  'wallSeconds',
  'interruptions',
  'attempts',
  'ladder',
  'video',
  'activity',
  'inputsDigest',
] as const satisfies (keyof SheetEpisode)[];

type PublicFindings = Pick<SheetEpisode, (typeof PUBLIC)[number]>;

/** What checking one episode found, in plain JSON. */
export interface Findings extends PublicFindings {
  /** The checks that passed, in order. */
  checks: CheckName[];
  problems: Problem[];
  /** From 0 to 1. It reaches the sheet only if there is no problem. */
  score: number | null;
  ticks: number | null;
  /** Each decision's response time in milliseconds, where it was really timed. */
  latencies?: number[];
  /** The last of those is only how long the referee waited: the agent failed, or never answered at all. */
  endsUnanswered?: boolean;
  /** Every nonce, to be compared with the rest of the run. */
  nonces?: string[];
  /** How its rules differ from the rubric's, in a sentence. It keeps its verdict, and does not fill its cell. */
  otherRules?: string;
  usage?: Usage;
  /** What belongs among the sheet's notes, and changes no verdict. */
  notes?: string[];
  /** All that the scan of a recording saw, for an audit. */
  sightings?: Sighting[];
  /** Pictures to be written beside the sheet, in base64, by their path from it. */
  pictures?: Record<string, string>;
}

/** What one check adds to an episode's findings. */
export type Found = Partial<Findings>;

export function noFindings(): Findings {
  return { checks: [], problems: [], score: null, ticks: null };
}

/** In the order in which they were found, which is their order on the sheet. */
export function publicFindings(findings: Findings): PublicFindings {
  return Object.fromEntries(Object.entries(findings).filter(([field]) => PUBLIC.some((each) => each === field)));
}

/** One answer of the agent, as an audit shows it. */
export interface ShownDecision {
  tick: number;
  reply: string;
  milliseconds: number | null;
}
