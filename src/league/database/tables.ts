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

/** One run that an entrant plays on the league's own games. */
export interface Attempt {
  id: string;
  entrant: string;
  /** Which of all the entrant's attempts it is, from 1. */
  number: number;
  rubric: string;
  /** Its `AttemptPlan`, which holds the seeds. */
  plan: string;
  receipt: string;
  startedAt: number;
  /** When it began, or else when an episode of it last ended or could not be hosted. */
  movedAt: number;
  forfeitedAt: number | null;
  /** When its sealed run was taken to be verified. */
  closedAt: number | null;
}

export interface AttemptEpisode {
  attempt: string;
  /** Its place in the run, from 0. */
  place: number;
  /** The server that hosts it. It is free to any other once that one has left `servers`. */
  server: string | null;
  /** The digest of each file that is in the store, by its path. Null until its clock first starts. */
  files: string | null;
  /** How many of its log entries those files hold. */
  logged: number;
  /** What its entrant is told. Null until it is sealed. */
  result: string | null;
}

/** Lines that an open episode's logs have gained. */
export interface LogEntry {
  attempt: string;
  place: number;
  /** From 1. */
  number: number;
  lines: string;
}

/** A server that may host episodes. */
interface LiveServer {
  id: string;
  /** Its machine and its process. */
  mark: string;
  seenAt: number;
}

export interface Tables {
  attempts: Attempt;
  episodes: AttemptEpisode;
  logEntries: LogEntry;
  servers: LiveServer;
  entrants: Entrant;
  nonces: Nonce;
  rubrics: StoredRubric;
  runs: StoredRun;
  gradings: Grading;
}

/** A transaction is one too. */
export type Database = Kysely<Tables>;
