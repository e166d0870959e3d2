import { hasMoreValues } from '../model/json.js';
import { LIMITS } from '../model/limits.js';

/** Why a save file cannot be read. Its message ends the sentence "The file cannot be read: ...". */
export class SaveDamage extends Error {}

/** The file may be whole, but is past a stated limit. */
export class SaveTooLarge extends SaveDamage {}

export function checkDepth(depth: number): void {
  if (depth > LIMITS.nesting) throw new SaveTooLarge(`it nests more than ${LIMITS.nesting} levels deep`);
}

export function checkValues(count: number): void {
  if (count > LIMITS.saveValues) throw new SaveTooLarge(`it holds more than ${LIMITS.saveValues} values`);
}

/** Bounds what a parser would build, before it starts. Each value in the text begins with one of the `marks`. */
export function checkMarks(text: string, marks: string): void {
  if (hasMoreValues(text, LIMITS.saveValues, marks)) checkValues(Number.POSITIVE_INFINITY);
}

/** A small file can stand for far more than its size, where many of its values are one that is written once. */
export function checkCharacters(count: number): void {
  if (count > 2 * LIMITS.saveBytes) throw new SaveTooLarge('it stands for more text than a save file may hold');
}

/** Gives a function to call for each value that is read, with its length. It throws once they are too many. */
export function valueCounter(): (characters?: number) => void {
  let values = 0;
  let length = 0;
  return (characters = 0) => {
    length += characters;
    checkValues(++values);
    checkCharacters(length);
  };
}
