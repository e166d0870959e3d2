import { basename, join } from 'node:path';
import { tellingInputs } from '../grade/activity.js';
import { digestOf, hexOf } from '../model/digest.js';
import { UsageError, type Wording } from '../model/errors.js';
import type { Review } from '../model/generated/review.js';
import type { SheetEpisode } from '../model/generated/sheet.js';
import { describeBytes, LIMITS } from '../model/limits.js';
import { type KeySource, loadKey } from '../sign/keys.js';
import { makeSeal, openSeal } from '../sign/seal.js';
import { listedName, readTrust } from '../sign/trust.js';
import { checkOutside } from '../system/paths.js';
import { nameGiven, readUserFile } from '../system/user-file.js';
import { writeAllWhole } from '../system/write-whole.js';
import { openEpisode } from '../verify/open-episode.js';
import type { VerifyOptions } from '../verify/options.js';
import { type ReviewSource, readReview } from '../verify/read-reviews.js';

/** A file, or a file's name and bytes. */
export type Attachment = string | { name: string; bytes: Uint8Array };

interface RungDecision {
  rung: string | null;
  correct?: boolean;
}

export interface SignReviewOptions extends Omit<VerifyOptions, 'reviews' | 'reveal' | 'jobs' | 'queue' | 'onProgress'> {
  /** The highest rung earned, null for none, or a rejection. With `correct`, the rung overrules a verified one. */
  decision: RungDecision | 'reject';
  reason: string;
  /** The default is the user's own, made on first use. */
  key?: KeySource;
  /** Files that back the decision. They are pinned by digest, and copied beside the review. */
  attach?: readonly Attachment[];
  /** Earlier reviews that this one sets aside. */
  replaces?: readonly ReviewSource[];
}

export interface ReviewOptions extends SignReviewOptions {
  /** The folder that `verify` is later given as its reviews. */
  out: string;
}

export interface SignedReview {
  /** The name of its file. It comes from a digest, so that a folder of reviews does not name a held-out game. */
  name: string;
  /** The text of that file. */
  seal: string;
  /** The attachments, by their paths from the folder of reviews. */
  attachments: Map<string, Uint8Array>;
}

const CANNOT_SETTLE = {
  verified: 'is verified, so there is nothing to settle',
  rejected: 'is rejected, and a review never lifts a rejection',
  unscored: 'is unscored, and a review never stands in for missing evidence',
};

function checkRung(episode: SheetEpisode, { rung, correct }: RungDecision, replacing: boolean): void {
  const { id, verdict, ladder = [] } = episode;
  const onlyReject: Wording = (option) => `Only ${option('reject')} applies to it.`;
  const canCorrect = verdict === 'verified' && ladder.length > 0;
  if (correct && verdict === 'verified' && !canCorrect)
    throw new UsageError(`${id} is a replay, whose score is never overruled.`, { code: 'conflict', hint: onlyReject });
  // Replacing is also how a reviewer takes back a rejection, after which the automatic verdict stands.
  const automatic = ladder.findLast(({ status }) => status === 'earned')?.name;
  const takesBack = replacing && !correct && (rung === null || (verdict === 'verified' && rung === automatic));
  if (verdict !== 'needs-review' && !takesBack && !(correct && canCorrect)) {
    const hint: Wording = canCorrect ? (option) => `Add ${option('correct')} to overrule its rung.` : onlyReject;
    throw new UsageError(`${id} ${CANNOT_SETTLE[verdict]}.`, { code: 'conflict', hint });
  }
  if (rung !== null && !ladder.some(({ name }) => name === rung)) {
    const hint = `Give one of: ${['none', ...ladder.map(({ name }) => name)].join(', ')}.`;
    throw new UsageError(`${id} has no rung named "${rung}".`, { code: 'not-found', hint });
  }
}

function replacedDigest(source: ReviewSource, evidence: string, rubric: string): string {
  const { digest, review } = readReview(source, null);
  if (review.evidence === evidence && (review.rubric === rubric || review.decision === 'reject')) return digest;
  throw new UsageError(
    `${nameGiven(source, 'One of those to replace')} is a review of other evidence, or a rung under another rubric, so this one cannot replace it.`,
    { code: 'conflict' },
  );
}

