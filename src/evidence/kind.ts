import type { Files } from '../model/files.js';
import type { AuditSnapshot, Sighting } from '../model/generated/audit.js';
import type { Interruption } from '../model/generated/episode.js';
import type { SavesTable } from '../model/generated/saves-table.js';
import type { Rung } from '../model/generated/sheet.js';
import type { VideoFindings } from '../model/generated/video-findings.js';
import type { VideoTable } from '../model/generated/video-table.js';
import type { Problem } from '../model/problems.js';
import type { GameRules, RubricFile, Screenshots } from '../model/rubric.js';
import type { SaveListing, ValueQuery } from '../saves/list-values.js';

/** The tables that list what a capture sealed. */
export interface CaptureTables {
  video?: VideoTable;
  saves?: SavesTable;
}

/** An attempt's folder, and the file in which its tables were read. Both are paths from the root of the run. */
export interface AttemptPlace {
  folder: string;
  tablesFile: string;
}

/** All that a grader may know of an episode. */
export interface CapturedEpisode extends CaptureTables, AttemptPlace {
  id: string;
  files: Files;
  interruptions: readonly Interruption[];
  /** Whether it was sealed as it was played, so that a gap in its recording is an interruption. */
  live: boolean;
  /** Says that the grade is no longer wanted. A grader that takes long then throws its reason. */
  signal?: AbortSignal;
  /** The attempts that it superseded, oldest first. Each is read only when a grader comes to it. */
  earlierAttempts(): Iterable<AttemptPlace & Pick<CaptureTables, 'saves'>>;
}

/** What a grader found. Its problems are all for a review to settle: anything worse is thrown. */
export interface LadderFindings {
  ladder: Rung[];
  score: number;
  problems: Problem[];
  gameSeconds?: number;
  video?: VideoFindings;
  sightings?: Sighting[];
  pictures?: Record<string, string>;
}

/** A recording or a save as its author has it, outside any run. */
export interface LooseEvidence {
  path: string;
  /** The save as it was before play. The default has no files. */
  startSaves?: string;
  onNotice?(notice: string): void;
}

/** What a rubric needs of each kind of evidence. A kind loads its heavy code only inside its async methods. */
export interface EvidenceKind<Rules extends GameRules> {
  /** What its schema cannot say is wrong with a game's rules. This runs whenever a rubric is loaded. */
  faults(game: string, rules: Rules, rubric: RubricFile): Iterable<string>;
  /** The slower checks, made once when a rubric is frozen. @throws UsageError with the first fault. */
  tryRules?(game: string, rules: Rules, screenshots: Screenshots): Promise<void>;
  /** The pictures that the rules name, which are frozen with them. */
  screenshots?(rules: Rules): string[];
}

/** Evidence of a game that keeps its own time, which is graded up a ladder and never replayed. */
export interface CapturedKind<Rules extends GameRules> extends EvidenceKind<Rules> {
  /** Its name among the checks that an episode passed. */
  check: 'screens' | 'saves';
  /** The table that it grades, which a capture must therefore make. */
  table: keyof CaptureTables;
  /**
   * Any recording must have passed the check of its chunks.
   * @throws UnscoredError when the evidence is absent or unreadable, and EvidenceError when it cannot be true.
   */
  grade(episode: CapturedEpisode, rules: Rules, screenshots: Screenshots): Promise<LadderFindings>;
  /** What an author gives to try it on, such as "a recording", and whether that is a folder. */
  loose: { noun: string; isFolder: boolean };
  /** Lays loose evidence out in an empty folder, as an import would before it seals. @throws UsageError */
  stage(evidence: LooseEvidence, rules: Rules, folder: string): Promise<CaptureTables>;
  /** What there is in loose evidence for a rung to read, whether or not one does. @throws UsageError */
  listValues?(evidence: LooseEvidence, rules: Rules, query: ValueQuery): Promise<SaveListing>;
  /** What an audit shows of the tables, besides what grading found. */
  show?(tables: CaptureTables): { snapshots?: AuditSnapshot[] };
  /** The audit's note where the tables cannot be read, if nothing can be shown without them. */
  withoutTables?: string;
}
