import { basename, join } from 'node:path';
import { digestOf, hexOf } from '../model/digest.js';
import { UsageError } from '../model/errors.js';
import type { Review } from '../model/generated/review.js';
import type { SheetEpisode } from '../model/generated/sheet.js';
import { LIMITS } from '../model/limits.js';
import { makeSeal, openSeal, type SigningKey } from '../sign/seal.js';
import { listedName, readTrust } from '../sign/trust.js';
import { checkOutside } from '../system/paths.js';
import { readUserFile } from '../system/user-file.js';
import { writeAllWhole } from '../system/write-whole.js';
import { openEpisode } from '../verify/open-episode.js';
import type { VerifyOptions } from '../verify/options.js';
import { readReview } from '../verify/read-reviews.js';

export interface ReviewOptions extends Omit<VerifyOptions, 'reviews' | 'reveal' | 'jobs' | 'queue' | 'onProgress'> {
  /** The highest rung earned, null for none, or a rejection. */
  decision: { rung: string | null } | 'reject';
  reason: string;
  /** The folder that `verify` is later given as its reviews. */
  out: string;
  key: SigningKey;
  /** Files that back the decision. They are pinned by digest, and copied beside the review. */
  attach?: string[];
  /** The files of earlier reviews that this one sets aside. */
  replaces?: string[];
}

const CANNOT_SETTLE = {
  verified: 'is verified, so there is nothing to settle',
  rejected: 'is rejected, and a review never lifts a rejection',
  unscored: 'is unscored, and a review never stands in for missing evidence',
};

function checkRung({ id, verdict, ladder = [] }: SheetEpisode, rung: string | null, replacing: boolean): void {
  // Replacing is also how a reviewer takes back the rejection of a verified episode.
  if (verdict !== 'needs-review' && !(replacing && verdict === 'verified')) {
    throw new UsageError(`${id} ${CANNOT_SETTLE[verdict]}. Only --reject applies to it.`);
  }
  if (rung !== null && !ladder.some(({ name }) => name === rung)) {
    throw new UsageError(
      `${id} has no rung named "${rung}". Give one of: ${['none', ...ladder.map(({ name }) => name)].join(', ')}.`,
    );
  }
}

function replacedDigest(file: string, evidence: string, rubric: string): string {
  const { digest, review } = readReview(file, null);
  if (review.evidence === evidence && review.rubric === rubric) return digest;
  throw new UsageError(
    `${file} is a review of other evidence, or under another rubric, so this one cannot replace it.`,
  );
}

/** Writes a signed decision, bound to this evidence and this rubric, and gives its file. @throws UsageError */
export async function writeReview(path: string, episodeName: string, options: ReviewOptions): Promise<string> {
  const { decision, reason, out, key, attach = [], replaces = [] } = options;
  if (reason.trim() === '' || reason.length > 2000) throw new UsageError('Give a --reason of 1 to 2000 characters.');
  const attached = new Map(attach.map((file) => [basename(file), readUserFile(file, LIMITS.imageBytes)]));
  if (attached.size < attach.length) throw new UsageError('Two attachments have the same name.');

  const { episode, rubric, run, close } = await openEpisode(path, episodeName, options);
  await close();
  checkOutside(out, [run]);
  const { evidence } = episode;
  if (!rubric) throw new UsageError(`${path} names no rubric. Give one as --rubric.`);
  if (evidence === undefined)
    throw new UsageError(`${episode.id} has no evidence to review: ${episode.problems[0]?.message}`);
  if (decision !== 'reject') checkRung(episode, decision.rung, replaces.length > 0);

  const review: Review = {
    format: 'tickproof-review/1',
    evidence,
    rubric: rubric.rubric.digest,
    ...(decision === 'reject' ? { decision, rung: null } : { decision: 'rung', rung: decision.rung }),
    reason,
    replaces: replaces.map((file) => replacedDigest(file, evidence, rubric.rubric.digest)),
    attachments: [...attached].map(([name, bytes]) => ({ name, digest: digestOf(bytes) })),
  };
  const seal = makeSeal(
    'review',
    [
      ['evidence', evidence],
      ['rubric', review.rubric],
    ],
    { review },
    key,
  );
  // The name is a digest, so that a folder of reviews does not name a held-out game.
  const name = join(out, `review-${hexOf(openSeal(seal, ['review'], 'The review').digest).slice(0, 16)}`);
  const copies = [...attached].map(([file, bytes]): [string, Buffer] => [join(name, file), bytes]);
  writeAllWhole([...copies, [`${name}.json`, seal]]);
  if (options.trust !== undefined && listedName(readTrust(options.trust), key.publicKey, 'reviewer') === null) {
    options.onNotice?.(`This key is not a reviewer in ${options.trust}, so with that file the review will not count.`);
  }
  return `${name}.json`;
}
