import type { EpisodeContext } from '../format.js';
import type { Playback } from '../playback.js';
import { readRecorded, requestFor } from './episode.js';
import { ENGINE } from './layout.js';

/** FrozenLake's map, by name or row by row, and the kind of observation in Atari. */
const WORD_KWARGS = ['map_name', 'desc', 'obs_type'];

/** Whether a keyword argument can name no file and no module. Any other is for the operator to read and copy. */
function namesNothing(name: string, value: unknown): boolean {
  if (typeof value === 'string') return WORD_KWARGS.includes(name) && /^\w+$/.test(value);
  if (Array.isArray(value)) return value.every((each) => namesNothing(name, each));
  return value === null || typeof value !== 'object';
}

export function playback(context: EpisodeContext): Playback {
  const recorded = readRecorded(context);
  const request = requestFor(context, recorded);
  const plain = Object.entries(recorded.setup.kwargs).filter(([name, value]) => namesNothing(name, value));
  return {
    engine: ENGINE,
    request,
    ticksPerSecond: null,
    decisions: request.inputs.map(({ tick, action }) => ({ tick, reply: action, milliseconds: null })),
    ...(plain.length > 0 && { playedOptions: { kwargs: Object.fromEntries(plain) } }),
  };
}
