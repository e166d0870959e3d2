import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { UnscoredError } from '../model/errors.js';
import { describeBytes, LIMITS } from '../model/limits.js';

/** How to start an engine. */
export interface Launch {
  /** The program and its arguments. */
  argv: string[];
  env?: NodeJS.ProcessEnv;
  /** Run it in an empty temporary folder, and not in the current one. */
  inScratch?: boolean;
  /** What to tell the user when there is no such program. */
  ifAbsent: string;
}

/** One process of an engine. Its reads throw an UnscoredError when it ends, stays silent or says too much. */
export interface EngineChild {
  readonly ended: boolean;
  send(line: string): void;
  line(): Promise<string>;
  bytes(length: number): Promise<Buffer>;
  /** Closes its input, gives it `graceMs` to exit, and kills it with all that it started. */
  stop(graceMs: number): Promise<void>;
}

/**
 * Signals do not reach a worker thread, and nothing runs after SIGKILL. So the engine's process group has a guard,
 * which waits on a pipe from this thread, and kills the group when that closes for any reason.
 */
const GUARDED = `
( (read _ <&3; [ -z "$1" ] || rm -rf "$1"; kill -s KILL 0) >/dev/null 2>&1 & )
shift
exec "$@" 3<&-`;

/** The shell's exit codes for a program that it cannot run or cannot find. */
const ABSENT = [126, 127];
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const LINE_FEED = 10;

/** Gives `undefined` when the time is up first. */
async function within<T>(milliseconds: number, work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), Math.min(milliseconds, LONGEST_TIMER_MS));
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

export function engineFailure(name: string, what: string): UnscoredError {
  return new UnscoredError('engine-failed', `The ${name} engine ${what}`);
}

export function startChild(name: string, launch: Launch, silenceSeconds: number): EngineChild {
  const scratch = launch.inScratch ? mkdtempSync(join(tmpdir(), 'tickproof-')) : undefined;
  const child = spawn('/bin/sh', ['-c', GUARDED, 'tickproof', scratch ?? '', ...launch.argv], {
    cwd: scratch,
    env: launch.env,
    detached: true,
    stdio: ['pipe', 'pipe', 'inherit', 'pipe'],
  });
  const [input, output, , lifeline] = child.stdio as [Writable, Readable, null, Writable, undefined];
  for (const pipe of [input, output, lifeline]) pipe.on('error', () => {});

  let [ended, hasSpoken] = [false, false];
  const exit = new Promise<number | string>((resolve) => {
    child.on('exit', (code, signal) => resolve(signal ?? code ?? 0)).on('error', () => resolve(127));
  }).finally(kill);

  function kill(): void {
    if (ended) return;
    ended = true;
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The whole group has gone already.
    }
    lifeline.destroy();
  }

  async function whyEnded(): Promise<UnscoredError> {
    const status = await within(1000, exit);
    if (!hasSpoken && ABSENT.includes(Number(status))) return new UnscoredError('engine-missing', launch.ifAbsent);
    const how =
      status === undefined
        ? 'closed its output'
        : `stopped with ${typeof status === 'number' ? 'exit code ' : ''}${status}`;
    return engineFailure(name, `${how} before it answered. Its standard error may say why.`);
  }

  // Nothing is read until it is asked for, so a slow reader of frames holds the engine back.
  const pieces: AsyncIterator<Buffer> = output[Symbol.asyncIterator]();
  let unread: Buffer = Buffer.alloc(0);

  // The time is for a whole line or frame, so an engine that prints dots while it hangs is stopped too.
  const deadline = () => performance.now() + silenceSeconds * 1000;

  async function fill(until: number): Promise<void> {
    if (unread.length > 0) return;
    const piece = await within(
      Math.max(0, until - performance.now()),
      pieces.next().catch(() => ({ done: true }) as const),
    );
    if (!piece) throw engineFailure(name, 'did not answer within its time limit. --engine-timeout gives it longer.');
    if (piece.done) throw await whyEnded();
    hasSpoken = true;
    unread = piece.value;
  }

  function take(length: number): Buffer {
    const taken = unread.subarray(0, length);
    unread = unread.subarray(taken.length);
    return taken;
  }

  return {
    get ended() {
      return ended;
    },
    send: (line) => void input.write(`${line}\n`),
    async line() {
      const [parts, until]: [Buffer[], number] = [[], deadline()];
      for (let length = 0; length <= LIMITS.logBytes; length += parts.at(-1)?.length ?? 0) {
        await fill(until);
        const end = unread.indexOf(LINE_FEED);
        parts.push(take(end < 0 ? unread.length : end + 1));
        if (end >= 0) return Buffer.concat(parts).toString();
      }
      throw engineFailure(name, `wrote a line of more than ${describeBytes(LIMITS.logBytes)}.`);
    },
    async bytes(length) {
      const [bytes, until] = [Buffer.allocUnsafe(length), deadline()];
      for (let at = 0; at < length; at += take(length - at).copy(bytes, at)) await fill(until);
      return bytes;
    },
    async stop(graceMs) {
      input.end();
      if (graceMs > 0) await within(graceMs, exit);
      kill();
      await exit;
      input.destroy();
      output.destroy();
      if (scratch) rmSync(scratch, { recursive: true, force: true });
    },
  };
}
