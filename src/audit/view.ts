import type { ReplayRequest } from '../model/engine.js';
import type { AuditReport } from '../model/generated/audit.js';
import type { SheetProblem } from '../model/generated/sheet.js';
import { VIEWER_HINTS } from '../model/hints.js';
import { countEarlier, describePosition, locate, type Placed, type PositionSpan } from '../model/position.js';
import type { Place } from '../model/problems.js';
import { clip } from '../model/wording.js';
import { embedJson } from '../web/ui/page.js';
import type { ReviewCall } from '../web/viewer/review-command.js';
import { sightingLabel } from '../web/viewer/sighting.js';
import { DIGITS, type Mark, type PlayedSource, type ViewerData } from '../web/viewer/view.js';
import type { AuditTimeline } from './timeline.js';

/** One audit, ready to be shown in any form. */
export interface AuditData {
  report: AuditReport;
  /** The report's problems, as an audit words them. */
  problems: SheetProblem[];
  timeline: AuditTimeline;
  /** The position that was asked for, or else the trouble. */
  moment: number;
  trouble: number | null;
  review: ReviewCall | null;
}

/** The share of a page's size that each log may take. */
const SHARES = { inputs: 0.3, decisions: 0.2, digests: 0.1, comparisons: 0.05 };
const LONGEST_REPLY = 2000;

const SIGHTING_MARKS = {
  win: 'win',
  loss: 'loss',
  progress: 'win',
  doubt: 'doubt',
  discarded: 'discarded',
  'nearest-miss': 'discarded',
} as const;

function buildMarks({ report, timeline: { axis, replay, budget }, trouble }: AuditData): Mark[] {
  const mark = (place: Place, kind: Mark['kind'], label: string): Mark[] => {
    const at = locate(axis, place);
    return at === null ? [] : [{ at, kind, label }];
  };
  const ending = replay?.outcome === 'won' ? 'win' : replay?.outcome === 'lost' ? 'loss' : 'note';
  const marks = [
    ...(budget === undefined ? [] : mark({ seconds: budget / 1000 }, 'note', 'The time budget ends')),
    ...report.snapshots.flatMap((each) => mark(each, 'note', `Snapshot of the save (${each.kind})`)),
    ...(report.episode.interruptions ?? []).flatMap((each) => mark(each, 'note', 'Interrupted')),
    ...(replay ? mark({ tick: replay.ticks }, ending, `The replay ends: ${replay.outcome}`) : []),
    ...report.sightings.flatMap((each) => mark(each.frames[0] ?? each, SIGHTING_MARKS[each.kind], sightingLabel(each))),
    ...report.episode.problems.flatMap((each) =>
      mark(each, report.verdict === 'rejected' ? 'trouble' : 'doubt', each.code),
    ),
  ];
  if (trouble !== null && report.firstDivergentTick !== null)
    marks.push({ at: trouble, kind: 'trouble', label: 'First difference' });
  return marks.sort((a, b) => a.at - b.at);
}

/** The entries nearest to a position that fit in so many bytes of a page. */
function nearest<T extends Placed>(
  entries: readonly T[],
  position: number,
  bytes: number,
  pack: (entry: T) => unknown,
): T[] {
  let from = countEarlier(entries, position);
  let to = from;
  for (let left = bytes; ; ) {
    const [before, after] = [entries[from - 1], entries[to]];
    const next = before && (!after || position - before.at < after.at - position) ? before : after;
    left -= next ? Buffer.byteLength(embedJson(pack(next))) + 1 : 0;
    if (!next || left < 0) return entries.slice(from, to);
    if (next === before) from--;
    else to++;
  }
}

function packDigests({ digests }: AuditTimeline, position: number, bytes: number): ViewerData['digests'] {
  if (!digests) return null;
  const count = Math.floor(bytes / DIGITS / 2);
  const length = Math.max(digests.recorded.length, digests.replayed.length);
  const from = Math.max(0, Math.min(length - count, position - (count >> 1)));
  const joined = (all: string[]) =>
    all
      .slice(from, from + count)
      .map((digest) => digest.slice(0, DIGITS).padEnd(DIGITS))
      .join('');
  const replayed = joined(digests.replayed);
  const recorded = digests.recorded === digests.replayed ? replayed : joined(digests.recorded);
  return { kind: digests.kind, from, replayed, ...(recorded !== replayed && { recorded }) };
}

function playedSource({ game, version, seed, limitTicks, ticks }: ReplayRequest): PlayedSource | undefined {
  return seed === null ? undefined : { kind: 'played', game, version, seed, limitTicks, ticks };
}

/**
 * The viewer's data for a page of about `bytes`, with every track that the page cannot draw itself left to a server.
 * `notes` says what did not fit.
 */
export function buildView(data: AuditData, bytes: number): { view: ViewerData; notes: string[] } {
  const { timeline, moment, trouble, review } = data;
  const { axis, inPage, compared } = timeline;
  const notes: string[] = [];
  function fit<T extends Placed>(name: keyof typeof SHARES, all: readonly T[], pack: (entry: T) => unknown): T[] {
    const kept = nearest(all, moment, bytes * SHARES[name], pack);
    const ends: PositionSpan = [kept[0]?.at ?? moment, kept.at(-1)?.at ?? moment];
    const range = ends.map((end) => describePosition(axis, end)).join(' to ');
    if (kept.length < all.length)
      notes.push(`This page has room for ${kept.length} of the ${all.length} ${name}: those from ${range}.`);
    return kept;
  }
  const inputs = fit('inputs', timeline.inputs, ({ at, action }) => [at, action]);
  function fitSpans(spans: PositionSpan[]): PositionSpan[] {
    const entries = spans.map((span) => ({ at: span[0], span }));
    return fit('comparisons', entries, ({ span }) => span).map(({ span }) => span);
  }
  const replies = timeline.decisions.map((each) => ({ ...each, reply: clip(each.reply, LONGEST_REPLY) }));
  const drawn = inPage && inputs.length === timeline.inputs.length ? playedSource(inPage) : undefined;
  const view: ViewerData = {
    axis,
    opensAt: moment,
    trouble,
    tracks: timeline.tracks.map(({ name, lossy }) => ({
      name,
      lossy,
      source: (name === 'replayed' && drawn) || { kind: 'served' },
    })),
    pictures: [],
    whole: null,
    clips: [],
    sightings: data.report.sightings,
    gaps: timeline.gaps ?? [],
    marks: buildMarks(data),
    inputs: inputs.map(({ at, action }) => [at, action]),
    actionNames: timeline.actionNames ?? [],
    decisions: fit('decisions', replies, (each) => each),
    compared: compared ? { same: fitSpans(compared.same), different: fitSpans(compared.different) } : null,
    digests: packDigests(timeline, moment, bytes * SHARES.digests),
    review,
    hints: VIEWER_HINTS,
  };
  return { view, notes };
}
