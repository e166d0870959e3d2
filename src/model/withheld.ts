import { type ErrorCode, errnoOf, TickproofError, UsageError, type Wording } from './errors.js';

/** Stands for an error that could name a held-out game. That one is out of reach of whatever logs this one. */
export class WithheldError extends UsageError {
  readonly #original: unknown;

  constructor(message: Wording, code: ErrorCode, original: unknown) {
    super(message, {
      code,
      hint: (option) => `It could name a held-out game, so only ${option('reveal')} shows more.`,
    });
    this.#original = original;
  }

  /** The error as it was. */
  reveal(): unknown {
    return this.#original;
  }
}

const CAUSES: Record<ErrorCode, string> = {
  invalid: 'something in it cannot be used',
  'not-found': 'something that it needs is not there',
  conflict: 'it does not fit what the run already holds',
  'too-large': 'it passes a limit',
  unavailable: 'something that it needs is not available',
  io: 'a file could not be read or written',
};

const showable = new WeakSet<object>();

/** Marks an error whose words owe nothing to a game, so that it is never withheld. */
export function namesNoGame<Failure extends Error>(error: Failure): Failure {
  showable.add(error);
  return error;
}

function errnoBehind(error: unknown): string | undefined {
  return errnoOf(error) ?? (error instanceof Error ? errnoBehind(error.cause) : undefined);
}

/** The error told by its code alone, after `lead`. */
export function withheld(lead: string, error: unknown): TickproofError {
  if (error instanceof WithheldError || (error instanceof TickproofError && showable.has(error))) return error;
  const errno = errnoBehind(error)?.match(/^E[A-Z]+$/)?.[0];
  const code = error instanceof UsageError ? error.code : errno ? 'io' : 'invalid';
  return new WithheldError(`${lead}: ${CAUSES[code]}${errno ? ` (${errno})` : ''}.`, code, error);
}

/** Does some work on one game. Where that is held out, and so has an `alias`, a failure is told under the alias. */
export async function withholding<T>(alias: string | undefined, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw alias === undefined ? error : withheld(`Cannot go on with ${alias}`, error);
  }
}

/** With `reveal`, a failure of the work is given as it was. */
export async function revealing<T>({ reveal }: { reveal?: boolean }, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw reveal && error instanceof WithheldError ? error.reveal() : error;
  }
}
