// Most failures are the machine's, and no player can bring them about. A crash is one that a player's inputs could.
import { describeError, errnoOf, UsageError } from '../../model/errors.js';
import type { CellSpec } from '../../record/hosts/table.js';

/** An engine's game, or the writing of its logs, threw. */
export class Crash extends Error {}

/** An error loses its class on the way from a thread, so a crash is sent as this. */
export interface PackedCrash {
  crash: string;
}

/** @throws any error that is no crash. */
export function packCrash({ host }: CellSpec, error: unknown): PackedCrash {
  const isMachines = error instanceof UsageError ? error.code !== 'too-large' : errnoOf(error) !== undefined;
  if (isMachines || host !== 'engine') throw error;
  return { crash: describeError(error) };
}

export function unlessCrashed<T>(result: T | PackedCrash): T {
  if (result instanceof Object && 'crash' in result) throw new Crash(result.crash);
  return result;
}
