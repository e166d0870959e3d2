import { basename, dirname, join, resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { errnoOf, TickproofError, UnscoredError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { startChild } from '../system/child.js';
import { isFfmpegFrom } from '../system/ffmpeg-release.js';

type Tool = 'ffmpeg' | 'ffprobe';

export interface FfmpegInput {
  /** `fileUrl(path)`, `pipe:0`, or what a device takes, such as a display. */
  source: string;
  /** The demuxer. It is never guessed: a file that looks like a playlist would be followed. */
  format: string;
  options?: string[];
}

export interface FfmpegOutput {
  /** `fileUrl(path)`, `pipe:1` or `pipe:3`. */
  target: string;
  options: string[];
}

export interface FfmpegJob {
  inputs: FfmpegInput[];
  outputs: FfmpegOutput[];
  /** The time limit. The default is `LIMITS.ffmpegSeconds`, and null is none. */
  seconds?: number | null;
  /** Variables besides this process's own. */
  env?: Record<string, string | undefined>;
}

export interface RunningFfmpeg {
  /** `pipe:0`. A write after ffmpeg has gone is dropped, and `done` gives the cause. */
  stdin: Writable;
  /** `pipe:1`. */
  stdout: Readable;
  /** `pipe:3`. Read it, like `stdout`, from the start if the job writes to it. */
  side: Readable;
  /** Settles once the process has gone. @throws FfmpegError, or UnscoredError if it is absent or out of time. */
  done: Promise<void>;
  /** Whether a decoder has met bytes that it could not decode. It then makes up the rest of the picture, and goes on. */
  metDamage(): boolean;
  /** Asks it to close its outputs and end. `done` then resolves. */
  stop(): void;
  /** Ends it at once. `done` then resolves. It does nothing to a process that has gone. */
  kill(): void;
}

/** ffmpeg ran and refused. `log` has local paths and differs between versions, so it never goes on a sheet. */
export class FfmpegError extends TickproofError {
  constructor(
    tool: Tool,
    readonly log: string,
  ) {
    super(`${tool} failed: ${log.trim().split('\n').slice(-3).join(' ') || 'it gave no cause'}`);
  }
}

const BROKEN_BUILD =
  /decoder .*not found|no decoder found|No such filter|Unrecognized option|error while loading shared|hardware accelerated \w+ decoding/i;
/** As H.264 and the MPEGs put it. A seek, or a frame that was left out, never gives these. */
const DAMAGE = /error while decoding MB|Error at MB|ac-tex damaged/;
const MACHINE_FAULT =
  /^$|Cannot allocate memory|Too many open files|temporarily unavailable|Permission denied|No such file/;

/** For a reader of evidence: throws any failure that is not the fault of the file, as an UnscoredError. */
export function unlessFileIsAtFault(error: unknown): void {
  if (!(error instanceof FfmpegError)) throw error;
  if (BROKEN_BUILD.test(error.log)) {
    const message = 'This ffmpeg is broken, too old, or built without what the recording needs.';
    throw new UnscoredError('tool-missing', message, {
      hint: 'Install a full build of ffmpeg 5.1 or later. For AV1 it needs libdav1d or libaom.',
    });
  }
  if (MACHINE_FAULT.test(error.log)) throw fault('ffmpeg could not read the recording here');
}

const QUIET = ['-hide_banner', '-loglevel', 'error'];
const LOG_CHARACTERS = 4000;

/** A path as ffmpeg must be given it, so that a colon or a leading dash means nothing. */
export function fileUrl(path: string): string {
  return `file:${resolve(path)}`;
}

/** Starts ffmpeg. It is killed if this process ends first. */
export async function startFfmpeg(job: FfmpegJob): Promise<RunningFfmpeg> {
  const { default: fluent } = await import('fluent-ffmpeg');
  const command = fluent();
  // Given several arguments, and not an array, fluent-ffmpeg leaves the spaces in them alone.
  for (const input of job.inputs) command.input(input.source).inputOptions(...inputArguments(input));
  for (const { target, options } of job.outputs) command.output(target).outputOptions('-nostdin', '-y', ...options);
  // Its own run() first spends 400 ms on listing formats, and misreads the list of ffmpeg 7 and later.
  // Nothing public gives the arguments alone, so package.json pins its version.
  return start('ffmpeg', [...QUIET, '-nostats', ...command._getArguments().map(String)], job.seconds, job.env);
}

/**
 * Runs ffmpeg to its end, and gives what `read` makes of its standard output, with the text of `pipe:3`.
 * Each piece of `stdin` is sent before the next is asked for.
 * @throws as `RunningFfmpeg.done` does, or whatever `read` throws.
 */
export async function runFfmpeg<T>(
  job: FfmpegJob,
  read: (stdout: Readable) => Promise<T>,
  stdin?: Iterable<Uint8Array>,
): Promise<{ output: T; side: string; isDamaged: boolean }> {
  return finish(await startFfmpeg(job), read, stdin);
}

/** What ffprobe prints for one input. @throws as `RunningFfmpeg.done` does. */
export async function runFfprobe(input: FfmpegInput, options: string[]): Promise<string> {
  const args = [...QUIET, ...options, ...inputArguments(input), '-i', input.source];
  return (await finish(start('ffprobe', args), text)).output;
}

/** What each ffmpeg program says of its build. One that failed is asked again. */
const builds = new Map<string, string>();

async function describeBuild(): Promise<string> {
  const program = commandOf('ffmpeg');
  const build = builds.get(program) ?? (await finish(start('ffmpeg', ['-version']), text)).output;
  builds.set(program, build);
  return build;
}

/** Such as `5.1.6-0+deb12u1`. @throws UnscoredError when ffmpeg is not installed. */
export async function ffmpegVersion(): Promise<string> {
  return /version (\S+)/.exec(await describeBuild())?.[1] ?? 'unknown';
}

/**
 * Input options under which every version decodes the same picture. From 7.1 on, ffmpeg cuts off what the container
 * marks as cropped, and the option that stops it is an error before that.
 */
export async function uncropped(): Promise<string[]> {
  return isFfmpegFrom('7.1', await describeBuild()) ? ['-apply_cropping', 'codec'] : [];
}

function inputArguments({ format, options = [] }: FfmpegInput): string[] {
  return ['-protocol_whitelist', 'file,pipe', ...options, '-f', format];
}

export function commandOf(tool: Tool): string {
  const { FFMPEG_PATH, FFPROBE_PATH } = process.env;
  if (tool === 'ffmpeg') return FFMPEG_PATH || tool;
  const beside = FFMPEG_PATH && basename(FFMPEG_PATH) !== FFMPEG_PATH && join(dirname(FFMPEG_PATH), tool);
  return FFPROBE_PATH || beside || tool;
}

async function send(pieces: Iterable<Uint8Array>, stdin: Writable): Promise<void> {
  for (const piece of pieces) {
    const failure = await new Promise((sent) => stdin.write(piece, sent));
    if (failure) return;
  }
  stdin.end();
}

async function finish<T>(
  running: RunningFfmpeg,
  read: (stdout: Readable) => Promise<T>,
  stdin: Iterable<Uint8Array> = [],
) {
  try {
    const { stdout, done } = running;
    const [output, side] = await Promise.all([read(stdout), text(running.side), done, send(stdin, running.stdin)]);
    return { output, side, isDamaged: running.metDamage() };
  } finally {
    await discard(running);
  }
}

/** Ends ffmpeg if it still runs, and drops its unread output, which would hold a pipe open. */
export async function discard({ kill, stdout, done }: RunningFfmpeg): Promise<void> {
  kill();
  await done.catch(() => {});
  stdout.destroy();
}

function start(
  tool: Tool,
  args: string[],
  seconds: number | null = LIMITS.ffmpegSeconds,
  more?: FfmpegJob['env'],
): RunningFfmpeg {
  const env = { ...process.env, ...more };
  const child = startChild(commandOf(tool), args, { stdio: ['pipe', 'pipe', 'pipe', 'pipe'], env });
  const [stdin, stdout, stderr, side] = child.process.stdio as unknown as [Writable, Readable, Readable, Readable];
  let ending: 'asked' | 'late' | undefined;
  const end = (why: typeof ending, signal: NodeJS.Signals) => {
    if (child.process.pid !== undefined && child.process.kill(signal)) ending ??= why;
  };
  const timer = seconds === null ? undefined : setTimeout(() => end('late', 'SIGKILL'), seconds * 1000);

  let log = '';
  stderr.setEncoding('utf8').on('data', (piece: string) => {
    // A decoder gives its cause once, at the start, and then complains of every frame.
    log += piece;
    if (log.length > 2 * LOG_CHARACTERS) log = log.slice(0, LOG_CHARACTERS) + log.slice(-LOG_CHARACTERS);
  });
  const logged = new Promise((closed) => stderr.once('close', closed));
  const done = child.exit.then(async (status) => {
    clearTimeout(timer);
    if (status instanceof Error) throw notStarted(tool, status);
    await logged;
    if (ending === 'late') throw fault(`${tool} did not finish within ${seconds} seconds`);
    if (status === 0 || ending === 'asked') return;
    if (typeof status === 'string') throw fault(`${tool} was ended by ${status}`);
    // ffmpeg catches some signals and exits by itself, which says nothing about its input.
    throw status === 255 && log === '' ? fault(`${tool} was interrupted`) : new FfmpegError(tool, log);
  });
  // A caller may be busy with the pipes when it fails, and look only later.
  done.catch(() => {});
  const metDamage = () => DAMAGE.test(log);
  return {
    stdin,
    stdout,
    side,
    done,
    metDamage,
    stop: () => end('asked', 'SIGINT'),
    kill: () => end('asked', 'SIGKILL'),
  };
}

function fault(cause: string): UnscoredError {
  const hint = 'Try again on a machine with more time or memory to spare.';
  return new UnscoredError('verifier-fault', `${cause}.`, { hint });
}

function notStarted(tool: Tool, error: Error): UnscoredError {
  if (!['ENOENT', 'EACCES', 'ENOTDIR'].includes(errnoOf(error) ?? '')) return fault(`${tool} could not be started`);
  const hint =
    'Install ffmpeg 5.1 or later ("apt install ffmpeg", "brew install ffmpeg" or ' +
    '"conda install -c conda-forge ffmpeg"), and put it on PATH or set FFMPEG_PATH to the program.';
  return new UnscoredError('tool-missing', `Video needs ${tool}, which was not found.`, { hint });
}
