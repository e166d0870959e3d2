import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { EvidenceError, errnoOf, TickproofError, UnscoredError, UsageError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { causeOf } from '../../system/user-file.js';
import { FfmpegError, fileUrl, runFfmpeg } from '../ffmpeg.js';
import { dependentKeys } from '../roles.js';
import { detectContainer } from './container.js';
import { encodeBySize, encodeSpan } from './encode-again.js';
import { type ImportSource, ORIGIN_MS, writeChunks } from './import-source.js';
import { probe } from './probe.js';
import { isPlain, type Span, splitIntoSpans } from './spans.js';
import { assembleVideo, type Indexed, indexFiles, type WrittenVideo } from './table.js';

export interface ImportOptions {
  /** About how long a chunk is. */
  chunkSeconds?: number;
  onNotice?(notice: string): void;
}

/** Each holds a few whole frames. */
const DECODERS_AT_ONCE = 4;

/** Copies the packets, but for the few around an edit, which cannot be shown without frames that it hides. */
async function cut(source: ImportSource, spans: Span[]): Promise<string[]> {
  let packets = 0;
  const ends = spans.map((span) => (packets += span.packets));
  const { paths: copies } = await writeChunks(source, ['-c', 'copy', '-segment_frames', ends.join()]);
  const paths = [];
  for (const [n, span] of spans.entries()) {
    if (isPlain(span)) paths.push(...copies.slice(n, n + 1));
    else if (span.times.length > 0) paths.push(...(await encodeSpan(source, span)));
  }
  return paths;
}

function keepsTimes(files: Indexed[], { times }: ImportSource): boolean {
  const shift = ORIGIN_MS - (times[0] ?? 0);
  const kept = files.flatMap(({ index }) => Array.from(index.times, (time) => time + index.origin));
  return kept.length === times.length && kept.every((time, n) => Math.abs(time - shift - (times[n] ?? 0)) <= 1);
}

/** A chunk is decoded by itself, and so lacks the parameter sets that came in an earlier one. */
const standAlone = (files: Indexed[]) =>
  dependentKeys(files.flatMap(({ index }) => Array.from(index.packets?.roles ?? []))).length === 0;

/**
 * Decodes the first keyframe of each chunk, and every keyframe of the last: a copy that was broken off can have its
 * full length, with nothing but zeros toward its end.
 */
async function allDecode(paths: string[]): Promise<boolean> {
  for (let first = 0; first < paths.length; first += DECODERS_AT_ONCE) {
    const some = paths.slice(first, first + DECODERS_AT_ONCE);
    const options = ['-threads', '1', '-skip_frame', 'nokey'];
    const inputs = some.map((path) => ({ source: fileUrl(path), format: 'matroska', options }));
    const outputs = some.map((path, n) => {
      const length = path === paths.at(-1) ? [] : ['-frames:v', '1'];
      const target = path === paths.at(-1) ? 'pipe:3' : 'pipe:1';
      return { target, options: ['-xerror', '-map', `${n}:V:0`, ...length, '-f', 'framecrc'] };
    });
    const { output, side } = await runFfmpeg({ inputs, outputs }, text);
    if ((output.match(/^0,/gm)?.length ?? 0) + Number(/^0,/m.test(side)) !== some.length) return false;
  }
  return true;
}

/** The recording cut without encoding it again, unless that would lose or move a frame. */
async function faithfulCopy(source: ImportSource, spans: Span[]): Promise<Indexed[] | undefined> {
  if (spans.some(({ bytes }) => bytes > 0.9 * LIMITS.chunkBytes)) return undefined;
  const scratch = mkdtempSync(join(source.scratch, 'copy-'));
  try {
    const files = await indexFiles(await cut({ ...source, scratch }, spans));
    const isFaithful = keepsTimes(files, source) && standAlone(files);
    if (isFaithful && (await allDecode(files.map(({ path }) => path)))) return files;
  } catch (error) {
    if (error instanceof FfmpegError && error.log.includes('No space left')) throw new Error('the disk is full');
    if (!(error instanceof FfmpegError || error instanceof EvidenceError)) throw error;
  }
  rmSync(scratch, { recursive: true });
  return undefined;
}

async function encodeAll(source: ImportSource): Promise<Indexed[]> {
  const files = await indexFiles(await encodeBySize(source));
  const [first, last] = [files[0]?.index, files.at(-1)?.index];
  const length = first && last ? last.origin + (last.times.at(-1) ?? 0) - first.origin : Number.NEGATIVE_INFINITY;
  const lost = (source.times.at(-1) ?? 0) - (source.times[0] ?? 0) - length;
  if (lost > 1000) throw new Error('it is damaged, and its frames do not all decode');
  return files;
}

/**
 * Cuts a finished recording into chunks in `scratch`. Its first frame is at 0 seconds, every other keeps its
 * distance from that one, and its sound is left out.
 * @throws UsageError for a file that is unreadable or cut short, and UnscoredError when ffmpeg is absent.
 */
export async function importVideo(path: string, scratch: string, options: ImportOptions = {}): Promise<WrittenVideo> {
  const { chunkSeconds = 60, onNotice } = options;
  try {
    const input = { source: fileUrl(path), format: detectContainer(path) };
    const { track, tracks, packets, copyable } = await probe(input);
    if (tracks > 1)
      onNotice?.(`The recording has ${tracks} video tracks. Track ${track + 1}, its default, is the one taken.`);
    const spans = splitIntoSpans(packets, chunkSeconds * 1000);
    const times = spans.flatMap((span) => span.times).sort((a, b) => a - b);
    if (times.length === 0) throw new Error('it has no frames');
    if ((times.at(-1) ?? 0) - (times[0] ?? 0) >= (LIMITS.videoSeconds - 1) * 1000) {
      throw new Error(`it lasts more than the limit of ${LIMITS.videoSeconds} seconds`);
    }
    const source = { input, track, scratch, chunkSeconds, times };
    const copied = copyable ? await faithfulCopy(source, spans) : undefined;
    if (!copied) onNotice?.('The recording cannot be cut as it is, so it is being encoded again. That takes longer.');
    return await assembleVideo(copied ?? (await encodeAll(source)), null);
  } catch (error) {
    if (error instanceof UnscoredError) throw error;
    const code = errnoOf(error) === 'ENOENT' ? 'not-found' : errnoOf(error) ? 'io' : 'invalid';
    const hint = error instanceof TickproofError ? error.hint : undefined;
    throw new UsageError(`Cannot import ${path}: ${causeOf(error).replace(/\.$/, '')}.`, { code, hint, cause: error });
  }
}
