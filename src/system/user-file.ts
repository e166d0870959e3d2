import { readFileSync, statSync } from 'node:fs';
import { type ErrorCode, errnoOf, messageOf, UsageError } from '../model/errors.js';
import { decodeText, losslessJson, parseJson, type Validator } from '../model/json.js';
import { describeBytes, LIMITS } from '../model/limits.js';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of the path is not a folder',
  EEXIST: 'a file is in the way',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file is larger than the system allows',
  EROFS: 'the disk is read-only',
  ENOTSUP: 'its disk is of a kind that cannot do that',
  ENAMETOOLONG: 'the name is too long',
  EBUSY: 'another program is using it',
  EMFILE: 'too many files are open',
  ELOOP: 'it is a link',
  EADDRINUSE: 'another program has that port',
};

/** The cause of a failed file operation, in plain words and without its path. */
export function causeOf(error: unknown): string {
  const errno = errnoOf(error);
  return errno === undefined ? messageOf(error) : (CAUSES[errno] ?? errno);
}

/** The code of the error for a file or folder that could not be read. */
export function readFailureCode(error: unknown): ErrorCode {
  if (error instanceof UsageError) return error.code;
  const errno = errnoOf(error);
  if (errno === undefined || errno === 'EISDIR') return 'invalid';
  return errno === 'ENOENT' || errno === 'ENOTDIR' ? 'not-found' : 'io';
}

/** Reads a file that the user named. @throws UsageError with its path and the cause. */
export function readUserFile(path: string, limitBytes: number = LIMITS.jsonBytes): Buffer {
  try {
    if (statSync(path).size > limitBytes)
      throw new UsageError(`it is over the limit of ${describeBytes(limitBytes)}`, { code: 'too-large' });
    return readFileSync(path);
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${causeOf(error)}.`, { code: readFailureCode(error), cause: error });
  }
}

/** @throws UsageError with the file's path and the cause. */
export function readUserJson<T>(path: string, validate: Validator<T>): T {
  const bytes = readUserFile(path);
  try {
    const text = decodeText(bytes, path);
    const value = parseJson(text, validate, path);
    // JSON.parse keeps the last of two equal keys, and an entry that was copied and not renamed would be lost.
    losslessJson().parse(text, null, {
      onDuplicateKey({ key }) {
        throw new Error(`${path} has "${key}" twice in one object.`);
      },
    });
    return value;
  } catch (error) {
    throw new UsageError(messageOf(error), { cause: error });
  }
}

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
