import type { Problem, ProblemCode, ProblemDetails, RejectedCode, UnscoredCode } from './problems.js';

/** What kind of failure it is, so that a server can choose its status without reading the words. */
export type ErrorCode = 'invalid' | 'not-found' | 'conflict' | 'too-large' | 'unavailable' | 'io';

/** Names a library option, such as `idleTimeout`, as one interface does. The command line gives its flag. */
export type OptionNamer = (option: string) => string;

/** Words for the user. As a function they can name options, which each interface spells its own way. */
export type Wording = string | ((option: OptionNamer) => string);

const inLibrary: OptionNamer = (option) => `the option "${option}"`;

export function worded(wording: Wording, option: OptionNamer = inLibrary): string {
  return typeof wording === 'string' ? wording : wording(option);
}

interface ErrorDetails<Code> extends ErrorOptions {
  code?: Code;
  /** What to do about it. */
  hint?: Wording;
}

/** Any failure that is worded for the user. `message` is the cause alone. */
export class TickproofError extends Error {
  readonly code: ErrorCode | ProblemCode;
  readonly wording: { message: Wording; hint?: Wording };

  constructor(message: Wording, { code = 'invalid', hint, ...options }: ErrorDetails<ErrorCode | ProblemCode> = {}) {
    super(worded(message), options);
    this.code = code;
    this.wording = { message, hint };
  }

  /** What to do about it, in the library's terms. */
  get hint(): string | undefined {
    return this.wording.hint && worded(this.wording.hint);
  }

  /** The cause and then the hint, with options named as the interface does. */
  describe(option: OptionNamer = inLibrary): string {
    const { message, hint } = this.wording;
    return [message, hint].flatMap((each) => (each ? worded(each, option) : [])).join(' ');
  }
}

/** The call was wrong, or its input could not be read at all. */
export class UsageError extends TickproofError {
  declare readonly code: ErrorCode;
}

/** Puts words before an error's cause, and keeps its hint. */
export function withLead(lead: string, error: TickproofError): UsageError {
  const { message, hint } = error.wording;
  const code = error instanceof UsageError ? error.code : 'invalid';
  return new UsageError((option) => `${lead} ${worded(message, option)}`, { code, hint, cause: error });
}

/** A failure that belongs on a sheet. */
export class ProblemError extends TickproofError {
  constructor(readonly problem: Problem) {
    super(problem.message, { code: problem.code, hint: problem.hint });
  }
}

/** The submission's fault: the verdict is `rejected`. */
export class EvidenceError extends ProblemError {
  constructor(code: RejectedCode, message: string, details: ProblemDetails = {}) {
    super({ code, message, ...details });
  }
}

/** The evidence cannot be judged here, through no proven fault of its own: the verdict is `unscored`. */
export class UnscoredError extends ProblemError {
  constructor(code: UnscoredCode, message: string, details: ProblemDetails = {}) {
    super({ code, message, ...details });
  }
}

/** Runs a check, adding its problem to `problems` in place of throwing it. */
export async function collectProblem<T>(problems: Problem[], check: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await check();
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    problems.push(error.problem);
    return undefined;
  }
}

/** The result of some work, or undefined where it has a problem that others will report. */
export function unlessProblem<T>(work: () => T | Promise<T>): Promise<T | undefined> {
  return collectProblem([], work);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The cause and any hint, for a failure that is told within other text. */
export function describeError(error: unknown): string {
  return error instanceof TickproofError ? error.describe() : messageOf(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  if (error instanceof TickproofError) return undefined;
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
