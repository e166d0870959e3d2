import { describeError } from './errors.js';

/** What an audit cannot show, and why. It reads files that failed their checks, so a failure never ends it. */
export interface Notes {
  readonly lines: string[];
  add(note: string): void;
  /** Says what was lost, and the cause. */
  addFailure(loss: string, error: unknown): void;
  /** The step's result, or undefined where it fails, which is added as a failure. */
  attempt<T>(loss: string, step: () => T | Promise<T>): Promise<T | undefined>;
}

/** A cause that is among the `listed` problems is not said twice. */
export function openNotes(listed: readonly { message: string }[] = []): Notes {
  const lines: string[] = [];
  function addFailure(loss: string, error: unknown): void {
    const cause = describeError(error);
    lines.push(listed.some(({ message }) => message === cause) ? `${loss}.` : `${loss}: ${cause}`);
  }
  return {
    lines,
    add: (note) => lines.push(note),
    addFailure,
    async attempt(loss, step) {
      try {
        return await step();
      } catch (error) {
        addFailure(loss, error);
        return undefined;
      }
    },
  };
}
