import type { Place, Problem, RejectedCode, UnscoredCode } from './problems.js';

/** Any failure whose message is written for the user. */
export class TickproofError extends Error {}

/** The call was wrong, or its input could not be read at all. */
export class UsageError extends TickproofError {}

/** A failure that belongs on a sheet. */
export class ProblemError extends TickproofError {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

/** The submission's fault: the verdict is `rejected`. */
export class EvidenceError extends ProblemError {
  constructor(code: RejectedCode, message: string, place: Place = {}) {
    super({ code, message, ...place });
  }
}

/** The evidence cannot be judged here, through no proven fault of its own: the verdict is `unscored`. */
export class UnscoredError extends ProblemError {
  constructor(code: UnscoredCode, message: string, place: Place = {}) {
    super({ code, message, ...place });
  }
}

/** Runs a check, adding its problem to `problems` in place of throwing it. */
export async function noting<T>(problems: Problem[], check: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await check();
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    problems.push(error.problem);
    return undefined;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
