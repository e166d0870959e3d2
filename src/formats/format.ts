import type { Files } from '../model/files.js';
import type { Run } from '../model/run.js';

/** What goes into a bundle. */
export interface BundleContents {
  /** Only files that the format names. */
  names: string[];
  /** New bytes for those of them that may not travel as they are. */
  replaced?: Map<string, Buffer>;
  notices?: string[];
}

/** One layout of evidence. */
export interface RunFormat {
  name: string;
  /** The roots of this format's runs among the files: each ends in a slash, or is empty. */
  find(files: Files): string[];
  /**
   * Reads what the run says about itself, and leaves each episode's own files to its job. Whatever can be put as
   * a problem of the run or of an episode is; a ProblemError that escapes stands for the whole run.
   */
  read(files: Files): Promise<Run>;
  bundle(files: Files, run: Run): Promise<BundleContents>;
}
