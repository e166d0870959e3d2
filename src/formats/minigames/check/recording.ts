import { EvidenceError } from '../../../model/errors.js';
import { describeMp4 } from '../../../video/mp4.js';

/** @throws EvidenceError unless the recording is a whole MP4 with a frame of the game's size for each tick. */
export function checkRecordingShape(bytes: Buffer, ticks: number, file: string): void {
  const video = describeMp4(bytes);
  if (!video) throw new EvidenceError('video-damaged', `${file} is not a whole MP4. It may be cut short.`, { file });
  const { frames, width, height } = video;
  if (frames === ticks + 1 && width === 640 && height === 480) return;
  const message = `${file} has ${frames} frames of ${width} by ${height}, and this game's recording has ${ticks + 1} of 640 by 480.`;
  throw new EvidenceError('video-differs', message, { file });
}
