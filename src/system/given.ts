import { messageOf, UsageError } from '../model/errors.js';
import { parseJson, type Validator } from '../model/json.js';
import { readUserJson } from './user-file.js';

/** What messages call something that the caller gave: its path, or `name` for a value. */
export function nameGiven(given: unknown, name: string): string {
  return typeof given === 'string' ? given : name;
}

/**
 * A JSON file by its path, or its value. A value is copied, so that it cannot change after it has been checked.
 * @throws UsageError unless it fits its schema.
 */
export function readGiven<T>(given: string | T, validate: Validator<T>, name: string): T {
  if (typeof given === 'string') return readUserJson(given, validate);
  try {
    return parseJson(JSON.stringify(given), validate, name);
  } catch (error) {
    throw new UsageError(messageOf(error), { cause: error });
  }
}
