import { EvidenceError } from '../../../model/errors.js';
import { describeBytes, LIMITS } from '../../../model/limits.js';
import { isSameSize } from '../../../model/region.js';
import { chunkName, milliseconds, movieDigest, recordingSeconds, type VideoTable } from '../../../video/chunks.js';
import { openTimeline } from '../../../video/timeline.js';
import { EPISODE } from '../layout.js';
import type { SealedEpisode } from './context.js';

/**
 * Checks the chunks, their order, their times and the movie's hash. No frame is decoded.
 * @throws EvidenceError, or UnscoredError when ffmpeg is absent.
 */
export async function checkRecording(context: SealedEpisode): Promise<void> {
  const { files, episode, record } = context;
  const table = record.video;
  if (!table) return;
  checkTable(table, episode.folder);
  await checkFiles(context, table);
  if (movieDigest(table.chunks) !== table.movie) {
    const message = "The movie's hash is not that of its chunks: one was added, removed, moved or given another time.";
    throw damaged(message, episode.folder);
  }
  const [first] = await openTimeline(files, episode.folder, table);
  if (first && !isSameSize(first, table)) {
    const sizes = `${first.width}x${first.height}, and the chunk table says ${table.width}x${table.height}`;
    throw new EvidenceError('video-damaged', `${first.file} is ${sizes}.`, { file: first.file });
  }
}

function damaged(message: string, folder: string): EvidenceError {
  return new EvidenceError('video-damaged', message, { file: folder + EPISODE });
}

function checkTable({ chunks }: VideoTable, folder: string): void {
  if (
    chunks.length > LIMITS.videoChunks ||
    chunks.some(({ start, seconds }) => start + seconds > LIMITS.videoSeconds)
  ) {
    const message = `A recording may have ${LIMITS.videoChunks} chunks and last ${LIMITS.videoSeconds} seconds at most.`;
    throw new EvidenceError('too-large', message, { file: folder + EPISODE });
  }
  let end = 0;
  chunks.forEach((chunk, n) => {
    if (!chunk.file.startsWith(chunkName(n).replace(/\w+$/, ''))) {
      throw damaged(`${chunk.file} is in place ${n} of the chunk table: a chunk is missing or out of order.`, folder);
    }
    const start = milliseconds(chunk.start) / 1000;
    if (n === 0 ? start !== 0 : start < end) {
      throw damaged(`${chunk.file} starts at ${start} seconds, and the chunks before it end at ${end}.`, folder);
    }
    end = recordingSeconds([chunk]);
  });
}

async function checkFiles({ files, episode: { folder } }: SealedEpisode, { chunks }: VideoTable): Promise<void> {
  for (const chunk of chunks) {
    const file = folder + chunk.file;
    const size = files.sizes.get(file);
    if (size === undefined)
      throw new EvidenceError('file-missing', `${file} is in the chunk table, and is gone.`, { file });
    if (size > LIMITS.chunkBytes) {
      throw new EvidenceError('too-large', `${file} is larger than ${describeBytes(LIMITS.chunkBytes)}.`, { file });
    }
    if ((await files.digest(file)) !== chunk.digest) {
      const message = `${file} is not the chunk that the table lists: it was changed or moved.`;
      throw new EvidenceError('video-damaged', message, { file });
    }
  }
  const listed = new Set(chunks.map(({ file }) => folder + file));
  const file = [...files.sizes.keys()].find((name) => name.startsWith(`${folder}video/`) && !listed.has(name));
  if (file) throw new EvidenceError('video-damaged', `${file} is not in the chunk table.`, { file });
}
