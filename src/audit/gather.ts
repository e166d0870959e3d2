import { LOG_UNREADABLE, type Salvage } from '../formats/playback.js';
import type { Notes } from '../model/notes.js';
import type { OpenEpisode } from '../verify/open-episode.js';
import { capturedTimeline } from './captured.js';
import { replayedTimeline } from './replayed.js';
import type { AuditTimeline } from './timeline.js';

/** Gathers all that can be shown of an episode, however broken it is, and adds a note for each thing that cannot. */
export async function buildTimeline(open: OpenEpisode, notes: Notes): Promise<AuditTimeline> {
  const { format, context, episode } = open;
  const salvage: Salvage = format.salvage
    ? await format.salvage({ ...context, checked: episode, notes })
    : { ...(await notes.attempt(LOG_UNREADABLE, () => format.playback(context))) };
  const { capture, recording, claim, chunkStarts } = salvage;
  const timeline = capture ? capturedTimeline(open, capture, recording, notes) : replayedTimeline(open, salvage, notes);
  return { ...(await timeline), claim, chunkStarts };
}
