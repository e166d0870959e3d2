import type { EpisodeContext } from '../format.js';
import type { Playback } from '../playback.js';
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
