import { compareText } from '../../model/cell.js';
import { groupBy } from '../../model/collections.js';
import { type Entry, isVouched } from './entry.js';

/** An agent is a name and a key. */
export function agentOf({ name, row }: Entry): string {
  return `${row.key} ${name}`;
}

/**
 * Gives all of an agent's rows one spelling of its name, and the number of its runs. They are counted over every
 * class, and incomplete ones too: each was a try.
 */
export function joinAgents(entries: readonly Entry[]): void {
  for (const all of groupBy(entries, agentOf).values()) {
    const vouched = all.filter(isVouched);
    const spellings = (vouched.length > 0 ? vouched : all).map(({ row }) => row.agent);
    const [agent = ''] = spellings.sort((a, b) => a.length - b.length || compareText(a, b));
    const trialOf = ({ suite }: Entry) => JSON.stringify([suite.rubric?.digest, suite.pace, suite.mode]);
    for (const tries of groupBy(all, trialOf).values()) {
      const vouchedTries = tries.filter(isVouched).length;
      for (const entry of tries)
        Object.assign(entry.row, { agent, runs: isVouched(entry) ? vouchedTries : tries.length });
    }
  }
}
