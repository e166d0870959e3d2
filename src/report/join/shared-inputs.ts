import { compareText } from '../../model/cell.js';
import { distinct, groupBy } from '../../model/collections.js';
import type { SharedInputs } from '../../model/generated/report.js';
import { agentOf } from './agents.js';
import type { Entry, InputLog } from './entry.js';
import type { KnownReviews } from './known-reviews.js';
import { repeatedAmong, unpack } from './packed-digests.js';

interface Use {
  entry: Entry;
  digest: string;
  log: InputLog;
  /** The short digest of the episode's evidence. */
  evidence: string;
  rejected: boolean;
}

/** One agent may well play a game the same way twice. A whole run again, or a rejected episode, is another matter. */
function isWorthALook(uses: readonly Use[]): boolean {
  if (uses.length < 2) return false;
  if (new Set(uses.map(({ entry }) => agentOf(entry))).size > 1 || uses.some(({ rejected }) => rejected)) return true;
  const played = uses.filter(({ entry }) => entry.class !== 'simulated');
  return new Set(played.map(({ entry }) => entry.inputs)).size < played.length;
}

/** The input logs that several episodes have. A rejected one counts even where a later sheet has its run's row. */
export function sharedInputs(chosen: ReadonlyMap<Entry, Entry>, reviews: KnownReviews): SharedInputs[] {
  const hasRow = (entry: Entry) => chosen.get(entry) === entry;
  const entries = [...chosen.keys()].filter((entry) => hasRow(entry) || entry.reviews.length > 0);
  // Of one episode's sheets the last is listed, and it should be one with a row.
  entries.sort((a, b) => Number(hasRow(a)) - Number(hasRow(b)) || compareText(b.row.id, a.row.id));
  const isRepeated = repeatedAmong(entries.map(({ inputs }) => inputs));
  const uses = entries.flatMap((entry) => {
    const digests = unpack(entry.inputs);
    if (!digests.some(isRepeated)) return [];
    const episodes = unpack(entry.episodes);
    return (JSON.parse(entry.logs) as InputLog[]).flatMap((log, at): Use[] => {
      const digest = digests[at] ?? '';
      const evidence = episodes[log[3]] ?? '';
      const rejected = reviews.rejects(entry, evidence);
      return isRepeated(digest) && (rejected || hasRow(entry)) ? [{ entry, digest, log, evidence, rejected }] : [];
    });
  });
  return [...groupBy(uses, ({ digest }) => digest).values()]
    .map((group) => ({ log: group[0].log, uses: distinct(group, ({ evidence }) => evidence) }))
    .filter(({ uses }) => isWorthALook(uses))
    .map(({ log: [, game, inputs], uses }) => ({
      game,
      inputs,
      episodes: uses
        .map(({ entry, log: [episode], rejected }) => {
          const { agent, key, id, evidence } = entry.row;
          return { agent, key, run: hasRow(entry) ? id : null, pace: entry.suite.pace, episode, evidence, rejected };
        })
        .sort((a, b) => compareText(a.agent, b.agent) || compareText(a.evidence, b.evidence)),
    }))
    .sort((a, b) => compareText(a.game, b.game) || a.inputs - b.inputs);
}
