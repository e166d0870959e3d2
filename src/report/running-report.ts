// A report that is kept up as sheets come and change. It settles again only the sheets that a change can bear on.
import type { Report, SharedInputs } from '../model/generated/report.js';
import type { Entry } from './join/entry.js';
import { meetsAny, type Packed } from './join/packed-digests.js';
import { type Settled, settle, tiesOf } from './join/settle.js';
import { findSharedInputs } from './join/shared-inputs.js';
import { rankRows } from './leaderboard.js';

/** Each round looks through every sheet. A longer chain of sheets is quicker to settle with all the rest. */
const MOST_ROUNDS = 5;

interface Held {
  /** As it was summarised. Settling changes a copy. */
  entry: Entry;
  /** Its `tiesOf` and its inputs, which each change looks through. */
  ties: Packed;
  inputs: Packed;
  isGone: boolean;
  settled?: Settled;
  /** The row that it leads, if any. */
  row?: Entry;
}

/** The changed sheets that are still among `all`, and each that they bear on, at however many removes. */
function reachOf(changed: readonly Held[], all: readonly Held[]): readonly Held[] {
  const reached = new Set(changed);
  let latest = changed;
  for (let round = 0; latest.length > 0; round++) {
    if (round === MOST_ROUNDS || reached.size > all.length / 2) return all;
    const isTied = meetsAny(latest.map(({ ties }) => ties));
    latest = all.filter((each) => isTied(each.ties) && !reached.has(each));
    for (const each of latest) reached.add(each);
  }
  return [...reached].filter(({ isGone }) => !isGone);
}

/** Its `report` is what `buildReport` gives for the same sheets. A later one takes over its rows. */
export function runningReport() {
  const held = new Map<Entry['source'], Held>();
  const shared = new Map<string, SharedInputs>();
  /** The sheets that came or went since the last report. */
  let changed: Held[] = [];

  function settleAgain(sheets: readonly Held[]): void {
    const copies = sheets.map(({ entry }) => ({ ...entry, row: { ...entry.row } }));
    const { sheets: results, rows } = settle(copies);
    const sheetOf = ({ source }: Entry) => held.get(source) as Held;
    for (const settled of results) Object.assign(sheetOf(settled.entry), { settled, row: undefined });
    for (const row of rows) sheetOf(row).row = row;
  }

  function shareAgain(touched: readonly Held[], all: readonly Held[]): void {
    const lists = touched.map(({ inputs }) => inputs);
    const isTouched = touched.length < all.length / 2 ? meetsAny(lists) : () => true;
    for (const digest of shared.keys()) if (isTouched(digest)) shared.delete(digest);
    const users = all.filter(({ inputs }) => isTouched(inputs)).flatMap(({ settled }) => settled ?? []);
    for (const [digest, found] of findSharedInputs(users, isTouched)) shared.set(digest, found);
  }

  function remove(source: Entry['source']): void {
    const old = held.get(source);
    if (!old) return;
    old.isGone = true;
    changed.push(old);
    held.delete(source);
  }

  return {
    remove,
    /** Adds a sheet, in place of any from the same source. */
    put(entry: Entry): void {
      remove(entry.source);
      const sheet = {
        entry,
        ties: tiesOf(entry),
        inputs: entry.inputs,
        isGone: false,
        settled: undefined,
        row: undefined,
      };
      held.set(entry.source, sheet);
      changed.push(sheet);
    },
    report(): Report {
      const all = [...held.values()];
      const reached = reachOf(changed, all);
      settleAgain(reached);
      shareAgain([...new Set([...changed, ...reached])], all);
      changed = [];
      const rows = all.map(({ row }) => row).filter((row) => row !== undefined);
      return rankRows(rows, all.filter(({ settled }) => settled?.hasRow).length, shared);
    },
    /** The sheet behind a row of the last report, by the start of the row's id. */
    find(start: string): Entry | undefined {
      for (const { entry, settled } of held.values())
        if (settled?.hasRow && entry.row.id.startsWith(start)) return entry;
      return undefined;
    },
  };
}
