import type { FrameDigest, ReplayRequest } from '../model/engine.js';
import type { ShownDecision } from '../model/findings.js';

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
