import { UnscoredError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';

/** Why a save file cannot be read. Its message ends the sentence "The file cannot be read: ...". */
export class Damage extends Error {}

export const MOST_VALUES = 4_000_000;

export function checkDepth(depth: number): void {
  if (depth > LIMITS.nesting) throw new Damage(`it nests more than ${LIMITS.nesting} levels deep`);
}

export function checkValues(count: number): void {
  if (count > MOST_VALUES) throw new Damage(`it holds more than ${MOST_VALUES} values`);
}

/** `file` is the sealed file, and `what` names it as the player knows it. */
export function unreadableSave(what: string, { message }: Damage, file: string): UnscoredError {
  return new UnscoredError('save-unreadable', `${what} cannot be read: ${message}.`, { file });
}
