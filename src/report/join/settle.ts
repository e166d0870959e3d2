import { joinAgents } from './agents.js';
import { averageAttempts, nameEntrants } from './attempts.js';
import type { Entry } from './entry.js';
import { type KnownReviews, knownReviews } from './known-reviews.js';
import { chooseSheets, noteOtherClaims } from './one-row.js';
import { type Packed, pack } from './packed-digests.js';
import { withoutScores } from './row.js';

/** A sheet, once it has been held against the others. */
export interface Settled {
  entry: Entry;
  /** Whether it is the one of its run's sheets that counts. */
  hasRow: boolean;
  reviews: KnownReviews;
}

/** One sheet bears on another only where they have one of these in common. */
export function tiesOf({ content, run, entrant, name, row, reviews, episodes, earlierSeals }: Entry): Packed {
  const agent = `${entrant?.key ?? row.key} ${name}`;
  const names = [content, agent, run, entrant?.key, ...reviews.map(({ digest }) => digest)];
  return [pack(names.filter((each) => each !== undefined)), episodes, earlierSeals].join('');
}

/**
 * Holds sheets against each other, and gives the rows to rank. It sets fields of each entry and of its row, and
 * changes nothing deeper. Sheets that do not bear on each other may be settled apart.
 */
export function settle(entries: readonly Entry[]): { sheets: Settled[]; rows: Entry[] } {
  const reviews = knownReviews(entries);
  const chosen = chooseSheets(entries, reviews);
  const current = [...new Set(chosen.values())];
  noteOtherClaims(chosen);
  nameEntrants(current);
  joinAgents(current);
  for (const entry of current) {
    const overtaken = entry.row.score === null ? null : reviews.overtaken(entry);
    if (overtaken === null) continue;
    entry.row = withoutScores(entry.row, overtaken);
    if (entry.class === 'official') entry.class = 'provisional';
  }
  const sheets = Array.from(chosen, ([entry, holder]) => ({ entry, hasRow: holder === entry, reviews }));
  return { sheets, rows: averageAttempts(current) };
}
