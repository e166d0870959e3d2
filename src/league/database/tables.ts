import type { Generated, Kysely } from 'kysely';

// Times are milliseconds since 1970, and JSON is kept as text, so that both databases give the same values.

export interface Entrant {
  /** The key's fingerprint. */
  id: string;
  publicKey: string;
  name: string;
  role: 'entrant' | 'reviewer';
  admittedAt: number;
  suspendedAt: number | null;
  /** A reviewer's, for good. The reviews of one who is retired stand, and those of one who is removed do not. */
  revoked: 'retired' | 'removed' | null;
  revokedAt: number | null;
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
  /** The rubric that it was played or submitted under. */
  rubric: string;
  /** The key of its zip in the store. An attempt that counts before it has closed has none there yet. */
  object: string;
  acceptedAt: number;
  /** A submission that is withdrawn has no sheet, and is not verified. */
  withdrawnAt: number | null;
}

/** A run under one rubric. Its sheet stands while it is verified again. */
export interface Grading {
  run: string;
  rubric: string;
  /** From when any server may take it to verify. Null once that is done. */
  dueAt: number | null;
  /** The lowest goes first. */
  turn: number;
  /** Known only to whoever is verifying it, who keeps putting `dueAt` off. */
  claim: string | null;
  failures: number;
  /** The board's revision when it was last done, or 0. */
  revision: number;
  /** The id that a report gives its row. */
  row: string | null;
  /** Why a submission has no sheet. */
  refusal: string | null;
  /** The public `sheet.json`, byte for byte, and the league's seal on it. */
  sheet: string | null;
  seal: string | null;
  /** Null too for the sheet that an attempt had while it was open, once it has closed. */
  verifiedAt: number | null;
  /** 1 where its sheet has every episode checked, and lacks no review. Only another such takes its place. */
  isSound: Generated<0 | 1>;
}

/** An episode that has evidence, as its public sheet gives it. */
export interface GradedEpisode {
  run: string;
  rubric: string;
  place: number;
  episode: string;
  evidence: string;
  verdict: string;
}

/** What the evidence of a run's episode was before it was joined. A review of that bears on the run too. */
type EarlierSeal = Pick<GradedEpisode, 'run' | 'rubric' | 'evidence'>;

interface Submission {
  run: string;
  receipt: string;
}

/** A bundle or an attachment on its way into the store, which no run or review may come to have. */
interface Upload {
  object: string;
  /** Null once it has been given up. */
  startedAt: number | null;
}

interface StoredReview {
  digest: string;
  evidence: string;
  reviewer: string;
  seal: string;
  takenAt: number;
}

interface Dispute extends Pick<GradedEpisode, 'run' | 'rubric' | 'episode' | 'evidence'> {
  id: string;
  entrant: string;
  reason: string;
  openedAt: number;
  /** Null while it is open, as are the rest. One that was dismissed has no review. */
  closedAt: number | null;
  reviewer: string | null;
  review: string | null;
  answer: string | null;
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
  /** Up to when its time has been counted. */
  movedAt: number;
  /** The time that it has left, and how much of that may pass with nothing in play. Null for `attemptSeconds`. */
  leftMs: number | null;
  idleLeftMs: number | null;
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
  /** When the league first failed to host it. */
  failedAt: number | null;
  /** Null unless the league cannot host it just now. It then tries again at this time. */
  retryAt: number | null;
  /** How often its game has thrown in play. */
  crashes: number;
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
  gradedEpisodes: GradedEpisode;
  earlierSeals: EarlierSeal;
  submissions: Submission;
  uploads: Upload;
  reviews: StoredReview;
  disputes: Dispute;
  /** Its one row counts the changes to what the site shows. */
  board: { revision: number };
}

/** A transaction is one too. */
export type Database = Kysely<Tables>;
