import { compareText } from '../../model/cell.js';
import { distinct, groupBy } from '../../model/collections.js';
import type { SharedInputs } from '../../model/generated/report.js';
import { agentOf } from './agents.js';
import type { Entry, InputLog } from './entry.js';
import { comparePrecedence } from './one-row.js';
import { repeatedAmong, unpack } from './packed-digests.js';
import type { Settled } from './settle.js';

interface Use {
  entry: Entry;
  hasRow: boolean;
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

function describe(log: InputLog, uses: readonly Use[]): SharedInputs {
  const [, game, inputs] = log;
  const episodes = uses.map(({ entry, hasRow, log: [episode], rejected }) => {
    const { agent, key, id, evidence } = entry.row;
    return { agent, key, run: hasRow ? id : null, pace: entry.suite.pace, episode, evidence, rejected };
  });
  episodes.sort((a, b) => compareText(a.agent, b.agent) || compareText(a.evidence, b.evidence));
  return { game, inputs, episodes };
}

/**
 * The input logs that several episodes have, by their short digests. A rejected one counts even where a later sheet
 * has its run's row.
 */
export function findSharedInputs(
  all: readonly Settled[],
  isWanted: (digest: string) => boolean = () => true,
): Map<string, SharedInputs> {
  const sheets = all.filter(({ entry, hasRow }) => hasRow || entry.reviews.length > 0);
  const isRepeated = repeatedAmong(sheets.map(({ entry }) => entry.inputs));
  const isShared = (digest: string) => isRepeated(digest) && isWanted(digest);
  const sharing = sheets.filter(({ entry }) => unpack(entry.inputs).some(isShared));
  // Of one episode's sheets the last is listed, and it should be one with a row.
  sharing.sort(
    (a, b) =>
      Number(a.hasRow) - Number(b.hasRow) ||
      compareText(b.entry.row.id, a.entry.row.id) ||
      comparePrecedence(a.entry, b.entry),
  );
  const uses = sharing.flatMap(({ entry, hasRow, reviews }) => {
    const [digests, episodes] = [unpack(entry.inputs), unpack(entry.episodes)];
    return (JSON.parse(entry.logs) as InputLog[]).flatMap((log, at): Use[] => {
      const digest = digests[at] ?? '';
      const evidence = episodes[log[3]] ?? '';
      const rejected = reviews.rejects(entry, evidence);
      return isShared(digest) && (rejected || hasRow) ? [{ entry, hasRow, digest, log, evidence, rejected }] : [];
    });
  });
  const found = new Map<string, SharedInputs>();
  for (const [digest, group] of groupBy(uses, (use) => use.digest)) {
    const ofEpisodes = distinct(group, ({ evidence }) => evidence);
    if (isWorthALook(ofEpisodes)) found.set(digest, describe(group[0].log, ofEpisodes));
  }
  return found;
}

export function listSharedInputs(found: ReadonlyMap<string, SharedInputs>): SharedInputs[] {
  return [...found]
    .sort(([one, a], [other, b]) => compareText(a.game, b.game) || a.inputs - b.inputs || compareText(one, other))
    .map(([, shared]) => shared);
}
