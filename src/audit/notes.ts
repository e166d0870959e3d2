import { messageOf } from '../model/errors.js';

/**
 * Runs one step of an audit. The steps read files that failed their checks, so whatever goes wrong becomes a note
 * that begins with `loss`, and the audit goes on.
 */
export async function trying<T>(notes: string[], loss: string, step: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    notes.push(`${loss}: ${messageOf(error)}`);
    return undefined;
  }
}
