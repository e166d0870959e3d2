import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { UsageError } from '../../model/errors.js';
import { type FfmpegInput, runFfmpeg, uncropped } from '../ffmpeg.js';
import { numberedFiles, numberedIn } from './encoding.js';

export interface ImportSource {
  input: FfmpegInput;
  /** Which of its video tracks. */
  track: number;
  scratch: string;
  chunkSeconds: number;
  /** The time of each frame that a player shows, in milliseconds, rising. */
  times: number[];
}

/** The files of one run of ffmpeg, with what it said on the side channel. */
export interface Written {
  paths: string[];
  side: string;
}

/** Where the first frame is put, in milliseconds. Matroska would shift a file with any timestamp below 0. */
export const ORIGIN_MS = 1_000_000;

export async function writeChunks(
  { input, track, scratch, times }: ImportSource,
  options: string[],
  seek: string[] = [],
): Promise<Written> {
  const folder = mkdtempSync(join(scratch, 'chunks-'));
  const offset = ['-itsoffset', `${Math.round((ORIGIN_MS - (times[0] ?? 0)) * 1000)}us`];
  const outputs = [numberedFiles(folder, ['-copyts', '-map', `0:V:${track}`, ...options])];
  const { isDamaged, side } = await runFfmpeg(
    { inputs: [{ ...input, options: [...seek, ...offset, ...(await uncropped())] }], outputs, seconds: null },
    text,
  );
  // Encoded again, what the decoder made up would pass for a sound picture.
  if (isDamaged) {
    const hint = 'If there is no sound copy, "ffmpeg -i FILE video.mkv" converts it as it is, damage and all.';
    throw new UsageError('it is damaged, and some of its frames do not decode', { hint });
  }
  return { paths: numberedIn(folder), side };
}
