import type { Frame } from '../model/engine.js';
import { EvidenceError, UsageError } from '../model/errors.js';
import type { Files } from '../model/files.js';
import { milliseconds, movieSeconds, type VideoTable } from './chunks.js';
import { decodeExactly, type View } from './decode.js';
import { lender } from './lend.js';
import { frameOn, openChunks } from './movie.js';

/** Whole frames in RGB at the given size. The flags give the same bytes on every processor. */
export function wholeFrames(width: number, height: number): View<Frame> {
  return {
    filters: `scale=${width}:${height}:flags=bicubic+accurate_rnd+bitexact,format=rgb24`,
    bytes: width * height * 3,
    take: (rgb) => ({ width, height, rgb }),
  };
}

/**
 * The source frame that is on screen at a time, with its own time. `folder` is the episode's, ending in a slash.
 * @throws UsageError for a time outside the recording, and EvidenceError if the frame does not decode.
 */
export async function frameAt(
  files: Files,
  folder: string,
  table: VideoTable,
  seconds: number,
): Promise<Frame & { seconds: number }> {
  const row = table.chunks.findLast(({ start }) => milliseconds(start) <= milliseconds(seconds));
  const length = movieSeconds(table.chunks);
  const [chunk] = row && seconds <= length ? await openChunks(files, folder, table, [row]) : [];
  if (!chunk) throw new UsageError(`The recording has no frame at ${seconds} seconds: it lasts ${length}.`);
  const time = frameOn([chunk], milliseconds(seconds)) ?? chunk.start;
  const loans = lender(files);
  try {
    const frame = (await decodeExactly(loans, chunk, [time], wholeFrames(chunk.width, chunk.height))).get(time);
    if (frame) return { ...frame, seconds: time / 1000 };
  } finally {
    await loans.close();
  }
  const place = { file: chunk.file, seconds: time / 1000 };
  throw new EvidenceError(
    'video-damaged',
    `The frame at ${place.seconds} seconds, in ${chunk.file}, does not decode.`,
    place,
  );
}
