import type { ReplayRequest } from '../../../model/engine.js';
import type { EpisodeRecord, ReplayClaim } from '../../../model/generated/episode.js';
import type { Pace } from '../../../model/pace.js';
import type { EpisodeContext } from '../../format.js';
import type { NativeExpected } from '../read.js';

/** An episode whose seal holds: `files` has only what the seal lists, and every digest has been checked. */
export interface SealedEpisode extends EpisodeContext {
  record: EpisodeRecord;
  run: Pick<NativeExpected, 'pace' | 'timeouts'>;
}

/** One that an engine played, with its inputs read. */
export interface ReplayEpisode extends SealedEpisode {
  claim: ReplayClaim;
  request: ReplayRequest;
  pace: Pace;
}
