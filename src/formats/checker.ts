import type { Engine } from '../model/engine.js';
import type { Files } from '../model/files.js';
import type { Findings, Playback } from '../model/findings.js';
import type { GameRules, Screenshots } from '../model/rubric.js';
import type { EpisodeEntry } from '../model/run.js';

/** Everything that checking one episode may use. */
export interface Checking {
  /** This episode's files, by their path from the root of the run. */
  files: Files;
  episode: EpisodeEntry;
  pace: string | null;
  /** Null for a game that the rubric does not have. */
  rules: GameRules | null;
  screenshots: Screenshots;
  /** @throws UnscoredError when there is no engine of that name. */
  engine(name: string): Promise<Engine>;
  /** Filled in as the checks pass. */
  findings: Findings;
}

/** The checks of one evidence format. */
export interface Checker {
  /** Fills in `findings`. A ProblemError ends the checks and becomes the episode's last problem. */
  check(checking: Checking): Promise<void>;
  /** Reads the episode for an audit, as far as it can be read, without judging it. Null if no engine played it. */
  playback(checking: Checking): Promise<Playback | null>;
}
