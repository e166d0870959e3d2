import { EvidenceError } from '../../../model/errors.js';

const HEADER_BYTES = 8;

/** The contents of the first box of that type. Undefined unless the boxes fill `bytes` exactly. */
function boxIn(bytes: Buffer | undefined, type: string): Buffer | undefined {
  let [at, found]: [number, Buffer?] = [0];
  while (bytes && at + HEADER_BYTES <= bytes.length) {
    const size = bytes.readUInt32BE(at);
    if (size < HEADER_BYTES) return undefined;
    if (!found && bytes.toString('latin1', at + 4, at + 8) === type) found = bytes.subarray(at + 8, at + size);
    at += size;
  }
  return at === bytes?.length ? found : undefined;
}

/** What an MP4's index says of its first track. Starting ffmpeg would cost more than all the other checks of a game. */
export function describeMp4(bytes: Buffer): { frames: number; width: number; height: number } | null {
  const table = ['moov', 'trak', 'mdia', 'minf', 'stbl'].reduce<Buffer | undefined>(boxIn, bytes);
  const [sizes, coding] = [boxIn(table, 'stsz'), boxIn(table, 'stsd')];
  if (!boxIn(bytes, 'mdat') || !sizes || sizes.length < 12 || !coding || coding.length < 44) return null;
  return { frames: sizes.readUInt32BE(8), width: coding.readUInt16BE(40), height: coding.readUInt16BE(42) };
}

/** @throws EvidenceError unless the recording is a whole MP4 with a frame of the game's size for each tick. */
export function checkRecordingShape(bytes: Buffer, ticks: number, file: string): void {
  const video = describeMp4(bytes);
  if (!video) throw new EvidenceError('video-damaged', `${file} is not a whole MP4. It may be cut short.`, { file });
  const { frames, width, height } = video;
  if (frames === ticks + 1 && width === 640 && height === 480) return;
  const message = `${file} has ${frames} frames of ${width} by ${height}, and this game's recording has ${ticks + 1} of 640 by 480.`;
  throw new EvidenceError('video-differs', message, { file });
}
