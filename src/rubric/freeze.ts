import { randomBytes } from 'node:crypto';
import { kindOf } from '../evidence/table.js';
import { digestOf } from '../model/digest.js';
import { formatJson } from '../model/json.js';
import { aliasesOf, gamesOf, type Rubric } from '../model/rubric.js';
import { rewriteWhole } from '../system/write-whole.js';
import { checkNamesApart, checkRubric, rubricDigest } from './check.js';
import { inBase64, type RubricDraft, type RubricSource, readDraft } from './source.js';

/** Checks a rubric, pins its screenshots and adds its digest. @throws UsageError with the first fault. */
async function freezeDraft({ rubric, shown, readScreenshots }: RubricDraft): Promise<Rubric> {
  const { digest: _digest, images: _images, ...rules } = rubric;
  checkRubric(rules, shown);
  checkNamesApart(rules, shown);
  const screenshots = readScreenshots();
  for (const [game, each] of gamesOf(rules)) await kindOf(each).tryRules?.(game, each, inBase64(screenshots));
  const images = Object.fromEntries([...screenshots].map(([like, bytes]) => [like, digestOf(bytes)]));
  const pinned = screenshots.size > 0 ? { ...rules, images } : rules;
  // A rubric that is frozen already keeps its digest. One that has changed may hold out games that its salt's holders lack.
  const keepsSalt = rubric.digest === undefined ? rubric.salt !== undefined : rubric.digest === rubricDigest(pinned);
  const salted = keepsSalt || !aliasesOf(rules) ? pinned : { ...pinned, salt: randomBytes(16).toString('hex') };
  return { ...salted, digest: rubricDigest(salted) };
}

/** Freezes a rubric into `file`, beside which its screenshots lie. */
export async function freezeAs(source: RubricSource, file: string): Promise<Rubric> {
  const frozen = await freezeDraft(readDraft(source, file));
  rewriteWhole(file, formatJson(frozen));
  return frozen;
}

/** Freezes a rubric's file in place. For a value it writes nothing. */
export async function freezeRubric(source: RubricSource): Promise<Rubric> {
  return typeof source === 'string' ? freezeAs(source, source) : freezeDraft(readDraft(source));
}
