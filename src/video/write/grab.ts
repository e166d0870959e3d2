import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { UsageError } from '../../model/errors.js';
import { startFfmpeg } from '../ffmpeg.js';
import { type Display, encodeDisplay, START_SECONDS } from './display.js';
import { numberedFiles } from './encoding.js';

/** How long the encoder may take to stop. It cannot while the X server hangs. */
const STOP_MS = 5000;

/** Of the whole grab, of a chunk, and of the first chunk, which may be shorter. */
interface Lengths {
  seconds: number;
  chunkSeconds: number;
  firstSeconds: number;
}

export interface Grab {
  /** Each chunk's path, as it closes. Its timestamps count from the first frame of the grab. */
  chunks: AsyncIterable<string>;
  /** Settles once the last frame is taken, for whatever cause. */
  over: Promise<void>;
  /** Ends it, and closes the open chunk. @throws FfmpegError if the chunks could not be written. */
  stop(): Promise<void>;
}

/**
 * Records a display into chunks under `scratch` for `seconds`, and resolves at its first frame. One ffmpeg encodes
 * without a pause and another cuts its stream, so no frame is lost between chunks.
 */
export async function grabDisplay(
  display: Display,
  scratch: string,
  { seconds, chunkSeconds, firstSeconds }: Lengths,
): Promise<Grab> {
  const folder = mkdtempSync(join(scratch, 'chunks-'));
  const noPicture = new UsageError(`Cannot record the display ${display.name}: it gave no picture.`, {
    code: 'unavailable',
  });
  const cuts = ['-segment_time', `${chunkSeconds}`, '-segment_time_delta', (chunkSeconds - firstSeconds).toFixed(3)];
  const cutter = await startFfmpeg({
    inputs: [{ source: 'pipe:0', format: 'nut', options: ['-probesize', '32'] }],
    outputs: [numberedFiles(folder, ['-c', 'copy', ...cuts, '-segment_list', 'pipe:1', '-segment_list_type', 'flat'])],
    seconds: null,
  });
  const names = createInterface({ input: cutter.stdout })[Symbol.asyncIterator]();
  const encoder = await encodeDisplay(display, ['-t', seconds.toFixed(3)], null).catch(() => {
    cutter.kill();
    throw noPicture;
  });
  const first = once(encoder.stdout, 'data', { signal: AbortSignal.timeout(START_SECONDS * 1000) });
  encoder.stdout.pipe(cutter.stdin);
  const over = Promise.race([encoder.done, cutter.done]).catch(() => {});

  if (!(await Promise.race([first.catch(() => {}), over]))) {
    encoder.kill();
    cutter.kill();
    await Promise.allSettled([encoder.done, cutter.done]);
    throw noPicture;
  }
  return {
    chunks: (async function* () {
      for await (const name of names) yield join(folder, name);
    })(),
    over,
    async stop() {
      encoder.stop();
      const timer = setTimeout(encoder.kill, STOP_MS);
      await Promise.allSettled([encoder.done, cutter.done.catch(encoder.kill)]);
      clearTimeout(timer);
      await cutter.done;
    },
  };
}
