import { digestJson } from '../model/json-digest.js';
import type { RubricFile } from '../model/rubric.js';

/** Over everything but the digest itself. */
export function rubricDigest({ digest: _, ...rubric }: RubricFile): string {
  return digestJson(rubric);
}
