import { readRecord } from '../formats/native/episode.js';
import { unlessProblem } from '../model/errors.js';
import type { EpisodeRecord } from '../model/generated/episode.js';
import { type Axis, locate } from '../model/position.js';
import type { OpenEpisode } from '../verify/open-episode.js';
import { trying } from './notes.js';
import { measureRecording, type Recording } from './recorded-track.js';

/** A native episode's `episode.json`, sealed or not, if it can be read. */
export function recordOf({ context: { files, episode } }: OpenEpisode): Promise<EpisodeRecord | undefined> {
  return unlessProblem(() => readRecord(files, episode.folder));
}

/** A native episode's recording. Unless its chunks passed their check, they are taken as they are found. */
export async function reelOf(
  open: OpenEpisode,
  record: EpisodeRecord | undefined,
  notes: string[],
): Promise<Recording | null> {
  const { files, episode } = open.context;
  const { folder } = episode;
  const table = record?.video;
  if (table?.chunks.length && open.episode.checks.includes('chunks')) return { files, folder, table };
  const listed = table?.chunks ?? [];
  const found = [...files.sizes.keys()].map((name) => name.slice(folder.length));
  const names = [...new Set([...listed.map(({ file }) => file), ...found])].filter((name) =>
    /^video\/\d{6}\.\w+$/.test(name),
  );
  return (
    (await trying(notes, 'The recording cannot be shown', () =>
      measureRecording(files, folder, names.sort(), listed, notes),
    )) ?? null
  );
}

/** Where each chunk starts, by its file, so that a problem with one has a place in time. */
export function startsOf(folder: string, record: EpisodeRecord | undefined, axis: Axis): Map<string, number> {
  const chunks = record?.video?.chunks ?? [];
  return new Map(chunks.map(({ file, start }) => [folder + file, locate(axis, { seconds: start }) ?? 0]));
}
