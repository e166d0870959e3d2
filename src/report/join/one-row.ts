import { compareText } from '../../model/cell.js';
import { distinct, groupBy } from '../../model/collections.js';
import { type Entry, isVouched } from './entry.js';
import type { KnownReviews } from './known-reviews.js';
import { repeatedAmong, unpack } from './packed-digests.js';

const claimOf = (entry: Entry) => `${isVouched(entry)} ${entry.content}`;

/** Anyone can sign another benchmark's output as their own, so it goes to whoever was verified with it first. */
function firstClaims(entries: readonly Entry[]): Map<string, string | null> {
  const signed = entries.filter(({ row }) => row.key !== null);
  signed.sort((a, b) => b.madeAt - a.madeAt || compareText(b.owner, a.owner));
  return new Map(signed.map((entry) => [claimOf(entry), entry.owner]));
}

/**
 * The sheets in the order in which they have a say. Time comes last, since whoever holds a copy of a run can have it
 * verified again: damaged, renamed, without its witness, or as it was before it ended.
 */
function byPrecedence(entries: readonly Entry[], reviews: KnownReviews): Entry[] {
  const claims = firstClaims(entries);
  const merits = (entry: Entry) => [
    isVouched(entry),
    entry.row.trust === 'attested',
    entry.isWhole,
    (claims.get(claimOf(entry)) ?? entry.owner) === entry.owner,
    (entry.row.key ?? entry.owner) === entry.owner,
    entry.progress,
    reviews.overtaken(entry) === null,
    entry.madeAt,
  ];
  for (const entry of entries) entry.merits = merits(entry).map(Number);
  return entries.toSorted(comparePrecedence);
}

const tieBreak = ({ row }: Entry) => `${row.evidence} ${row.key} ${row.score}`;

/** For sheets that have been through `chooseSheets`, together or apart. */
export function comparePrecedence(a: Entry, b: Entry): number {
  for (let at = 0; at < a.merits.length; at++) {
    const order = (b.merits[at] ?? 0) - (a.merits[at] ?? 0);
    if (order) return order;
  }
  return compareText(a.row.id, b.row.id) || compareText(tieBreak(a), tieBreak(b));
}

/**
 * For each sheet, the one that gives its run's row under its rubric. Sheets are of one run where their cells hold the
 * same evidence, or where one owner's share the run's name or an episode. Each joins only a sheet that has precedence,
 * so no stranger's mixture of two runs can make one of them.
 */
export function chooseSheets(entries: readonly Entry[], reviews: KnownReviews): Map<Entry, Entry> {
  const isRepeated = repeatedAmong(entries.map(({ episodes }) => episodes));
  const holders = new Map<string, Entry>();
  const chosen = new Map<Entry, Entry>();
  for (const entry of byPrecedence(entries, reviews)) {
    const cells = unpack(entry.episodes).slice(0, entry.cells);
    const shared = cells.filter(isRepeated).map((episode) => `${entry.suite.rubric?.digest} ${episode}`);
    const ownMarks = [...(entry.run ? [entry.run] : []), ...shared.map((mark) => `${entry.owner} ${mark}`)];
    const same = [entry.content, ...ownMarks].map((mark) => holders.get(mark)).find((each) => each !== undefined);
    const [around, ...others] = new Set(shared.map((mark) => holders.get(mark)));
    const isPart = entry.row.score === null && shared.length === cells.length && others.length === 0;
    const holder = same ?? (isPart ? around : undefined) ?? entry;
    chosen.set(entry, holder);
    const marks = holder === entry ? [entry.content, ...shared, ...ownMarks] : ownMarks;
    for (const mark of marks) if (!holders.has(mark)) holders.set(mark, holder);
  }
  return chosen;
}

/** Tells each row who else signed its evidence as their own. */
export function noteOtherClaims(chosen: ReadonlyMap<Entry, Entry>): void {
  for (const [holder, group] of groupBy(chosen.keys(), (entry) => chosen.get(entry) ?? entry)) {
    const claims = group
      .filter((entry) => isVouched(entry) || !isVouched(holder))
      .flatMap(({ row: { agent, key } }) => (key === null || key === holder.row.key ? [] : [{ agent, key }]));
    holder.row.alsoClaimedBy = distinct(claims, ({ key }) => key).sort((a, b) => compareText(a.key, b.key));
  }
}
