import { realpathSync } from 'node:fs';
import { delimiter, join, relative, sep } from 'node:path';
import type { DisclosedReview, SheetEpisode } from '../model/generated/sheet.js';
import { clip } from '../model/wording.js';
import { packagePath } from '../system/home.js';
import { isWithin } from '../system/paths.js';
import { IS_WINDOWS } from '../system/platform.js';
import { findProgram } from '../system/programs.js';
import { nameGiven } from '../system/user-file.js';
import type { CheckedEpisode } from '../verify/open-episode.js';
import type { VerifyOptions } from '../verify/options.js';
import { listReviews, readReview } from '../verify/read-reviews.js';
import { flagWords, type ReviewCall } from '../web/viewer/review-command.js';

const LONGEST_REASON = 200;

/** How a shell in this folder starts this copy of tickproof. */
function programWords(): string[] {
  const own = realpathSync(packagePath('bin', 'tickproof'));
  // npx and npm's scripts add these folders for one command alone.
  const folders = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((each) => !each.endsWith(join('node_modules', '.bin')));
  const found = findProgram('tickproof', folders.join(delimiter));
  if (found && realpathSync(found) === own) return ['tickproof'];
  const path = isWithin(own, '.') ? relative('.', own) : own;
  const file = path.includes(sep) ? path.replaceAll(sep, '/') : `./${path}`;
  // Windows does not read a script's first line.
  return IS_WINDOWS ? ['node', file] : [file];
}

function summaryOf({ reviewer, decision, rung, reason }: DisclosedReview): string {
  const what = decision === 'reject' ? 'the rejection' : `the grant of ${rung ?? 'no rung'}`;
  return `${what}${reviewer.name ? ` by ${reviewer.name}` : ''}: ${clip(reason, LONGEST_REASON)}`;
}

/** The reviews that count towards the verdict. A new one that leaves them standing could only add to a dispute. */
function standingReviews(
  { reviews = [] }: SheetEpisode,
  given: VerifyOptions['reviews'] = [],
  byDigest = false,
): ReviewCall['earlier'] {
  const standing = reviews.filter(({ effect }) => effect === 'applied' || effect === 'disputed');
  if (standing.length === 0) return [];
  const sources = typeof given === 'string' ? listReviews(given) : given;
  const files = new Map(sources.map((each) => [readReview(each, null).digest, each]));
  return standing.map((review, n) => ({
    file: byDigest ? review.digest : nameGiven(files.get(review.digest), `REVIEW-${n + 1}.json`),
    summary: summaryOf(review),
  }));
}

export interface LeagueRun {
  url: string;
  run: string;
  key?: string;
}

/** How to review this episode under the same rules as the audit. Null where `review` would refuse. */
export function reviewCallFor(
  path: string,
  { episode, rubric }: CheckedEpisode,
  { inLeague, ...options }: VerifyOptions & { inLeague?: LeagueRun },
): ReviewCall | null {
  if (!rubric || episode.evidence === undefined) return null;
  const engines = Object.entries(options.engines ?? {}).map(([name, command]) => `${name}=${command}`);
  const rules = inLeague
    ? [
        ...flagWords('league', inLeague.url),
        ...flagWords('key', inLeague.key),
        ...flagWords('rubric', rubric.rubric.digest),
      ]
    : [
        ...flagWords('out', nameGiven(options.reviews, 'reviews')),
        ...flagWords('rubric', options.rubric && nameGiven(options.rubric, 'RUBRIC.json')),
        ...flagWords('trust', options.trust && nameGiven(options.trust, 'TRUST.json')),
      ];
  const after = [
    ...rules,
    ...flagWords('python', options.python),
    ...engines.flatMap((engine) => flagWords('engine', engine)),
    ...flagWords('engine-timeout', options.engineTimeout),
  ];
  // `review` goes by what the checks decided, whatever other reviews have made of it.
  const { verdict } = episode.automatic ?? episode;
  const takesRung = episode.ladder && (verdict === 'needs-review' || verdict === 'verified');
  const rungs = takesRung ? ['none', ...(episode.ladder ?? []).map(({ name }) => name)] : [];
  const earlier = standingReviews(episode, options.reviews, inLeague !== undefined);
  return {
    ...(IS_WINDOWS && { shell: 'powershell' }),
    before: [...programWords(), 'review', inLeague?.run ?? (path.startsWith('-') ? `./${path}` : path), episode.id],
    after,
    rungs,
    isOpen: episode.verdict === 'needs-review' && rungs.length > 0,
    corrects: verdict === 'verified',
    canTakeBack: earlier.length > 0 && verdict !== 'needs-review',
    earlier,
  };
}
