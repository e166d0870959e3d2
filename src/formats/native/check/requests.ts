import { startTally } from '../../../grade/cost.js';
import type { Checking } from '../../checker.js';
import type { EpisodeSeal } from '../episode-seal.js';
import { readLeniently } from './lenient-log.js';

const LEDGER = 'requests.jsonl';

/**
 * Totals every ledger under an episode's seal into `findings.usage`: its own, as far as it is sealed, and those of
 * its superseded attempts. The seal's files must have been checked.
 */
export async function totalLedgers(checking: Checking, seal: EpisodeSeal): Promise<void> {
  const { episode, findings } = checking;
  const attempts = new Set([...seal.subjects.keys()].flatMap((name) => /^attempts\/\d+\//.exec(name) ?? []));
  const ledgered = [...[...attempts].sort(), ''].filter((attempt) => seal.subjects.has(attempt + LEDGER));
  if (ledgered.length === 0) return;
  const { usage, add } = startTally();
  usage.incompleteLedgers = attempts.size + 1 - ledgered.length;
  for (const attempt of ledgered) {
    const growing = attempt === '' && seal.kind === 'progress';
    const length = growing ? seal.predicate.logs?.[LEDGER] : undefined;
    const source = { folder: episode.folder + attempt, log: LEDGER, length } as const;
    const before = usage.requests;
    const { badLines, whole } = await readLeniently(checking, source, add);
    usage.badLines += badLines;
    // An empty ledger is what a harness that failed to log leaves, and must not pass for a cost of exactly nothing.
    if (growing || !whole || usage.requests === before) usage.incompleteLedgers++;
  }
  findings.usage = usage;
}
