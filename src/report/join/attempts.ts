// In a league every attempt counts, so an agent is ranked by the mean of all of them, and never by its best.
import { mean, roundScore } from '../../grade/statistics.js';
import { groupBy } from '../../model/collections.js';
import type { ReportRun } from '../../model/generated/report.js';
import { agentOf } from './agents.js';
import { type Entry, isVouched } from './entry.js';

type Rows = [ReportRun, ...ReportRun[]];

/** A league's entrants are its own, and a sheet that nobody vouches for has no say on one that is vouched for. */
const entrantOf = (entry: Entry) => JSON.stringify([isVouched(entry), entry.owner, entry.entrant?.key]);

/** Gives each attempt's row its entrant's key, and how many attempts they have made under all names. */
export function nameEntrants(entries: readonly Entry[]): void {
  const attempts = entries.flatMap((entry) => (entry.entrant ? [{ entry, ...entry.entrant }] : []));
  for (const own of groupBy(attempts, ({ entry }) => entrantOf(entry)).values()) {
    // Attempts are numbered, so one whose sheet was left out of the report is still counted.
    const made = own.reduce((most, { attempt }) => Math.max(most, attempt), 0);
    for (const { entry, name, key, attempt } of own) {
      Object.assign(entry.row, { key, entrant: { name, attempt, attempts: made } });
    }
  }
}

/** An attempt with no score counts as 0, or spoiling a bad one would raise the mean. */
function meanOf(rows: Rows, figureOf: (row: ReportRun) => number | null | undefined): number | null {
  const figures = rows.map(figureOf);
  return figures.some((each) => typeof each === 'number') ? roundScore(mean(figures.map((each) => each ?? 0))) : null;
}

function meanScores(rows: Rows, field: 'games' | 'tags'): ReportRun['games'] {
  const names = new Set(rows.flatMap((row) => Object.keys(row[field])));
  const scoreIn = (name: string) => (row: ReportRun) =>
    row.score !== null && Object.hasOwn(row[field], name) ? row[field][name] : null;
  return Object.fromEntries([...names].map((name) => [name, meanOf(rows, scoreIn(name))]));
}

function meanCost(rows: Rows): ReportRun['cost'] {
  const known = rows.find(({ cost }) => cost)?.cost;
  if (!known) return null;
  return {
    requests: Math.round(mean(rows.map(({ cost }) => cost?.requests ?? 0))),
    amount: known.amount === null ? null : mean(rows.map(({ cost }) => cost?.amount ?? 0)),
    currency: known.currency,
    floor: rows.some(({ cost }) => !cost || cost.floor),
  };
}

function meanRow(rows: Rows): ReportRun {
  const latest = rows.at(-1) as ReportRun;
  if (rows.length === 1) return { ...latest, attempts: rows };
  const scored = rows.filter(({ score }) => score !== null);
  const [open, heldOut] = [meanOf(rows, ({ gap }) => gap?.public), meanOf(rows, ({ gap }) => gap?.heldOut)];
  const slowest = rows.reduce((a, b) => ((b.latency?.p95 ?? Infinity) > (a.latency?.p95 ?? Infinity) ? b : a));
  const total = (field: 'episodes' | 'reviewed') => rows.reduce((sum, row) => sum + row[field], 0);
  return {
    ...latest,
    score: meanOf(rows, ({ score }) => score),
    interval: null,
    weightedScore: meanOf(rows, ({ weightedScore }) => weightedScore),
    latency: slowest.latency,
    cost: meanCost(rows),
    provisionalBecause: [...new Set((scored.length > 0 ? scored : rows).flatMap((row) => row.provisionalBecause))],
    gap: open === null || heldOut === null ? null : { public: open, heldOut },
    episodes: total('episodes'),
    reviewed: total('reviewed'),
    incomplete: scored.length > 0 ? null : latest.incomplete,
    games: meanScores(rows, 'games'),
    tags: meanScores(rows, 'tags'),
    attempts: rows,
  };
}

function meanEntry(group: [Entry, ...Entry[]]): Entry {
  const inOrder = group.toSorted((a, b) => (a.entrant?.attempt ?? 0) - (b.entrant?.attempt ?? 0));
  const scored = group.filter(({ row }) => row.score !== null);
  const lead = scored.find((entry) => entry.class !== 'official') ?? scored[0] ?? group[0];
  return { ...lead, row: meanRow(inOrder.map(({ row }) => row) as Rows) };
}

/** One entry for each agent's attempts under a rubric and pace. Any other entry stays as it is. */
export function averageAttempts(entries: readonly Entry[]): Entry[] {
  const contestOf = (entry: Entry) => {
    const { rubric, pace, mode } = entry.suite;
    return JSON.stringify([entrantOf(entry), agentOf(entry), rubric?.digest, pace, mode, entry.class === 'human']);
  };
  const attempts = entries.filter(({ entrant }) => entrant);
  return [...entries.filter(({ entrant }) => !entrant), ...[...groupBy(attempts, contestOf).values()].map(meanEntry)];
}

/** The runs behind a row, each of which has a sheet: its attempts, or else itself. */
export const runsBehind = (row: ReportRun): ReportRun[] => row.attempts ?? [row];
