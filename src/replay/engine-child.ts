import type { Readable, Writable } from 'node:stream';
import { UnscoredError } from '../model/errors.js';
import { SHEET_HINTS } from '../model/hints.js';
import { describeBytes, LIMITS } from '../model/limits.js';
import { startChild } from '../system/child.js';
import { SHELL_FOUND_NOTHING } from '../system/platform.js';
import { makeScratch } from '../system/scratch.js';
import { byteReader, endsLine } from '../system/streams.js';
import { within } from '../system/within.js';

export interface EngineCommand {
  /** With no `args`, it is a line for the system's shell. */
  program: string;
  args?: string[];
  env?: NodeJS.ProcessEnv;
  /** Run it in an empty temporary folder, and not in the current one. */
  inScratch?: boolean;
  /** What to tell the user when there is no such program. */
  ifAbsent: { message: string; hint: string };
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

export function engineFailure(name: string, what: string, hint?: string): UnscoredError {
  return new UnscoredError('engine-failed', `The ${name} engine ${what}`, hint ? { hint } : {});
}

export function startEngineChild(name: string, command: EngineCommand, silenceSeconds: number): EngineChild {
  const { program, args, env, ifAbsent } = command;
  const scratch = command.inScratch ? makeScratch() : undefined;
  const folder = { cwd: scratch?.path, scratch: scratch?.path };
  const child = startChild(program, args ?? [], { ...folder, env, shell: !args, stdio: ['pipe', 'pipe', 'inherit'] });
  const input = child.process.stdin as Writable;
  const output = child.process.stdout as Readable;
  const reader = byteReader(output);
  let hasSpoken = false;

  async function whyEnded(): Promise<UnscoredError> {
    const status = await within(1000, child.exit);
    if (status instanceof Error || (!hasSpoken && SHELL_FOUND_NOTHING.includes(Number(status)))) {
      return new UnscoredError('engine-missing', ifAbsent.message, { hint: ifAbsent.hint });
    }
    const cause = typeof status === 'number' ? `exit code ${status}` : status;
    const how = cause ? `stopped with ${cause}` : 'closed its output';
    return engineFailure(name, `${how} before it answered. Its standard error may say why.`);
  }

  // The time is for a whole line or frame, so an engine that prints dots while it hangs is stopped too.
  async function inTime<T>(reading: Promise<T>): Promise<T> {
    const read = await within(
      silenceSeconds * 1000,
      reading.catch(async () => Promise.reject(await whyEnded())),
    );
    if (read !== undefined) return read;
    throw engineFailure(name, 'did not answer within its time limit.', SHEET_HINTS.slowEngine);
  }

  return {
    get ended() {
      return child.status !== undefined;
    },
    send: (line) => void input.write(`${line}\n`),
    async line() {
      const line = await inTime(reader.line(LIMITS.logBytes));
      hasSpoken ||= line.length > 0;
      if (endsLine(line)) return line.toString();
      if (line.length <= LIMITS.logBytes) throw await whyEnded();
      throw engineFailure(name, `wrote a line of more than ${describeBytes(LIMITS.logBytes)}.`);
    },
    async bytes(length) {
      const bytes = Buffer.allocUnsafe(length);
      if (await inTime(reader.fill(bytes))) return bytes;
      throw await whyEnded();
    },
    async stop(graceMs) {
      input.end();
      await child.stop(graceMs);
      output.destroy();
      scratch?.remove();
    },
  };
}
