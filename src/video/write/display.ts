import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { UnscoredError, UsageError } from '../../model/errors.js';
import { FfmpegError, type FfmpegJob, runFfmpeg, startFfmpeg } from '../ffmpeg.js';
import { EVEN_SIDES, encoding, numberedFiles } from './encoding.js';

const FPS = 30;
/** How long ffmpeg may take to answer. It cannot while the X server hangs. */
const START_SECONDS = 30;
const STOP_MS = 5000;

export interface Grab {
  /** Each chunk's path, as it closes. Its timestamps count from the first frame of the grab. */
  chunks: AsyncIterable<string>;
  /** Settles once the last frame is taken, for whatever cause. */
  over: Promise<void>;
  /** Ends it, and closes the open chunk. @throws FfmpegError if the chunks could not be written. */
  stop(): Promise<void>;
}

function grabbing(display: string, length: string[]): FfmpegJob {
  // The pointer is left out, as it would cover the words on a result screen. Following it moves nothing, since the
  // whole screen is taken, but it makes ffmpeg notice a server that has gone, and not repeat its last picture.
  const pointer = ['-draw_mouse', '0', '-follow_mouse', 'centered'];
  const filters = [
    `setpts=PTS-STARTPTS,settb=1/${FPS}`,
    // Frames are put on a grid. One whose place is taken gets the next, and none is ever repeated to fill a gap.
    "setpts='PTS+lte(PTS,PREV_OUTPTS)',select='not(lte(pts,prev_selected_pts))'",
    EVEN_SIDES,
  ];
  const options = ['-vf', filters.join(), ...encoding(), '-enc_time_base', `1/${FPS}`, ...length];
  return {
    inputs: [{ source: display, format: 'x11grab', options: [...pointer, '-framerate', `${FPS}`, '-probesize', '32'] }],
    outputs: [{ target: 'pipe:1', options: [...options, '-flush_packets', '1', '-f', 'nut'] }],
  };
}

function cannotRecord(display: string, error: unknown): unknown {
  const refuse = (cause: string) => new UsageError(`Cannot record the display ${display}: ${cause}.`, { cause: error });
  if (error instanceof UnscoredError && error.problem.code === 'verifier-fault') return refuse('it does not answer');
  if (!(error instanceof FfmpegError)) return error;
  if (/Cannot open display/.test(error.log)) {
    return refuse('there is no X server there, or it does not let this user in (see XAUTHORITY)');
  }
  if (/Unknown (input format|encoder)|Unrecognized option/.test(error.log)) {
    return refuse('this ffmpeg was built without x11grab or libx264. Record with another program, and use --file');
  }
  return refuse(error.message.replace(/\.$/, ''));
}

/** Records one frame and drops it. @throws UsageError with the cause, or UnscoredError when ffmpeg is absent. */
export async function checkDisplay(display: string): Promise<void> {
  if (!/^(\w[\w.-]*)?:\d+(\.\d+)?$/.test(display)) {
    throw new UsageError(`"${display}" is not the name of an X display, such as :0.`);
  }
  await runFfmpeg({ ...grabbing(display, ['-frames:v', '1']), seconds: START_SECONDS }, text).catch((error) => {
    throw cannotRecord(display, error);
  });
}

/**
 * Records a display into chunks under `scratch` for `seconds`, and resolves at its first frame. One ffmpeg encodes
 * without a pause and another cuts its stream, so no frame is lost between chunks. The stream passes through this
 * process, so if that is killed, both find their pipe broken and end.
 */
export async function grabDisplay(
  display: string,
  scratch: string,
  { seconds, chunkSeconds }: { seconds: number; chunkSeconds: number },
): Promise<Grab> {
  const folder = mkdtempSync(join(scratch, 'chunks-'));
  const apart = { seconds: null, detached: true };
  const cutting = ['-c', 'copy', '-segment_time', `${chunkSeconds}`, '-segment_list', 'pipe:1'];
  const cutter = await startFfmpeg({
    inputs: [{ source: 'pipe:0', format: 'nut', options: ['-probesize', '32'] }],
    outputs: [numberedFiles(folder, [...cutting, '-segment_list_type', 'flat'])],
    ...apart,
  });
  const names = createInterface({ input: cutter.stdout })[Symbol.asyncIterator]();
  const encoder = await startFfmpeg({ ...grabbing(display, ['-t', seconds.toFixed(3)]), ...apart });
  const first = once(encoder.stdout, 'data', { signal: AbortSignal.timeout(START_SECONDS * 1000) });
  encoder.stdout.pipe(cutter.stdin);
  const over = Promise.race([encoder.done, cutter.done]).catch(() => {});

  if (!(await Promise.race([first.catch(() => {}), over]))) {
    encoder.kill();
    cutter.kill();
    await Promise.allSettled([encoder.done, cutter.done]);
    throw new UsageError(`Cannot record the display ${display}: it gave no picture.`);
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
