import { UsageError } from '../model/errors.js';
import type { Refusal } from '../web/editor/protocol.js';

/** Runs a check of a rubric, whose refusal is advice for its author and no failure. */
export async function unlessRefused<Result>(
  check: () => Promise<Result>,
): Promise<{ result: Result; refusal: null } | { result?: undefined; refusal: Refusal }> {
  try {
    return { result: await check(), refusal: null };
  } catch (error) {
    if (error instanceof UsageError) return { refusal: { message: error.message, hint: error.hint } };
    throw error;
  }
}
