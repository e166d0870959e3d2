import { isSeed } from '../model/cell.js';
import { LIMITS } from '../model/limits.js';
import { type ReplayRules, seedsOf } from '../model/rubric.js';
import type { EvidenceKind } from './kind.js';

/** Inputs that an engine plays again. Each format logs them its own way, so each grades and shows its own. */
export const replay: EvidenceKind<ReplayRules> = {
  *faults(game, rules, rubric) {
    if (rules.limitTicks > LIMITS.ticks) yield `the limitTicks of ${game} is over the limit of ${LIMITS.ticks}`;
    if (!seedsOf(rubric, rules).every((seed) => seed === null || isSeed(seed)))
      yield `a seed of ${game} does not fit in 64 bits`;
  },
};
