import { groupBy } from '../../model/collections.js';
import { type Entry, isVouched } from './entry.js';
import { type Packed, unpack } from './packed-digests.js';

const REJECTED = 'a reviewer rejected it, on another of its sheets';
const OUTDATED = 'its sheet lacks a later review, so it must be verified again';

/** What the sheets, taken together, know of reviews. */
export interface KnownReviews {
  /** Why the sheet's scores no longer stand, or null. */
  overtaken(entry: Entry): string | null;
  /** Whether a rejection stands against the episode with this short digest. */
  rejects(entry: Entry, episode: string): boolean;
}

function gather(entries: readonly Entry[]): KnownReviews {
  const seen = entries.flatMap(({ reviews, suite }) =>
    reviews.map((each) => ({ ...each, rubric: suite.rubric?.digest })),
  );
  const replaced = new Set(seen.filter(({ effect }) => effect === 'replaced').map(({ digest }) => digest));
  const inForce = groupBy(
    seen.filter(({ digest, effect }) => (effect === 'applied' || effect === 'disputed') && !replaced.has(digest)),
    ({ episode }) => episode,
  );
  return {
    overtaken({ episodes, earlierSeals, reviews, suite }) {
      if (seen.length === 0) return null;
      const own = new Set(reviews.map(({ digest }) => digest));
      const lackingOf = (evidence: Packed) =>
        unpack(evidence)
          .flatMap((episode) => inForce.get(episode) ?? [])
          .filter(({ digest }) => !own.has(digest));
      // A review of what an episode was before a join may only take from it.
      const ofParts = lackingOf(earlierSeals).filter(({ decision, lowers }) => decision === 'reject' || lowers);
      const lacking = [...lackingOf(episodes), ...ofParts];
      if (lacking.some(({ decision }) => decision === 'reject')) return REJECTED;
      const restsOnReplaced = reviews.some(({ digest, effect }) => effect === 'applied' && replaced.has(digest));
      return restsOnReplaced || lacking.some(({ rubric }) => rubric === suite.rubric?.digest) ? OUTDATED : null;
    },
    rejects: (_, episode) => inForce.get(episode)?.some(({ decision }) => decision === 'reject') ?? false,
  };
}

/** A rejection holds on every sheet of its evidence, and a rung on those of its rubric, until a review replaces it. */
export function knownReviews(entries: readonly Entry[]): KnownReviews {
  const vouched = gather(entries.filter(isVouched));
  const all = gather(entries);
  return {
    overtaken: (entry) => vouched.overtaken(entry) ?? (isVouched(entry) ? null : all.overtaken(entry)),
    rejects: (entry, episode) => vouched.rejects(entry, episode) || (!isVouched(entry) && all.rejects(entry, episode)),
  };
}
