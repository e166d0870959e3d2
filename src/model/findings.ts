import type { FrameDigest, ReplayRequest } from './engine.js';
import type { Sighting } from './generated/audit.js';
import type { SheetEpisode } from './generated/sheet.js';
import type { Usage } from './generated/usage.js';
import type { Problem } from './problems.js';

type Shown = Pick<
  SheetEpisode,
  | 'outcome'
  | 'rawScore'
  | 'origin'
  | 'ended'
  | 'engine'
  | 'evidence'
  | 'gameSeconds'
  | 'wallSeconds'
  | 'interruptions'
  | 'attempts'
  | 'ladder'
  | 'video'
  | 'activity'
  | 'inputsDigest'
>;

/** What checking one episode found, in plain JSON. */
export interface Findings extends Shown {
  /** The names of the checks that passed, in order. */
  checks: string[];
  problems: Problem[];
  /** From 0 to 1. It reaches the sheet only if there is no problem. */
  score: number | null;
  ticks: number | null;
  /** Each decision's response time in milliseconds, where it was really timed. */
  latencies?: number[];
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

/** One answer of the agent, as an audit shows it. */
export interface ShownDecision {
  tick: number;
  reply: string;
  milliseconds: number | null;
}

/** A replayable episode as its evidence tells it, whatever its format and whether or not it is true. */
export interface Playback {
  engine: string;
  request: ReplayRequest;
  /** The options that the evidence says it was played with. `rubric derive` writes them down; no replay uses them. */
  playedOptions?: ReplayRequest['options'];
  /** The rate of game time, or null for a game that moves in steps. */
  ticksPerSecond: number | null;
  decisions: ShownDecision[];
  /** The recorded digest of each frame, where the evidence has them. */
  digests?: { kind: FrameDigest; values: string[] };
  /** The file of each recorded frame, by tick, where the evidence has them. */
  pictures?: string[];
  /** One video whose frame n shows tick n, where another benchmark's evidence has it. */
  recording?: string;
}
