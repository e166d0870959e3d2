import { DEFAULT_TICKS_PER_SECOND } from '../../model/engine.js';
import { isReplayed } from '../../model/rubric.js';
import type { EpisodeContext, SalvageContext } from '../format.js';
import { LOG_UNREADABLE, type Playback, type Salvage } from '../playback.js';
import { salvageInputs, salvageRecording } from '../salvage.js';
import { readInputLog, requestFor } from './episode.js';
import { ENGINE, INPUTS, RECORDING } from './layout.js';

export function playback(context: EpisodeContext): Playback {
  return {
    engine: ENGINE,
    request: requestFor(context, readInputLog(context)),
    ticksPerSecond: DEFAULT_TICKS_PER_SECOND,
    decisions: [],
  };
}

export async function salvage(context: SalvageContext): Promise<Salvage> {
  const { files, episode, rules, notes } = context;
  const log = episode.folder + INPUTS;
  const read = await notes.attempt(LOG_UNREADABLE, () => playback(context));
  return {
    ...(read ?? (files.sizes.has(log) && isReplayed(rules) && salvageInputs(context, log, rules))),
    recording: files.sizes.has(episode.folder + RECORDING) ? await salvageRecording(context, [RECORDING]) : undefined,
  };
}
