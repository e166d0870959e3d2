import type { SharedInputs } from '../model/generated/report.js';
import { firstFew } from '../model/wording.js';
import type { Labels } from './labels.js';

/** The start of a sentence on one input log that several runs have. */
export function whoShares({ episodes }: SharedInputs, labels: Labels): string {
  const agents = [...new Set(episodes.map(labels.agent))];
  const who = agents.length === 1 ? `Several runs of ${agents[0]}` : firstFew(agents);
  const rejected = episodes.some((each) => each.rejected) ? ' (a reviewer rejected one of them)' : '';
  return `${who}${rejected} have the same inputs, apart from any shift in time`;
}
