import type { Target } from '../known.js';
import { numberReader } from './number.js';
import { pictureReader } from './picture.js';
import type { LineReader } from './reader.js';
import { textReader } from './text.js';

/** One for each kind of thing that a region can be expected to show. */
export const READERS: readonly LineReader[] = [textReader, pictureReader, numberReader];

export function readerOf(target: Target): LineReader {
  const reader = READERS.find(({ field }) => target[field] !== undefined);
  if (!reader) throw new Error(`The rubric's checks let in ${JSON.stringify(target)}, which nothing can read.`);
  return reader;
}

export function isSameTarget(a: Target, b: Target): boolean {
  return readerOf(a) === readerOf(b) && readerOf(a).isSame(a, b);
}
