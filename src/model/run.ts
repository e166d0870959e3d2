import type { Cell } from './cell.js';
import type { Isolation, LeagueEntrant, Played } from './generated/sheet.js';
import type { Problem } from './problems.js';

export type Origin = 'live' | 'simulated' | 'imported' | 'human';

/** A key whose seal over the run holds. */
export interface RunSigner {
  sealed: 'run' | 'submission';
  /** The base64 of its SPKI form. */
  publicKey: string;
  witnessed: boolean;
  /** What it says that it ran the agent in. */
  isolation?: Isolation;
  /** Who it says played, where it is a league. */
  entrant?: LeagueEntrant;
  /** It gave the agent its name or labels, in place of the run's own. */
  named?: boolean;
}

/** An episode as its run lists it, before any of its files is read. */
export interface EpisodeEntry<Expected = unknown> extends Cell {
  id: string;
  /** Its folder within the run, ending in a slash. Empty where the run is this one episode. */
  folder: string;
  /** What is already known to be wrong. An episode with any problem is not checked further. */
  problems: Problem[];
  /** Set where it may not count, whatever its game. */
  fillsNoCell?: boolean;
  /** What the run's own files say about this episode, for the checks of its format, in plain JSON. */
  expected: Expected;
}

/** A run of any format. */
export interface Run<Expected = unknown> {
  /** The name of its format. */
  source: string;
  /** Whether its format has seals, so that a run with none that holds is not merely unsigned. */
  isSealed: boolean;
  /** What its recorder calls it, from its first episode to its last. */
  id?: string;
  agent: string;
  /** The name that the run's digest covers, where that is more fully masked than `agent`. */
  agentInDigest?: string;
  played: Played;
  pace: string | null;
  mode: string | null;
  /** The rubric that it names. Without a digest, that is the built-in one of this name. */
  rubric: { name: string; digest?: string } | null;
  /** The alias of each game that its own rubric held out. */
  heldOut?: Record<string, string>;
  /** Whether its recorder's meter wrote its request ledgers. */
  isMetered?: boolean;
  /** The salt of its own rubric. */
  salt?: string;
  /** The cells that it set out to play. */
  planned: Cell[];
  /** Those of them whose seeds its recorder drew. */
  drawn?: Cell[];
  signers: RunSigner[];
  episodes: EpisodeEntry<Expected>[];
  /** Problems of the run as a whole. Any of them leaves it without a score. */
  problems: Problem[];
  /** Facts that belong on its sheet. They stay public where games are held out, so they name no game and no file. */
  notes: string[];
}
