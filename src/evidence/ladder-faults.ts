import { firstRepeat } from '../model/collections.js';
import { LIMITS } from '../model/limits.js';
import type { CapturedRules } from '../model/rubric.js';

/** What may be wrong with any ladder and its budget, whatever its rungs read. */
export function* ladderFaults(game: string, { ladder, budgetSeconds }: CapturedRules): Generator<string> {
  const total = ladder.reduce((sum, { points }) => sum + points, 0);
  const names = ladder.map(({ name }) => name);
  if (Math.abs(total - 100) > 1e-6)
    yield `the ladder of ${game} has ${Number(total.toFixed(6))} points, and must have 100`;
  if (firstRepeat(names)) yield `the ladder of ${game} has two rungs named "${firstRepeat(names)}"`;
  if (names.includes('none')) yield `a rung of ${game} is named "none", which a review uses to mean no rung`;
  if (budgetSeconds > LIMITS.videoSeconds)
    yield `the budget of ${game} is over the limit of ${LIMITS.videoSeconds} seconds`;
}
