import type { EpisodeRecord } from '../../../model/generated/episode.js';
import type { RunManifest } from '../../../model/generated/run.js';
import type { Checking } from '../../checker.js';

/** A native episode whose seal holds: `files` has only what the seal lists, and every digest has been checked. */
export interface NativeChecking extends Checking {
  record: EpisodeRecord;
  timeouts: RunManifest['timeouts'];
}
