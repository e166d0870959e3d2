import type { EpisodeContext, SalvageContext } from '../format.js';
import { LOG_UNREADABLE, type Playback, type Salvage } from '../playback.js';
import { ENGINE, frameFile, LEDGER } from './layout.js';
import { parseLedger, parseLinks, readLines, requestFor } from './ledger.js';

export function playback({ files, episode }: EpisodeContext): Playback {
  const file = episode.folder + LEDGER;
  const ledger = parseLedger(parseLinks(readLines(files, file), file), file);
  return {
    engine: ENGINE,
    request: requestFor(ledger),
    ticksPerSecond: null,
    decisions: ledger.steps.map(({ reply, error, latency_ms }, tick) => ({
      tick,
      reply: error === null ? JSON.stringify(reply) : `${error}: ${JSON.stringify(reply)}`,
      milliseconds: latency_ms,
    })),
    pictures: ledger.steps.map((_, tick) => frameFile(episode.folder, tick)),
  };
}

/** Without its ledger, an episode still has its pictures. */
export async function salvage(context: SalvageContext): Promise<Salvage> {
  const read = await context.notes.attempt(LOG_UNREADABLE, () => playback(context));
  if (read) return read;
  const { folder } = context.episode;
  const found = [...context.files.sizes.keys()].filter((name) => name.startsWith(`${folder}frames/`));
  return found.length > 0 ? { pictures: found.map((_, tick) => frameFile(folder, tick)) } : {};
}
