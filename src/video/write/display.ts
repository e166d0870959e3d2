import type { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf, messageOf, UnscoredError, UsageError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { isLocalDisplay, openScreen, type XScreen } from '../../system/x11.js';
import { FfmpegError, type FfmpegInput, type FfmpegOutput, type RunningFfmpeg, startFfmpeg } from '../ffmpeg.js';
import { EVEN_SIDES, encoding } from './encoding.js';

const FPS = 30;
/** How long a first frame may take. None comes while the X server hangs. */
export const START_SECONDS = 30;

/** A display that was seen to work. */
export interface Display {
  name: string;
  /** The file with its cookie, where that is not the user's own. */
  authority?: string;
  /** Who reads its pictures: ffmpeg itself, or this process where ffmpeg was built without that. */
  reader: 'x11grab' | 'own';
}

function output(length: string[]): FfmpegOutput {
  const filters = [
    `setpts=PTS-STARTPTS,settb=1/${FPS}`,
    // Frames are put on a grid. One whose place is taken gets the next, and none is ever repeated to fill a gap.
    "setpts='PTS+lte(PTS,PREV_OUTPTS)',select='not(lte(pts,prev_selected_pts))'",
    EVEN_SIDES,
  ];
  const options = ['-vf', filters.join(), ...encoding(), '-enc_time_base', `1/${FPS}`, ...length];
  return { target: 'pipe:1', options: [...options, '-flush_packets', '1', '-f', 'nut'] };
}

function input(name: string, screen: XScreen | undefined): FfmpegInput {
  const timing = ['-framerate', `${FPS}`, '-probesize', '32'];
  // The pointer is left out, as it would cover the words on a result screen. Following it moves nothing, since the
  // whole screen is taken, but it makes ffmpeg notice a server that has gone, and not repeat its last picture.
  const pointer = ['-draw_mouse', '0', '-follow_mouse', 'centered'];
  if (!screen) return { source: name, format: 'x11grab', options: [...pointer, ...timing] };
  const raw = ['-pixel_format', 'bgr0', '-video_size', `${screen.width}x${screen.height}`];
  return { source: 'pipe:0', format: 'rawvideo', options: [...raw, '-use_wallclock_as_timestamps', '1', ...timing] };
}

/** Some builds of ffmpeg, such as conda-forge's, cannot read a display. */
async function openOwnScreen({ name, authority }: Display): Promise<XScreen> {
  if (!isLocalDisplay(name)) throw new Error('without x11grab in ffmpeg, it must be on this machine');
  const screen = await openScreen(name, START_SECONDS * 1000, authority);
  if (screen.isBgr0 && screen.width * screen.height <= LIMITS.framePixels) return screen;
  screen.close();
  if (screen.isBgr0) throw new Error(`it has more than ${LIMITS.framePixels} pixels`);
  throw new Error('without x11grab in ffmpeg, it must have 24-bit colour');
}

/** Passes pictures on at the frame rate, or as fast as they are taken, until either side goes. */
async function feed(screen: XScreen, stdin: Writable): Promise<void> {
  for (let due = performance.now(); stdin.writable; due = Math.max(due + 1000 / FPS, performance.now())) {
    await sleep(Math.max(0, due - performance.now()));
    const picture = await screen.picture();
    await new Promise((written) => stdin.write(picture, written));
  }
}

/** Starts ffmpeg encoding a display to its standard output, as NUT. `length` is the options that end it. */
export async function encodeDisplay(
  display: Display,
  length: string[],
  seconds: number | null,
): Promise<RunningFfmpeg> {
  const screen = display.reader === 'own' ? await openOwnScreen(display) : undefined;
  const env = display.authority ? { XAUTHORITY: display.authority } : {};
  const job = { inputs: [input(display.name, screen)], outputs: [output(length)], seconds, env };
  const ffmpeg = await startFfmpeg(job);
  if (!screen) return ffmpeg;
  const end = () => {
    screen.close();
    ffmpeg.stdin.end();
  };
  feed(screen, ffmpeg.stdin).then(end, end);
  ffmpeg.done.then(end, end);
  return { ...ffmpeg, stop: end };
}

function explain(error: unknown): string {
  const log = error instanceof FfmpegError ? error.log : '';
  if (error instanceof UnscoredError) return 'it does not answer';
  if (/Cannot open display/.test(log) || errnoOf(error)) {
    return 'there is no X server there, or it does not let this user in (see XAUTHORITY)';
  }
  if (/Unknown encoder|Unrecognized option/.test(log)) return 'this ffmpeg is too old, or was built without libx264';
  return messageOf(error).replace(/\.$/, '');
}

async function tryDisplay(display: Display): Promise<Display> {
  const { stdout, done } = await encodeDisplay(display, ['-frames:v', '1'], START_SECONDS);
  await Promise.all([text(stdout), done]);
  return display;
}

/** Records one frame and drops it. @throws UsageError with the cause, or UnscoredError when ffmpeg is absent. */
export async function checkDisplay(name: string, authority?: string): Promise<Display> {
  if (!/^(\w[\w.-]*)?:\d+(\.\d+)?$/.test(name)) {
    throw new UsageError(`"${name}" is not the name of an X display, such as :0.`);
  }
  try {
    return await tryDisplay({ name, authority, reader: 'x11grab' }).catch((error: unknown) => {
      const lacking = error instanceof FfmpegError && /Unknown input format|option 'draw_mouse'/.test(error.log);
      return lacking ? tryDisplay({ name, authority, reader: 'own' }) : Promise.reject(error);
    });
  } catch (error) {
    if (error instanceof UnscoredError && error.problem.code === 'tool-missing') throw error;
    throw new UsageError(`Cannot record the display ${name}: ${explain(error)}.`, {
      code: 'unavailable',
      cause: error,
    });
  }
}
