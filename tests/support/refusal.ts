import { flagName } from '../../src/cli/output.js';

/** The error that some work ends in. It fails the test if there is none. */
export async function errorOf(work) {
  try {
    await (typeof work === 'function' ? work() : work);
  } catch (error) {
    return error;
  }
  throw new Error('It was not refused.');
}

/** The cause and the hint of a refusal, as the command line prints them. */
export const refusalOf = async (work) => (await errorOf(work)).describe(flagName);
