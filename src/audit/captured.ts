import type { LadderFindings } from '../evidence/kind.js';
import { capturedKindOf, showTables } from '../evidence/table.js';
import type { ReadableRecording, SalvagedCapture } from '../formats/playback.js';
import { paidUnder } from '../grade/reviews.js';
import { LIMITS } from '../model/limits.js';
import type { Notes } from '../model/notes.js';
import type { Axis, PositionSpan } from '../model/position.js';
import { isCaptured } from '../model/rubric.js';
import { exactTime } from '../model/wording.js';
import type { CheckedEpisode } from '../verify/open-episode.js';
import { milliseconds, recordingSeconds } from '../video/chunks.js';
import { LONGEST_HOLD, timedTrack } from './recorded-track.js';
import type { AuditTimeline } from './timeline.js';

function gapsIn({ table: { chunks } }: ReadableRecording): PositionSpan[] {
  const endBefore = (n: number) => recordingSeconds(chunks.slice(Math.max(0, n - 1), n));
  return chunks
    .map(({ start }, n): PositionSpan => [milliseconds(endBefore(n)), milliseconds(start)])
    .filter(([from, to]) => to - from > LONGEST_HOLD);
}

/** Grades the files as they are, for an episode whose checks stopped before its grading. */
async function gradeAnyway(
  open: CheckedEpisode,
  { episode }: SalvagedCapture,
  recording: ReadableRecording | undefined,
  notes: Notes,
): Promise<Partial<LadderFindings>> {
  const { rules, screenshots } = open.context;
  if (!isCaptured(rules)) return {};
  const kind = capturedKindOf(rules);
  const captured = { ...episode, video: recording?.table };
  if (!captured[kind.table]) return {};
  const found = await notes.attempt('Its ladder cannot be shown', () => kind.grade(captured, rules, screenshots));
  if (found) notes.add('Its ladder is read from files that did not pass their checks, so it earns nothing.');
  return found ?? {};
}

/** A game that kept its own time: its recording, what was seen in it, its saves and its inputs. */
export async function capturedTimeline(
  open: CheckedEpisode,
  capture: SalvagedCapture,
  recording: ReadableRecording | undefined,
  notes: Notes,
): Promise<AuditTimeline> {
  const { findings } = open.checked;
  const stoppedEarly = !findings.ladder && !findings.problems.some(({ code }) => code === 'video-blank');
  const graded = stoppedEarly ? await gradeAnyway(open, capture, recording, notes) : findings;
  const chunks = recording?.table.chunks ?? [];
  const { snapshots = [] } = showTables(capture.episode);
  const longest = milliseconds(LIMITS.videoSeconds);
  const kept = Math.min(longest, milliseconds(Math.max(recordingSeconds(chunks), snapshots.at(-1)?.seconds ?? 0)));
  // Imported saves have no length, so only a time that no episode reaches shows another clock.
  const inputs = await capture.readInputs(kept || longest);
  const last = recording ? kept : Math.min(longest, Math.max(kept, (inputs.at(-1)?.at ?? -1) + 1));
  const recordedSeconds = chunks.reduce((sum, { seconds }) => sum + seconds, 0);
  const frames = chunks.reduce((sum, chunk) => sum + chunk.frames, 0);
  const axis: Axis = {
    unit: 'millisecond',
    last,
    step: recording ? Math.max(1, (recordedSeconds * 1000) / frames) : 1000,
    perSecond: 1000,
  };
  const { rules } = open.context;
  const budget = isCaptured(rules) ? milliseconds(rules.budgetSeconds) : kept;
  if (budget < kept) notes.add(`The time budget ends at ${exactTime(budget)}, and nothing after it counts.`);
  const withoutTables = isCaptured(rules) && !capture.hasTables && capturedKindOf(rules).withoutTables;
  if (withoutTables) notes.add(withoutTables);
  return {
    axis,
    ...(budget < kept && { budget }),
    tracks: recording ? [timedTrack(recording)] : [],
    inputs,
    decisions: [],
    ladder: open.episode.ladder ?? graded.ladder,
    sightings: graded.sightings && paidUnder(open.episode.ladder ?? [], graded.sightings),
    snapshots,
    gaps: recording ? gapsIn(recording) : [],
  };
}
