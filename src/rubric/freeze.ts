import { kindOf } from '../evidence/table.js';
import { digestOf } from '../model/digest.js';
import { validate } from '../model/generated/rubric.js';
import { conform, formatJson } from '../model/json.js';
import { gamesOf, type Rubric, type RubricFile } from '../model/rubric.js';
import { readUserJson } from '../system/user-file.js';
import { rewriteWhole } from '../system/write-whole.js';
import { checkRubric } from './check.js';
import { rubricDigest } from './digest.js';
import { inBase64, readScreenshots } from './screenshots.js';

/** Checks a rubric, pins its screenshots, and writes it to `file` with its digest. @throws with the first fault. */
export async function freezeAs(draft: RubricFile, file: string): Promise<Rubric> {
  const { digest: _digest, images: _images, ...rules } = conform(draft, validate, file);
  checkRubric(rules, file);
  const screenshots = readScreenshots(rules, file);
  for (const [game, each] of gamesOf(rules)) await kindOf(each).tryRules?.(game, each, inBase64(screenshots));
  const images = Object.fromEntries([...screenshots].map(([like, bytes]) => [like, digestOf(bytes)]));
  const pinned = screenshots.size > 0 ? { ...rules, images } : rules;
  const frozen = { ...pinned, digest: rubricDigest(pinned) };
  rewriteWhole(file, formatJson(frozen));
  return frozen;
}

/** Freezes a rubric's file in place. */
export async function freezeRubric(file: string): Promise<Rubric> {
  return freezeAs(readUserJson(file, validate), file);
}
