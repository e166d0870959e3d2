import type { Target } from '../known.js';
import type { RegionReader } from './reader.js';
import { textReader } from './text.js';

/** One for each kind of thing that a region can be expected to show. */
const READERS: RegionReader[] = [textReader];

export function readerOf(target: Target): RegionReader {
  const reader = READERS.find((each) => each.recognises(target));
  if (!reader) throw new Error(`The rubric's schema let in ${JSON.stringify(target)}, which nothing can read.`);
  return reader;
}

export function isSameTarget(a: Target, b: Target): boolean {
  return readerOf(a) === readerOf(b) && readerOf(a).isSame(a, b);
}
