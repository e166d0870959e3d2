import { errnoOf, messageOf, type OptionNamer, TickproofError } from '../model/errors.js';
import { plainText } from '../model/wording.js';
import { causeOf } from '../system/user-file.js';

export const EXIT = { scored: 0, rejected: 1, wrongCall: 2, noScore: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export const VERDICT_EXITS = {
  verified: EXIT.scored,
  rejected: EXIT.rejected,
  unscored: EXIT.noScore,
  'needs-review': EXIT.noScore,
};

const PRECEDENCE: readonly ExitCode[] = [EXIT.wrongCall, EXIT.rejected, EXIT.noScore, EXIT.scored];

/** Sets the exit code, unless one that takes precedence is set. */
export function exitWith(code: ExitCode): void {
  process.exitCode = PRECEDENCE.find((each) => each === code || each === process.exitCode);
}

/** A result, to standard output. The caller has made users' text safe for the format. */
export function print(text: string): void {
  process.stdout.write(text);
}

/** How to lay out a table for standard output. A pipe gets no colour, and no line is broken. */
export function terminalStyle(): { colour: boolean; width: number } {
  const { stdout } = process;
  return {
    colour: stdout.isTTY === true && stdout.hasColors(),
    width: (stdout.isTTY && stdout.columns) || Number.POSITIVE_INFINITY,
  };
}

/** One line of plain text, to standard output. */
export function say(line: string): void {
  print(`${plainText(line)}\n`);
}

/** One line of plain text, to standard error. */
export function notice(line: string): void {
  process.stderr.write(`${process.stderr.isTTY ? '\r\x1b[K' : ''}${plainText(line)}\n`);
}

/** The options whose flag is not their own name with dashes. */
const FLAG_NAMES: Record<string, string> = { seconds: '--at', engines: '--engine', pace: '--clock N or --ticks N' };

export const flagName: OptionNamer = (option) =>
  FLAG_NAMES[option] ?? `--${option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;

/** Reports a failure with no stack trace, unless TICKPROOF_DEBUG asks for one. */
export function fail(error: unknown, code: ExitCode = EXIT.wrongCall): void {
  const path = error instanceof Error && 'path' in error ? `${error.path}: ` : '';
  if (error instanceof TickproofError) notice(`tickproof: ${error.describe(flagName)}`);
  else if (error instanceof Error && 'port' in error) notice(`tickproof: ${error.message}.`);
  else if (errnoOf(error)?.match(/^E[A-Z]+$/)) notice(`tickproof: ${path}${causeOf(error)}.`);
  else notice(`tickproof: unexpected error: ${messageOf(error)} (TICKPROOF_DEBUG=1 shows where)`);
  if (process.env.TICKPROOF_DEBUG) console.error(error);
  exitWith(code);
}

/** When the reader of a pipe goes, the work still ends properly: files are written and the exit code is the verdict's. */
export function outliveClosedPipes(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error) => {
    if (errnoOf(error) !== 'EPIPE') fail(new TickproofError(`Cannot write to standard output: ${causeOf(error)}.`));
  });
}

/** What a terminal or a service manager stops a program with. */
export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
