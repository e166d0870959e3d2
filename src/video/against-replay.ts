import type { Engine, Frame, ReplayRequest } from '../model/engine.js';
import { EvidenceError, UnscoredError } from '../model/errors.js';
import type { Files } from '../model/files.js';
import { AUDIT_POINTERS } from '../model/hints.js';
import { LIMITS } from '../model/limits.js';
import { byteReader } from '../system/streams.js';
import { demuxerOf, type VideoTable } from './chunks.js';
import { discard, FfmpegError, fileUrl, startFfmpeg, uncropped } from './ffmpeg.js';
import { indexFrames } from './frame-index.js';
import { openPathCache } from './path-cache.js';
import { type Tiling, tileError, tileFilters, tiler, tilingFor } from './tiles.js';
import { openTimeline, type TimedChunk } from './timeline.js';

/** A file of a video, with each frame's time in milliseconds from the start of the whole. */
type VideoFile = Pick<TimedChunk, 'file' | 'demuxer' | 'times' | 'width' | 'height'>;

type PathOf = (file: string) => string;

/** How far a frame's time may be from its tick's. Times are rounded within a chunk, and so is its start. */
const TIME_SLACK_MS = 3;

function differs(file: string, tick: number, cause: string): EvidenceError {
  const message = `${file} does not show the replayed game at tick ${tick}: ${cause}.`;
  return new EvidenceError('video-differs', message, { file, tick, hint: AUDIT_POINTERS.trueFrame });
}

/** The part that holds a tick's frame, or else the last. */
function partAt(parts: readonly VideoFile[], tick: number): VideoFile {
  let frames = 0;
  for (const part of parts) {
    frames += part.times.length;
    if (frames > tick) return part;
  }
  return parts.at(-1) as VideoFile;
}

function checkTimes(parts: readonly VideoFile[], ticks: number, ticksPerSecond: number): void {
  let tick = 0;
  for (const { file, times } of parts) {
    for (const time of times) {
      if (tick > ticks) throw differs(file, tick, 'the video goes on after the game is over');
      if (Math.abs(time - (tick * 1000) / ticksPerSecond) > TIME_SLACK_MS) {
        throw differs(file, tick, `it does not have one frame for each tick, at ${ticksPerSecond} a second`);
      }
      tick++;
    }
  }
  if (tick <= ticks) throw differs(partAt(parts, tick).file, tick, 'the video ends before the game does');
}

/**
 * The tiles of every frame, in order and in one buffer.
 * @throws EvidenceError for a file that does not decode to the frames that it lists.
 */
async function* decodeTiles(pathOf: PathOf, parts: readonly VideoFile[], tiling: Tiling): AsyncGenerator<Buffer> {
  const decoder = ['-threads', '1', '-max_pixels', `${LIMITS.framePixels}`, '-noautorotate'];
  const view = ['-map', '0:V:0', '-filter_threads', '1', '-vf', tileFilters(tiling), '-fps_mode', 'passthrough'];
  const tiles = Buffer.allocUnsafe(3 * tiling.across * tiling.down);
  for (const { file, demuxer, times } of parts) {
    const ffmpeg = await startFfmpeg({
      inputs: [{ source: fileUrl(pathOf(file)), format: demuxer, options: [...decoder, ...(await uncropped())] }],
      outputs: [{ target: 'pipe:1', options: [...view, '-threads', '1', '-f', 'rawvideo'] }],
      // It can run no faster than the engine draws.
      seconds: LIMITS.ffmpegSeconds + Math.ceil(times.length / 10),
    });
    const reader = byteReader(ffmpeg.stdout);
    let frames = 0;
    try {
      while ((await reader.fill(tiles)) && ++frames <= times.length) yield tiles;
      if (frames <= times.length) await ffmpeg.done;
    } catch (error) {
      if (!(error instanceof FfmpegError)) throw error;
    } finally {
      await discard(ffmpeg);
    }
    const message = `${file} does not decode to the ${times.length} frames that it lists.`;
    if (frames !== times.length) throw new EvidenceError('video-damaged', message, { file });
  }
}

function checkSize(parts: readonly VideoFile[], { width, height }: Frame): void {
  const fits = (side: number, drawn: number) => side === drawn || side === drawn + (drawn % 2);
  let tick = 0;
  for (const part of parts) {
    if (!fits(part.width, width) || !fits(part.height, height)) {
      throw differs(part.file, tick, `it is ${part.width}x${part.height}, and the game is ${width}x${height}`);
    }
    tick += part.times.length;
  }
}

/** Compares every frame, and gives the greatest difference that was still within the tolerance. */
async function compare(
  engine: Engine,
  request: ReplayRequest,
  pathOf: PathOf,
  parts: readonly VideoFile[],
): Promise<number> {
  checkTimes(parts, request.ticks, engine.ticksPerSecond);
  const tiling = tilingFor(parts[0] as VideoFile);
  const shown = decodeTiles(pathOf, parts, tiling);
  let tileFrame: ReturnType<typeof tiler> | undefined;
  let compared = 0;
  let worst = 0;
  const failures: unknown[] = [];

  async function each(tick: number, frame: Frame): Promise<void> {
    if (tick === 0) checkSize(parts, frame);
    tileFrame ??= tiler(frame);
    const next = await shown.next();
    if (next.done) return;
    const difference = tileError(next.value, tileFrame(frame), tiling);
    if (difference > 1) throw differs(partAt(parts, tick).file, tick, 'the picture differs');
    worst = Math.max(worst, difference);
    compared++;
  }

  try {
    // A failure is kept from the engine, which would take it for its own.
    const guarded = async (tick: number, frame: Frame) => {
      if (failures.length === 0) await each(tick, frame).catch((error: unknown) => failures.push(error));
    };
    await engine.replay(request, { frames: { from: 0, to: request.ticks, each: guarded } });
    if (failures.length > 0) throw failures[0];
    if (compared !== request.ticks + 1) {
      throw new UnscoredError('engine-failed', 'The engine did not draw each frame, so the video cannot be compared.');
    }
    await shown.next();
    return worst;
  } finally {
    await shown.return(undefined);
  }
}

/**
 * Checks that frame n of an episode's recording shows tick n of its replay, for every n up to `request.ticks`, which
 * must be the replay's true length. `folder` is the episode's, ending in a slash. It gives the greatest error of any
 * frame, as a share of the tolerance.
 * @throws EvidenceError with the first tick that differs, and UnscoredError for a fault of the engine or of ffmpeg.
 */
export async function checkVideoAgainstReplay(
  engine: Engine,
  request: ReplayRequest,
  { files, folder, table }: { files: Files; folder: string; table: VideoTable },
): Promise<number> {
  const parts = await openTimeline(files, folder, table);
  if (parts.length === 0) throw differs(`${folder}episode.json`, 0, 'its chunk table is empty');
  const paths = openPathCache(files);
  const names = parts.map(({ file }) => file);
  return paths.withPaths(names, (pathOf) => compare(engine, request, pathOf, parts)).finally(paths.close);
}

/** The same for a recording that is one plain file. */
export async function checkFileAgainstReplay(
  engine: Engine,
  request: ReplayRequest,
  files: Files,
  file: string,
): Promise<number> {
  const demuxer = demuxerOf(file);
  const { path, close } = await files.openPath(file);
  try {
    const parts = (await indexFrames([{ path, file, demuxer }])).map((index) => ({ ...index, file, demuxer }));
    return await compare(engine, request, () => path, parts);
  } finally {
    close();
  }
}
