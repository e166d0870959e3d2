import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isLitter } from '../evidence/archive/source.js';
import type { SignedReview } from '../grade/reviews.js';
import { compareText } from '../model/cell.js';
import { messageOf, UsageError } from '../model/errors.js';
import { causeOf, readUserFile } from '../model/user-file.js';
import { openSeal } from '../sign/seal.js';
import { describeSigner, type Trust } from '../sign/trust.js';

/** @throws UsageError unless the file is a review whose seal holds. */
export function readReview(file: string, trust: Trust | null): SignedReview {
  const bytes = readUserFile(file);
  try {
    const { digest, predicate } = openSeal(bytes, ['review'], file);
    if (!predicate.review) throw new Error(`${file} holds no decision.`);
    const reviewer = describeSigner(trust, predicate.signer, 'review');
    return { digest, review: predicate.review, reviewer, counts: trust === null || reviewer.name !== null };
  } catch (error) {
    throw new UsageError(`Cannot use a review. ${messageOf(error)}`, { cause: error });
  }
}

/** Every review in a folder, each once, in an order that does not depend on the names of their files. */
export function readReviews(folder: string, trust: Trust | null): SignedReview[] {
  let names: string[];
  try {
    names = readdirSync(folder);
  } catch (error) {
    throw new UsageError(`Cannot read the reviews in ${folder}: ${causeOf(error)}.`);
  }
  const reviews = names
    .filter((name) => /\.json$/i.test(name) && !isLitter(name))
    .map((name) => readReview(join(folder, name), trust));
  return [...new Map(reviews.map((each) => [each.digest, each])).values()].sort((a, b) =>
    compareText(a.digest, b.digest),
  );
}
