import type { Review } from '../model/generated/review.js';
import type { DisclosedReview, Rung, SheetEpisode, SheetProblem, Signer } from '../model/generated/sheet.js';
import { SHEET_HINTS } from '../model/hints.js';
import { verdictOf } from '../model/problems.js';
import { count } from '../model/wording.js';
import { tellingInputs } from './activity.js';
import { ladderScore } from './ladder.js';

/** A review whose seal holds. */
export interface CheckedReview {
  digest: string;
  review: Review;
  reviewer: Signer;
  /** False where there is a trust file and it does not list the reviewer. */
  counts: boolean;
}

/** A rung is about one rubric. A rejection is about the evidence, and so is a review that may take one back. */
export function bearsUnder(review: Review, rubricDigest: string | undefined): boolean {
  return review.rubric === rubricDigest || review.decision === 'reject' || review.replaces.length > 0;
}

/** Only a recording or a save has a ladder, so a replay's score is never overruled. */
function canSettle({ verdict, ladder }: SheetEpisode, { rung, corrects }: Review): boolean {
  const isOpen = verdict === 'needs-review' || (verdict === 'verified' && corrects === true);
  return isOpen && !!ladder && (rung === null || ladder.some(({ name }) => name === rung));
}

/** An episode's word for what it was before a join is its own, so a review of that may only take from it. */
function reaches(episode: SheetEpisode, { evidence, rung }: Review): boolean {
  if (evidence === episode.evidence) return true;
  return episode.score !== null && ladderScore(ladderUpTo(episode.ladder ?? [], rung)) < episode.score;
}

/** The ladder with `highest` and every rung under it earned. A rung that the starting save had still pays nothing. */
function ladderUpTo(ladder: readonly Rung[], highest: string | null): Rung[] {
  const top = ladder.findIndex(({ name }) => name === highest);
  return ladder.map((rung, index) => {
    const isEarned = index <= top;
    if (rung.status === 'had-at-start' || isEarned === (rung.status === 'earned')) return rung;
    const detail = `A review ${isEarned ? 'granted it' : 'took it away'}.`;
    return { ...rung, status: isEarned ? 'earned' : 'missing', detail };
  });
}

/** A result screen pays only a rung that the ladder, as reviewed, has earned. */
export function paidUnder<Result extends { rung: string | null }>(ladder: readonly Rung[], results: readonly Result[]) {
  const lost = new Set(ladder.filter(({ status }) => status !== 'earned').map(({ name }) => name));
  return results.map((result) => (result.rung !== null && lost.has(result.rung) ? { ...result, rung: null } : result));
}

/** The episode as the review leaves it. What was in doubt is no longer a problem, and stays on record by its code. */
function decided(episode: SheetEpisode, review: Review): SheetEpisode {
  const { verdict, score, video } = episode;
  const isDoubt = (problem: SheetProblem) => verdictOf([problem]) === 'needs-review';
  const doubts = [...new Set(episode.problems.filter(isDoubt).map(({ code }) => code))];
  const problems = episode.problems.filter((problem) => !isDoubt(problem));
  const ladder = ladderUpTo(episode.ladder ?? [], review.rung);
  const settled = {
    ...episode,
    automatic: { verdict, score, ...(doubts.length > 0 && { doubts }) },
    ...(episode.ladder && { ladder }),
    ...(video && { video: { ...video, results: paidUnder(ladder, video.results) } }),
  };
  if (review.decision === 'rung') return { ...settled, verdict: 'verified', score: ladderScore(ladder), problems };
  const rejection = { code: 'review-rejected', message: 'A reviewer rejected this episode.' } as const;
  return { ...settled, verdict: 'rejected', score: null, problems: [rejection, ...problems] };
}

/** The reviews that have been set aside. Only one of the same evidence can do that. */
function replacedAmong(reviews: readonly CheckedReview[]): (review: CheckedReview) => boolean {
  const replaced = new Set(
    reviews.flatMap(({ review, counts }) => (counts ? review.replaces.map((each) => review.evidence + each) : [])),
  );
  return ({ review, digest }) => replaced.has(review.evidence + digest);
}

/**
 * Applies and discloses the reviews of this evidence. A review may reject any episode, settle one that needs review,
 * or correct a rung. It never lifts a rejection by the checks, nor stands in for evidence that is missing.
 */
export function applyReviews(
  episode: SheetEpisode,
  rubricDigest: string | undefined,
  all: readonly CheckedReview[],
): SheetEpisode {
  const isOwn = ({ evidence }: Review) => evidence === episode.evidence || episode.earlierSeals?.includes(evidence);
  const own = all.filter(({ review }) => isOwn(review) && bearsUnder(review, rubricDigest));
  if (own.length === 0) return episode;
  const isReplaced = replacedAmong(own);
  const setAside = (each: CheckedReview): DisclosedReview['effect'] | null => {
    const { review } = each;
    if (!each.counts) return 'unlisted';
    if (isReplaced(each)) return 'replaced';
    const settles = review.rubric === rubricDigest && canSettle(episode, review) && reaches(episode, review);
    return review.decision === 'reject' || settles ? null : 'not-applicable';
  };
  const standing = own.filter((each) => setAside(each) === null).map(({ review }) => review);
  const agree = standing.every(({ rung }) => rung === standing[0]?.rung);
  const deciding = standing.find(({ decision }) => decision === 'reject') ?? (agree ? standing[0] : undefined);

  const reviews = own.map((each): DisclosedReview => {
    const { digest, reviewer } = each;
    const { decision, rung, corrects, reason, attachments } = each.review;
    const effect = setAside(each) ?? (decision === deciding?.decision ? 'applied' : 'disputed');
    return { digest, reviewer, decision, rung, ...(corrects && { corrects }), reason, attachments, effect };
  });
  const disclosed = { ...episode, automatic: { verdict: episode.verdict, score: episode.score }, reviews };
  if (deciding) return decided(disclosed, deciding);
  if (agree) return disclosed;
  const message = `Its reviews disagree, so they settle nothing. ${SHEET_HINTS.reviewsDisagree}`;
  const problems = [...episode.problems, { code: 'reviews-disagree', message } as const];
  return { ...disclosed, verdict: 'needs-review', score: null, problems };
}

/** A rejection is bound to a seal, which its owner can make anew. The inputs stay the same. */
export function resealedNotes(episodes: readonly SheetEpisode[], all: readonly CheckedReview[]): string[] {
  const isReplaced = replacedAmong(all);
  const rejected = new Set(all.flatMap((each) => (each.counts && !isReplaced(each) && each.review.inputs) || []));
  const again = episodes.filter((each) => each.verdict !== 'rejected' && rejected.has(tellingInputs(each) ?? ''));
  if (again.length === 0) return [];
  return [`A reviewer rejected other evidence with the same inputs as ${count(again.length, 'episode')} of this run.`];
}
