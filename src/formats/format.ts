import type { BuiltInEngine, Engine } from '../model/engine.js';
import type { Files } from '../model/files.js';
import type { ReplayClaim } from '../model/generated/episode.js';
import type { SheetEpisode } from '../model/generated/sheet.js';
import type { Notes } from '../model/notes.js';
import type { Problem } from '../model/problems.js';
import type { GameRules, Screenshots } from '../model/rubric.js';
import type { EpisodeEntry, Run } from '../model/run.js';
import type { Source } from '../store/source.js';
import type { Checklist } from './checklist.js';
import type { Playback, Salvage } from './playback.js';

/**
 * One layout of evidence. `Expected` is what a run's own files tell the checks of each episode.
 * The table of these is loaded at start-up, so all members but `find` import their code when they are called.
 */
export interface Format<Expected = unknown> {
  name: string;
  /** Files at a run's root, any of which tells that a folder beside it may be one of its episodes. */
  markers: string[];
  /** Files that tell a run's root to be one episode's folder, found without its run. */
  episodeMarkers?: string[];
  /** The roots of this format's runs among the files: each ends in a slash, or is empty. They may repeat. */
  find(files: Files): string[];
  /**
   * Reads what the run says about itself, and leaves each episode's own files to its job. Whatever can be put as
   * a problem of the run or of an episode is; a ProblemError that escapes stands for the whole run.
   */
  read(files: Files): Promise<RunContents<Expected>>;
  checklist(context: EpisodeContext<Expected>): Checklist | Promise<Checklist>;
  /** Reads the episode without judging it. Null if no engine played it. @throws a ProblemError for a broken log. */
  playback(context: EpisodeContext): Promise<Playback | null>;
  /** Reads what is left of it, for an audit. Absent where there is nothing to show but its `playback`. */
  salvage?(context: SalvageContext): Promise<Salvage>;
  bundle(files: Files, run: Run<Expected>): Promise<BundleContents>;
  /** The engines that it brings, by name. */
  engines: Record<string, BuiltInEngine>;
  /** Absent where its runs are not sealed. */
  seals?: Seals<Expected>;
  /** Where it cuts an archive into several zips: the part that this zip is, if it is one. */
  archivePart?(zip: Source, shown: string): Promise<ArchivePart | null>;
  /** Where its tools leave one run in several forms: the folders of the listing that hold such copies. */
  outputFolders?(listing: Source, shown: string, runs: FoundRun[]): Promise<OutputFolder[]>;
}

/** What a format need not say of a run is empty, and the cells that it planned are those of its episodes. */
export type RunContents<Expected> = Pick<Run<Expected>, 'agent' | 'episodes'> &
  Partial<Omit<Run<Expected>, 'source' | 'isSealed'>>;

/** Everything that checking one episode may use. */
export interface EpisodeContext<Expected = unknown> {
  /** This episode's files, by their path from the root of the run. */
  files: Files;
  episode: EpisodeEntry<Expected>;
  /** Null for a game that the rubric does not have. */
  rules: GameRules | null;
  screenshots: Screenshots;
  /** @throws UnscoredError when there is no engine of that name. */
  engine(name: string): Promise<Engine>;
}

/** An episode that has been checked, and the notes on what cannot be shown of it. */
export interface SalvageContext extends EpisodeContext {
  checked: Pick<SheetEpisode, 'checks' | 'problems'>;
  notes: Notes;
}

export interface BundleContents {
  /** Only files that the format names. */
  names: string[];
  /** New bytes for those of them that may not travel as they are. */
  replaced?: Map<string, Buffer>;
  notices?: string[];
}

export interface SealedClaim {
  /** The digest by which a sheet names this evidence. */
  evidence: string;
  /** Absent for a captured game, and for a replay that has a video too. */
  replay?: ReplayClaim;
}

interface Seals<Expected> {
  /** The run's own files. Their problems name no game, so they can be shown with no rubric to say what is held out. */
  runFiles: string[];
  /** How an episode's files differ from those that were sealed. @throws EvidenceError unless its seal holds. */
  check(files: Files, episode: EpisodeEntry<Expected>): Promise<Problem[]>;
  /** What a finished episode says of itself. Null for an open one, or one whose files are not as they were sealed. */
  claimOf(files: Files, episode: EpisodeEntry<Expected>): Promise<SealedClaim | null>;
  /** Whether a built-in agent played the episode, for which no witness can vouch. */
  isSimulated(files: Files, episode: EpisodeEntry<Expected>): Promise<boolean>;
}

export interface FoundRun {
  /** Its path as the user would write it. */
  shown: string;
  /** Its files, named from its root. */
  source: Source;
}

export interface ArchivePart extends FoundRun {
  /** The same for all parts of one archive. */
  archive: string;
  /** How many parts the archive has. */
  count: number;
  /** Writes the archive into `folder`, and gives its path. @throws UsageError for a missing or changed part. */
  join(parts: [FoundRun, ...FoundRun[]], folder: string): Promise<string>;
}

export interface OutputFolder {
  /** Its path in the listing, which ends in a slash or is empty. */
  root: string;
  /** The copy to verify. */
  main: FoundRun;
  copies: FoundRun[];
  /** Where the copies, or the files beside them, disagree. */
  problems: Problem[];
}