function readAttachment(given: Attachment): [string, Uint8Array] {
  if (typeof given === 'string') return [basename(given), readUserFile(given, LIMITS.imageBytes)];
  const { name, bytes } = given;
  if (/^\.{0,2}$|[/\\\0]/.test(name))
    throw new UsageError(`The attachment "${name}" needs a file's name, with no folder.`);
  if (bytes.length <= LIMITS.imageBytes) return [name, bytes];
  throw new UsageError(`${name} is over the limit of ${describeBytes(LIMITS.imageBytes)}.`, { code: 'too-large' });
}

/** Signs a decision, and also gives where the run lies, since nothing may be written there. */
async function decide(path: string, episodeName: string, options: SignReviewOptions) {
  const { decision, reason, trust, onNotice, attach = [], replaces = [] } = options;
  const key = loadKey(options.key, onNotice);
  if (reason.trim() === '' || reason.length > 2000)
    throw new UsageError((option) => `Give a ${option('reason')} of 1 to 2000 characters.`);
  const attached = new Map(attach.map(readAttachment));
  if (attached.size < attach.length) throw new UsageError('Two attachments have the same name.');

  const { episode, rubric, run, close } = await openEpisode(path, episodeName, options);
  await close();
  const { evidence } = episode;
  if (!rubric)
    throw new UsageError(`${path} names no rubric.`, { hint: (option) => `Give one as ${option('rubric')}.` });
  if (evidence === undefined)
    throw new UsageError(`${episode.id} has no evidence to review: ${episode.problems[0]?.message}`, {
      code: 'not-found',
    });
  if (decision !== 'reject') checkRung(episode, decision, replaces.length > 0);
  if (decision !== 'reject' && !decision.correct && episode.verdict !== 'needs-review')
    onNotice?.(`This only takes back what it replaces, so the automatic verdict stands: ${episode.verdict}.`);

  const review: Review = {
    format: 'tickproof-review/1',
    evidence,
    rubric: rubric.rubric.digest,
    ...(decision === 'reject'
      ? { decision, rung: null, inputs: tellingInputs(episode) }
      : { decision: 'rung', rung: decision.rung, corrects: decision.correct || undefined }),
    reason,
    replaces: replaces.map((each) => replacedDigest(each, evidence, rubric.rubric.digest)),
    attachments: [...attached].map(([name, bytes]) => ({ name, digest: digestOf(bytes) })),
  };
  const seal = makeSeal('review', Object.entries({ evidence, rubric: review.rubric }), { review }, key);
  const stem = `review-${hexOf(openSeal(seal, ['review'], 'The review').digest).slice(0, 16)}`;
  const attachments = new Map([...attached].map(([name, bytes]) => [`${stem}/${name}`, bytes]));
  if (trust !== undefined && listedName(readTrust(trust), key.publicKey, 'reviewer') === null) {
    const list = nameGiven(trust, 'the trust file');
    onNotice?.(`This key is not a reviewer in ${list}, so with that file the review will not count.`);
  }
  return { signed: { name: `${stem}.json`, seal, attachments }, run };
}

/** Signs a decision, bound to this evidence and this rubric. It writes nothing. @throws UsageError */
export async function signReview(path: string, episodeName: string, options: SignReviewOptions): Promise<SignedReview> {
  return (await decide(path, episodeName, options)).signed;
}

/** Signs a decision as `signReview` does, writes it with its attachments, and gives its file. @throws UsageError */
export async function writeReview(path: string, episodeName: string, options: ReviewOptions): Promise<string> {
  const { signed, run } = await decide(path, episodeName, options);
  checkOutside(options.out, [run]);
  const files = [...signed.attachments, [signed.name, signed.seal] as const];
  writeAllWhole(files.map(([name, data]) => [join(options.out, name), data]));
  return join(options.out, signed.name);
}
