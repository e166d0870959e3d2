import { UnscoredError } from '../model/errors.js';
import type { Found } from '../model/findings.js';
import { isReplayed, type ReplayRules } from '../model/rubric.js';
import type { EpisodeContext } from './format.js';

/**
 * The rubric's rules for a game that `engine` played at `version`, or null where it has none.
 * @throws UnscoredError where its game of that name is another engine's, or of another version.
 */
export function rulesFor({ rules, episode }: EpisodeContext, engine: string, version: string): ReplayRules | null {
  if (rules === null) return null;
  if (!isReplayed(rules) || rules.engine !== engine)
    throw new UnscoredError('rules-differ', `The rubric's ${episode.game} is not a game of the ${engine} engine.`);
  if (rules.version === version) return rules;
  const message = `It was played on version ${version} of ${engine}, and the rubric asks for version ${rules.version}.`;
  throw new UnscoredError('engine-version', message);
}

/** The time limit under which an episode was played, and the rubric's if it has one, in ticks. */
interface TimeLimits {
  played: number;
  asked: number | undefined;
}

// The policy on time limits: only a score under the rubric's limit counts. Another limit is never the submitter's
// fault, so it never rejects. A format takes the first of these three that it can.

/**
 * 1. Where the evidence tells what the same inputs score under the rubric's limit, that is the score.
 * `rescore` gives null for an episode whose evidence does not, which is then unscored.
 */
export async function scoreUnderLimit(
  { played, asked = played }: TimeLimits,
  score: number,
  rescore: (limitTicks: number) => number | null | Promise<number | null>,
): Promise<number> {
  const rescored = asked === played ? score : await rescore(asked);
  if (rescored !== null) return rescored;
  const message = `It was played with a limit of ${played} ticks, and the rubric's is ${asked}.`;
  throw new UnscoredError('rules-differ', message, { hint: 'Use `tickproof rubric derive`.' });
}

/** 2. Where a benchmark lets its users choose the horizon, the episode keeps its verdict and does not fill its cell. */
export function countOnlyAtLimit({ played, asked = played }: TimeLimits): Found {
  if (asked === played) return {};
  return {
    otherRules: `Episodes were played to a horizon of ${played} steps, and the rubric's is ${asked}, so they do not count. Use \`tickproof rubric derive\` to score them.`,
  };
}

/** 3. Where the limit sets the scale of the score too, the episode is unscored, and need not be replayed. */
export function requireLimit({ played, asked = played }: TimeLimits): void {
  if (asked === played) return;
  throw new UnscoredError(
    'rules-differ',
    `It was played with a limit of ${played} steps, and the rubric's is ${asked}.`,
  );
}
