import canonicalize from 'canonicalize';
import { digestOf } from '../model/digest.js';
import type { RubricFile } from '../model/rubric.js';

/** Over the RFC 8785 form of everything but the digest itself, so layout and the order of keys do not matter. */
export function rubricDigest({ digest: _, ...rubric }: RubricFile): string {
  return digestOf(canonicalize(rubric) ?? '');
}
