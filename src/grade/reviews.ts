import type { Review } from '../model/generated/review.js';
import type { DisclosedReview, Rung, SheetEpisode, Signer } from '../model/generated/sheet.js';
import { SHEET_HINTS } from '../model/hints.js';
import { ladderScore } from './ladder.js';

/** A review whose seal holds. */
export interface CheckedReview {
  digest: string;
  review: Review;
  reviewer: Signer;
  /** False where there is a trust file and it does not list the reviewer. */
  counts: boolean;
}

function canSettle(episode: SheetEpisode, { rung }: Review): boolean {
  return (
    episode.verdict === 'needs-review' &&
    !!episode.ladder &&
    (rung === null || episode.ladder.some(({ name }) => name === rung))
  );
}

/** The ladder with `highest` and every rung under it earned. A rung that the starting save had still pays nothing. */
function ladderUpTo(ladder: readonly Rung[], highest: string | null): Rung[] {
  const top = ladder.findIndex(({ name }) => name === highest);
  return ladder.map((rung, index) =>
    rung.status === 'had-at-start' ? rung : { ...rung, status: index <= top ? 'earned' : 'missing' },
  );
}

function decided(episode: SheetEpisode, review: Review): SheetEpisode {
  if (review.decision === 'reject') {
    const problem = { code: 'review-rejected', message: 'A reviewer rejected this episode.' } as const;
    return { ...episode, verdict: 'rejected', score: null, problems: [problem, ...episode.problems] };
  }
  const ladder = ladderUpTo(episode.ladder ?? [], review.rung);
  return { ...episode, verdict: 'verified', score: ladderScore(ladder), ladder };
}

/**
 * Applies and discloses the reviews made for this evidence under this rubric. A review may reject any episode, or
 * settle one that needs review. It never lifts a rejection, nor stands in for evidence that is missing.
 */
export function applyReviews(episode: SheetEpisode, rubricDigest: string, all: readonly CheckedReview[]): SheetEpisode {
  const own = all.filter(({ review }) => review.evidence === episode.evidence && review.rubric === rubricDigest);
  if (own.length === 0) return episode;
  const replaced = new Set(own.filter(({ counts }) => counts).flatMap(({ review }) => review.replaces));
  const setAside = ({ digest, review, counts }: CheckedReview): DisclosedReview['effect'] | null => {
    if (!counts) return 'unlisted';
    if (replaced.has(digest)) return 'replaced';
    return review.decision === 'reject' || canSettle(episode, review) ? null : 'not-applicable';
  };
  const standing = own.filter((each) => setAside(each) === null).map(({ review }) => review);
  const agree = new Set(standing.map(({ decision, rung }) => JSON.stringify([decision, rung]))).size <= 1;

  const reviews = own.map((each): DisclosedReview => {
    const { decision, rung, reason, attachments } = each.review;
    const effect = setAside(each) ?? (agree ? 'applied' : 'disputed');
    return { digest: each.digest, reviewer: each.reviewer, decision, rung, reason, attachments, effect };
  });
  const disclosed = { ...episode, automatic: { verdict: episode.verdict, score: episode.score }, reviews };
  if (agree) return standing[0] ? decided(disclosed, standing[0]) : disclosed;
  const message = `Its reviews disagree, so they settle nothing. ${SHEET_HINTS.reviewsDisagree}`;
  return { ...disclosed, problems: [...episode.problems, { code: 'reviews-disagree', message }] };
}
