import type { AuditReport } from '../model/generated/audit.js';
import type { SheetProblem } from '../model/generated/sheet.js';
import { AUDIT_POINTERS } from '../model/hints.js';
import { around, locate } from '../model/position.js';
import { verdictOf, withHintInMessage } from '../model/problems.js';
import type { CheckedEpisode } from '../verify/open-episode.js';
import { type ReviewCall, reviewCommand } from '../web/viewer/review-command.js';
import type { AuditTimeline } from './timeline.js';

export const PRIVATE = 'An audit is private: it shows held-out games. Do not publish it.';

/** How many inputs, and how many decisions, are listed on each side of the moment. */
const INPUTS_AROUND = 8;
const DECISIONS_AROUND = 3;

/** The problems that set the evidence against the replay at a tick. */
const DIVERGENT = ['frame-differs', 'reward-differs', 'outcome-differs', 'video-differs'];

function firstDivergentTick({ episode }: CheckedEpisode, { divergence }: AuditTimeline): number | null {
  const found = episode.problems.flatMap(({ code, tick }) => (DIVERGENT.includes(code) ? (tick ?? []) : []));
  const ticks = divergence ? [divergence.tick, ...found] : found;
  return ticks.length > 0 ? Math.min(...ticks) : null;
}

/** Where the evidence first parts from the replay, or else the earliest place that a problem names. */
export function findTrouble(open: CheckedEpisode, timeline: AuditTimeline): number | null {
  const divergent = firstDivergentTick(open, timeline);
  if (divergent !== null) return Math.min(divergent, timeline.axis.last);
  const { axis, chunkStarts } = timeline;
  const place = ({ file, ...time }: SheetProblem) =>
    locate(axis, time) ?? (file === undefined ? null : locate(axis, { seconds: chunkStarts?.get(file) }));
  const places = open.episode.problems.flatMap((problem) => place(problem) ?? []);
  return places.length > 0 ? Math.min(...places) : null;
}

/** With no trouble, what decided the score: the last result of a recording, or the end of a replay. */
export function decidingPosition({ axis, sightings = [], digests, replay }: AuditTimeline): number {
  const recordedEnd = digests?.recorded.length ? digests.recorded.length - 1 : axis.last;
  if (axis.unit === 'tick') return Math.min(axis.last, recordedEnd, replay?.ticks ?? axis.last);
  const result =
    sightings.findLast(({ rung }) => rung !== null) ??
    sightings.findLast(({ kind }) => kind !== 'nearest-miss') ??
    sightings.at(-1);
  return (result && locate(axis, result.frames[0] ?? result)) ?? 0;
}

export function summarise(
  open: CheckedEpisode,
  timeline: AuditTimeline,
  moment: number,
  review: ReviewCall | null,
  notes: string[],
): AuditReport {
  const { sheet, episode } = open;
  const problems = [...episode.problems, ...sheet.problems];
  const ticked = timeline.axis.unit === 'tick';
  return {
    format: 'tickproof-audit/1',
    private: PRIVATE,
    agent: sheet.agent,
    source: sheet.source,
    pace: sheet.pace,
    rubric: sheet.rubric,
    trust: sheet.trust,
    // No episode of a rejected run stands.
    verdict: verdictOf(sheet.problems) === 'rejected' ? 'rejected' : episode.verdict,
    firstDivergentTick: firstDivergentTick(open, timeline),
    problems,
    episode,
    tick: ticked ? moment : null,
    seconds: ticked ? null : moment / 1000,
    claim: timeline.claim ?? null,
    replay: timeline.replay ?? null,
    divergence: timeline.divergence ?? null,
    inputs: around(timeline.inputs, moment, INPUTS_AROUND, INPUTS_AROUND).map(({ at, action }) =>
      ticked ? { tick: at, action } : { seconds: at / 1000, action },
    ),
    decisions: around(timeline.decisions, moment, DECISIONS_AROUND, DECISIONS_AROUND).map(({ at, ...decision }) => ({
      tick: at,
      ...decision,
    })),
    sightings: timeline.sightings ?? [],
    ladder: timeline.ladder ?? [],
    snapshots: timeline.snapshots ?? [],
    notes,
    review: review && reviewCommand(review),
  };
}

/** The problems of the episode and its run, less any hint that would only send their reader to where they are. */
export function problemsInAudit({ checked }: CheckedEpisode, { problems }: AuditReport): SheetProblem[] {
  const pointers: (string | undefined)[] = Object.values(AUDIT_POINTERS);
  const pointing = checked.findings.problems.filter(({ hint }) => pointers.includes(hint));
  const causes = new Map(pointing.map((problem) => [withHintInMessage(problem).message, problem.message]));
  return problems.map((problem) => ({ ...problem, message: causes.get(problem.message) ?? problem.message }));
}
