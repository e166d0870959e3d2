import { join } from 'node:path';
import type { SignedReview } from '../grade/reviews.js';
import { compareText } from '../model/cell.js';
import { messageOf, UsageError } from '../model/errors.js';
import { openSeal } from '../sign/seal.js';
import { describeSigner, type Trust } from '../sign/trust.js';
import { listFolder } from '../store/list-folder.js';
import { readUserFile } from '../system/user-file.js';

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

const ATTACHMENT = /(^|\/)review-[0-9a-f]{16}\//;

/** Every review under a folder, each once, in an order that does not depend on the names of their files. */
export function readReviews(folder: string, trust: Trust | null): SignedReview[] {
  const entries = listFolder(folder).entries.filter(({ name }) => /\.json$/i.test(name) && !ATTACHMENT.test(name));
  const reviews = entries.map((entry) =>
    readReview(join(folder, entry.kind === 'file' ? entry.path : entry.name), trust),
  );
  return [...new Map(reviews.map((each) => [each.digest, each])).values()].sort((a, b) =>
    compareText(a.digest, b.digest),
  );
}
