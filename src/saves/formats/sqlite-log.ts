import { describeBytes, LIMITS } from '../../model/limits.js';
import { SaveDamage, SaveTooLarge } from '../damage.js';

// The layout is that of "The Write-Ahead Log" in SQLite's description of its file format.
const HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const LITTLE_ENDIAN_MAGIC = 0x377f0682;

/** Gives a function that adds bytes to the log's running checksum, and tells whether that is now the one stored. */
function checksummer(isBigEndian: boolean): (pieces: Buffer[], stored: Buffer) => boolean {
  let first = 0;
  let second = 0;
  const word = (bytes: Buffer, at: number) => (isBigEndian ? bytes.readUInt32BE(at) : bytes.readUInt32LE(at));
  return (pieces, stored) => {
    for (const piece of pieces) {
      for (let at = 0; at < piece.length; at += 8) {
        first = (first + word(piece, at) + second) >>> 0;
        second = (second + word(piece, at + 4) + first) >>> 0;
      }
    }
    return first === stored.readUInt32BE(0) && second === stored.readUInt32BE(4);
  };
}

/** Whether a commit of the log's current round lies past `from`, even where bytes were lost or added before it. */
function hasCommitPast(log: Buffer, from: number): boolean {
  const salt = log.subarray(16, 24);
  for (let at = log.indexOf(salt, from); at >= 0; at = log.indexOf(salt, at + 1)) {
    if (log.readUInt32BE(at - 4) > 0) return true;
  }
  return false;
}

/** The frames that SQLite would take: those up to the last commit before any that is stale or torn. */
function committedFrames(log: Buffer): Buffer[] {
  if (log.length < HEADER_BYTES) return [];
  const magic = log.readUInt32BE(0);
  const pageBytes = log.readUInt32BE(8);
  const holds = checksummer(magic === LITTLE_ENDIAN_MAGIC + 1);
  const isSound = magic >>> 1 === LITTLE_ENDIAN_MAGIC >>> 1 && pageBytes >= 512 && pageBytes % 512 === 0;
  if (!isSound || !holds([log.subarray(0, 24)], log.subarray(24))) throw new SaveDamage('its -wal file is damaged');
  const frameBytes = FRAME_HEADER_BYTES + pageBytes;
  const frames: Buffer[] = [];
  for (let at = HEADER_BYTES; at + frameBytes <= log.length; at += frameBytes) {
    const frame = log.subarray(at, at + frameBytes);
    const isCurrent = frame.subarray(8, 16).equals(log.subarray(16, 24)) && frame.readUInt32BE(0) > 0;
    if (!isCurrent || !holds([frame.subarray(0, 8), frame.subarray(FRAME_HEADER_BYTES)], frame.subarray(16))) break;
    frames.push(frame);
  }
  // A crash tears only the end. SQLite would drop all that follows damage elsewhere, and the progress with it.
  if (hasCommitPast(log, HEADER_BYTES + frames.length * frameBytes + FRAME_HEADER_BYTES))
    throw new SaveDamage('its -wal file is damaged');
  return frames.slice(0, frames.findLastIndex((frame) => frame.readUInt32BE(4) > 0) + 1);
}

/**
 * A copy of the database with its write-ahead log applied. While a game runs, or after it is killed, its latest
 * progress may be only in the log, which SQLite in memory cannot read. @throws SaveDamage
 */
export function withLogApplied(database: Buffer, log: Buffer = Buffer.alloc(0)): Buffer {
  const frames = committedFrames(log);
  const last = frames.at(-1);
  const size = last ? last.readUInt32BE(4) * (last.length - FRAME_HEADER_BYTES) : database.length;
  if (size > LIMITS.saveBytes) throw new SaveTooLarge(`it is over the limit of ${describeBytes(LIMITS.saveBytes)}`);
  const whole = Buffer.alloc(size);
  database.copy(whole);
  for (const frame of frames) {
    const page = frame.subarray(FRAME_HEADER_BYTES);
    const at = (frame.readUInt32BE(0) - 1) * page.length;
    if (at < size) page.copy(whole, at);
  }
  // These two bytes would send SQLite looking for the log.
  return size > 20 ? whole.fill(1, 18, 20) : whole;
}
