import { join } from 'node:path';
import type { CheckedReview } from '../grade/reviews.js';
import { compareText } from '../model/cell.js';
import { distinct } from '../model/collections.js';
import { messageOf, UsageError } from '../model/errors.js';
import { openSeal } from '../sign/seal.js';
import { describeSigner, type Trust, trustOver } from '../sign/trust.js';
import { listFolder } from '../store/list-folder.js';
import { nameGiven, readUserFile } from '../system/user-file.js';

/** A review's file, or what that file holds. */
export type ReviewSource = string | { seal: string | Uint8Array };

/** @throws UsageError unless it is a review whose seal holds. */
export function readReview(source: ReviewSource, trust: Trust | null): CheckedReview {
  const bytes = typeof source === 'string' ? readUserFile(source) : source.seal;
  const shown = nameGiven(source, 'Its seal');
  try {
    const { digest, predicate } = openSeal(bytes, ['review'], shown);
    if (!predicate.review) throw new Error(`${shown} holds no decision.`);
    const reviewer = describeSigner(trustOver(trust, digest), predicate.signer, 'review');
    return { digest, review: predicate.review, reviewer, counts: trust === null || reviewer.name !== null };
  } catch (error) {
    throw new UsageError(`Cannot use a review. ${messageOf(error)}`, { cause: error });
  }
}

const ATTACHMENT = /(^|\/)review-[0-9a-f]{16}\//;

export function listReviews(folder: string): string[] {
  return listFolder(folder)
    .entries.filter(({ name }) => /\.json$/i.test(name) && !ATTACHMENT.test(name))
    .map((entry) => join(folder, entry.kind === 'file' ? entry.path : entry.name));
}

/** The reviews in a list or under a folder, each once, in an order that does not depend on how they came. */
export function readReviews(given: string | readonly ReviewSource[], trust: Trust | null): CheckedReview[] {
  const reviews = (typeof given === 'string' ? listReviews(given) : given).map((each) => readReview(each, trust));
  return distinct(reviews, ({ digest }) => digest).sort((a, b) => compareText(a.digest, b.digest));
}
