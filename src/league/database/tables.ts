import type { Kysely } from 'kysely';

// Times are milliseconds since 1970, and JSON is kept as text, so that both databases give the same values.

export interface Entrant {
  /** The key's fingerprint. */
  id: string;
  publicKey: string;
  name: string;
  role: 'entrant' | 'reviewer';
  admittedAt: number;
  suspendedAt: number | null;
}

/** A signed request that has been taken, kept until its time alone would refuse it. */
interface Nonce {
  entrant: string;
  nonce: string;
  takenAt: number;
}

interface StoredRubric {
  digest: string;
  name: string;
  /** `{ rubric, screenshots }`. It may hold held-out games. */
  source: string;
  addedAt: number;
}

export interface StoredRun {
  /** Hex digits. An attempt's run has the attempt's id. */
  id: string;
  entrant: string;
  kind: 'attempt' | 'submission';
  /** The key of its zip in the store. */
  object: string;
  acceptedAt: number;
}

/** A run under one rubric. It waits to be verified while `sheet` is null. */
export interface Grading {
  run: string;
  rubric: string;
  /** The public `sheet.json`, byte for byte, and the league's seal on it. */
  sheet: string | null;
  seal: string | null;
  verifiedAt: number | null;
}

export interface Tables {
  entrants: Entrant;
  nonces: Nonce;
  rubrics: StoredRubric;
  runs: StoredRun;
  gradings: Grading;
}

/** A transaction is one too. */
export type Database = Kysely<Tables>;
