import { createReadStream } from 'node:fs';
import { digestOfStream } from '../../model/digest.js';
import { UsageError } from '../../model/errors.js';
import { chunkName, measureLength, milliseconds, movieDigest, recordingSeconds, type VideoTable } from '../chunks.js';
import { type FrameIndex, indexFrames } from '../frame-index.js';
import { detectContainer } from './container.js';

/** A chunk that is not in its episode yet. `file` is the name that it gets there. */
export interface NewChunk {
  file: string;
  path: string;
}

/** A whole recording in a scratch folder. */
export interface WrittenVideo {
  table: VideoTable;
  pieces: NewChunk[];
}

export interface Indexed {
  path: string;
  index: FrameIndex;
}

const AT_ONCE = 20;

/** ffmpeg can run out of room as it closes a file, and still exit with 0. */
function checkWhole(path: string): void {
  try {
    detectContainer(path);
  } catch (cause) {
    throw new UsageError('ffmpeg could not write all of a chunk, as when the disk is full.', { code: 'io', cause });
  }
}

/**
 * Lists the frames of Matroska files that ffmpeg has just written.
 * @throws UsageError for one that is not whole, and EvidenceError for one with no readable video.
 */
export async function indexFiles(paths: readonly string[]): Promise<Indexed[]> {
  for (const path of paths) checkWhole(path);
  const indexed: Indexed[] = [];
  for (let first = 0; first < paths.length; first += AT_ONCE) {
    const some = paths.slice(first, first + AT_ONCE);
    const indexes = await indexFrames(some.map((path) => ({ path, file: 'A new chunk', demuxer: 'matroska' })));
    indexed.push(...some.map((path, n) => ({ path, index: indexes[n] as FrameIndex })));
  }
  return indexed;
}

/** The table with one more chunk, whose first frame is `start` milliseconds into the movie. */
export async function withChunk(
  table: VideoTable | undefined,
  { path, index }: Indexed,
  start: number,
  keyframeSeconds: number | null,
): Promise<{ table: VideoTable; piece: NewChunk }> {
  const earlier = table?.chunks ?? [];
  const file = chunkName(earlier.length);
  const digest = await digestOfStream(createReadStream(path));
  // Timestamps are rounded, so the chunk before may end a millisecond late.
  const seconds = table ? Math.max(Math.round(start), milliseconds(recordingSeconds(earlier))) / 1000 : 0;
  const chunks = [...earlier, { file, digest, start: seconds, ...measureLength(index) }];
  const { width, height } = table ?? index;
  return { table: { movie: movieDigest(chunks), width, height, keyframeSeconds, chunks }, piece: { file, path } };
}

/** Makes a recording of files whose timestamps run on from one to the next. */
export async function assembleVideo(files: readonly Indexed[], keyframeSeconds: number | null): Promise<WrittenVideo> {
  const origin = files[0]?.index.origin ?? 0;
  const pieces = [];
  let table: VideoTable | undefined;
  for (const file of files) {
    const next = await withChunk(table, file, file.index.origin - origin, keyframeSeconds);
    table = next.table;
    pieces.push(next.piece);
  }
  if (!table) throw new Error('ffmpeg wrote no chunk.');
  return { table, pieces };
}
