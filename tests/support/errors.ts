import { flagName } from '../../src/cli/output.js';
import { TickproofError } from '../../src/model/errors.js';

/** Rejects as the work does, with a library error's message as the command line would print it. */
export function asPrinted<T>(work: Promise<T>): Promise<T> {
  return work.catch((error) => {
    if (error instanceof TickproofError) error.message = error.describe(flagName);
    throw error;
  });
}
