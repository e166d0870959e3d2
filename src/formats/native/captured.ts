import type { CapturedEpisode } from '../../evidence/kind.js';
import type { Files } from '../../model/files.js';
import type { EpisodeRecord } from '../../model/generated/episode.js';
import { validate } from '../../model/generated/saves-table.js';
import { conform } from '../../model/json.js';
import type { EpisodeEntry } from '../../model/run.js';
import { readSeal } from '../../sign/sealed-files.js';
import { readRecord } from './episode.js';
import { EPISODE, EPISODE_SEAL } from './layout.js';

/** A finished attempt has its table in its record, and one that was left open in its last checkpoint. */
function readAttempt(files: Files, folder: string) {
  const finished = files.sizes.has(folder + EPISODE);
  const tablesFile = folder + (finished ? EPISODE : EPISODE_SEAL);
  const seal = finished ? null : readSeal(files, tablesFile, ['episode', 'progress']);
  const table = seal ? seal.kind === 'progress' && seal.predicate.state?.saves : readRecord(files, folder).saves;
  return { folder, tablesFile, saves: table ? conform(table, validate, tablesFile) : undefined };
}

/** An episode as a grader takes it. An audit may have no record of it. */
export function asCaptured(files: Files, { id, folder }: EpisodeEntry, record?: EpisodeRecord): CapturedEpisode {
  return {
    id,
    files,
    folder,
    tablesFile: folder + EPISODE,
    video: record?.video,
    saves: record?.saves,
    interruptions: record?.interruptions ?? [],
    live: !record || record.origin === 'live' || record.origin === 'human',
    *earlierAttempts() {
      for (const { number } of record?.attempts ?? []) yield readAttempt(files, `${folder}attempts/${number}/`);
    },
  };
}
