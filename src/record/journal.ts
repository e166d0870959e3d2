import { FRAMES, type LogName } from '../formats/native/layout.js';
import type { EpisodeWriter } from '../formats/native/write/episode-writer.js';

const CHECKPOINT_MS = 2000;

/** New lines for an episode's logs, in the order in which they are to be written. */
export type Lines = { [Log in LogName]?: string };

/** Gives a function that adds lines to an episode's logs, and now and then seals them. */
export function openJournal(episode: EpisodeWriter): (lines: Lines) => void {
  let sealedAt = performance.now();
  return (lines) => {
    const grown = (Object.entries(lines) as [LogName, string][]).filter(([, text]) => text !== '');
    for (const [log, text] of grown) episode.append(log, text);
    // Only just after the player has acted, when no response is being timed.
    const hasActed = grown.some(([log]) => log !== FRAMES);
    if (!hasActed || performance.now() - sealedAt < CHECKPOINT_MS) return;
    episode.checkpoint();
    sealedAt = performance.now();
  };
}
