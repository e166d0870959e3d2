import type { EpisodeContext } from '../format.js';
import { TICKS_PER_GAME_SECOND } from '../pace.js';
import type { Playback } from '../playback.js';
import { readInputLog, requestFor } from './episode.js';
import { ENGINE, RECORDING } from './layout.js';

export function playback(context: EpisodeContext): Playback {
  const recording = context.episode.folder + RECORDING;
  return {
    engine: ENGINE,
    request: requestFor(context, readInputLog(context)),
    ticksPerSecond: TICKS_PER_GAME_SECOND,
    decisions: [],
    ...(context.files.sizes.has(recording) && { recording }),
  };
}
