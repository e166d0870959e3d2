import { DEFAULT_TICKS_PER_SECOND } from '../model/engine.js';
import { EvidenceError } from '../model/errors.js';
import type { Files } from '../model/files.js';
import { LIMITS } from '../model/limits.js';
import { isReplayed, type ReplayRules } from '../model/rubric.js';
import { firstFew } from '../model/wording.js';
import { NEWLINE } from '../system/streams.js';
import { type Chunk, measureChunk, recordingSeconds } from '../video/chunks.js';
import { inLanes } from '../video/lanes.js';
import type { SalvageContext } from './format.js';
import { parseInputs } from './input-log.js';
import type { ReadableRecording, Salvage } from './playback.js';

/**
 * Parses as many whole lines from the start of a log as its parser takes. Line ends of CRLF, which is how a log is
 * most often changed by accident, are read as LF. Null where the file cannot be read at all.
 */
export function readSoundStart<T>(
  files: Files,
  file: string,
  parse: (bytes: Buffer) => T[],
): { entries: T[]; whole: boolean } | null {
  const attempt = <R>(read: () => R): R | null => {
    try {
      return read();
    } catch (error) {
      if (error instanceof EvidenceError) return null;
      throw error;
    }
  };
  const stored = attempt(() => files.read(file, LIMITS.logBytes));
  if (!stored) return null;
  const bytes = Buffer.from(stored.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
  const upTo = (length: number) => attempt(() => parse(bytes.subarray(0, bytes.lastIndexOf(NEWLINE, length) + 1)));
  const all = attempt(() => parse(bytes));
  if (all) return { entries: all, whole: true };
  let sound = 0;
  let broken = bytes.length + 1;
  while (broken - sound > 1) {
    const middle = (sound + broken) >>> 1;
    if (middle < bytes.indexOf(NEWLINE) || upTo(middle)) sound = middle;
    else broken = middle;
  }
  return { entries: upTo(sound) ?? [], whole: false };
}

/**
 * A replay of the sound start of a log of inputs. `lastTick` says where the episode ends, given the tick of its last
 * input, for a log that is whole.
 */
export function salvageInputs(
  { files, episode, rules, notes }: SalvageContext,
  file: string,
  { engine, version, limitTicks }: Pick<ReplayRules, 'engine' | 'version' | 'limitTicks'>,
  lastTick = (lastInput: number) => lastInput,
) {
  const { entries: inputs = [], whole } = readSoundStart(files, file, (bytes) => parseInputs(bytes, file)) ?? {};
  const lastInput = inputs.at(-1)?.tick ?? 0;
  // The line that is broken may have been one more input at the last tick that was read.
  const ticks = Math.min(LIMITS.ticks, lastTick(lastInput), whole ? Number.POSITIVE_INFINITY : lastInput);
  if (!whole) notes.add(`The replay stops at tick ${ticks}, since no later input can be read.`);
  const options = (isReplayed(rules) && rules.options) || {};
  const request = { game: episode.game, version, seed: episode.seed, limitTicks, options, inputs, ticks };
  return { engine, request, ticksPerSecond: DEFAULT_TICKS_PER_SECOND } satisfies Salvage;
}

/**
 * Makes a table from the video files as they are, for a recording whose own table is absent or not to be trusted.
 * A file that is not in `listed` follows the one before it.
 */
async function measureRecording(
  { files, episode: { folder }, notes }: SalvageContext,
  names: readonly string[],
  listed: readonly Chunk[],
): Promise<ReadableRecording | undefined> {
  const starts = new Map(listed.map(({ file, start }) => [file, start]));
  const measure = async (file: string) => {
    try {
      if ((files.sizes.get(folder + file) ?? 0) > LIMITS.chunkBytes) return file;
      const { path, close } = await files.openPath(folder + file);
      return await measureChunk(path, file, 0).finally(close);
    } catch (error) {
      if (error instanceof EvidenceError) return file;
      throw error;
    }
  };
  const chunks: Chunk[] = [];
  const unread: string[] = [];
  let size: { width: number; height: number } | undefined;
  for await (const measured of inLanes(names.slice(0, LIMITS.videoChunks), measure)) {
    if (typeof measured === 'string') {
      unread.push(folder + measured);
      continue;
    }
    const { chunk, width, height } = measured;
    const start = Math.max(recordingSeconds(chunks), starts.get(chunk.file) ?? 0);
    if (start + chunk.seconds > LIMITS.videoSeconds) unread.push(folder + chunk.file);
    else chunks.push({ ...chunk, start });
    size ??= { width, height };
  }
  if (unread.length > 0)
    notes.add(`This video is missing or cannot be read, so it is not shown: ${firstFew(unread, 3)}.`);
  if (!size || chunks.length === 0) return undefined;
  return { files, folder, table: { movie: '', keyframeSeconds: null, ...size, chunks } };
}

/** The named video files of the episode, as far as they can be read. */
export function salvageRecording(context: SalvageContext, names: string[], listed: Chunk[] = []) {
  return context.notes.attempt('The recording cannot be shown', () => measureRecording(context, names, listed));
}
