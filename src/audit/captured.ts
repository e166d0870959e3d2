import type { LadderFindings } from '../evidence/kind.js';
import { capturedKindOf, showTables } from '../evidence/table.js';
import type { EpisodeContext } from '../formats/format.js';
import { asCaptured } from '../formats/native/captured.js';
import { readLog } from '../formats/native/json-lines.js';
import type { EpisodeRecord } from '../model/generated/episode.js';
import { LIMITS } from '../model/limits.js';
import type { Axis, PlacedInput, Span } from '../model/position.js';
import { isCaptured } from '../model/rubric.js';
import { exactTime } from '../model/wording.js';
import type { OpenEpisode } from '../verify/open-episode.js';
import { milliseconds, recordingSeconds } from '../video/chunks.js';
import { reelOf, startsOf } from './native-files.js';
import { trying } from './notes.js';
import { LONGEST_HOLD, type Recording, timedTrack } from './recorded-track.js';
import type { Timeline } from './timeline.js';

/** The harness's inputs, in milliseconds. Its clock is its own, so times that all lie past `last` count from the first. */
async function readEvents({ files, episode }: EpisodeContext, last: number, notes: string[]): Promise<PlacedInput[]> {
  const file = `${episode.folder}inputs.jsonl`;
  if (!files.sizes.has(file)) return [];
  const inputs: PlacedInput[] = [];
  let faults = 0;
  await trying(notes, 'Not all of its inputs can be shown', () =>
    readLog('inputs.jsonl', files.stream(file), file, {
      entry({ seconds, action }) {
        if (inputs.length === LIMITS.inputs) faults++;
        else
          inputs.push({
            at: milliseconds(seconds),
            action: typeof action === 'string' ? action : JSON.stringify(action),
          });
      },
      fault: () => faults++,
    }),
  );
  if (faults > 0) notes.push(`${faults} of the lines of ${file} cannot be shown.`);
  const first = inputs.sort((a, b) => a.at - b.at)[0]?.at ?? 0;
  if (first <= last) return inputs;
  notes.push(`${file} keeps a clock of its own, so its first input is shown at ${exactTime(0)}.`);
  return inputs.map(({ at, action }) => ({ at: at - first, action }));
}

function gapsIn({ table: { chunks } }: Recording): Span[] {
  return chunks
    .map(
      ({ start }, n): Span => [
        milliseconds(recordingSeconds(chunks.slice(Math.max(0, n - 1), n))),
        milliseconds(start),
      ],
    )
    .filter(([from, to]) => to - from > LONGEST_HOLD);
}

/** Grades the files as they are, for an episode whose checks stopped before its grading. */
async function gradeAnyway(
  open: OpenEpisode,
  known: EpisodeRecord | undefined,
  reel: Recording | null,
  notes: string[],
): Promise<Partial<LadderFindings>> {
  const { files, rules, episode, screenshots } = open.context;
  if (!isCaptured(rules)) return {};
  const kind = capturedKindOf(rules);
  const captured = { ...asCaptured(files, episode, known), video: reel?.table };
  if (!captured[kind.table]) return {};
  const found = await trying(notes, 'Its ladder cannot be shown', () => kind.grade(captured, rules, screenshots));
  if (found) notes.push('Its ladder is read from files that did not pass their checks, so it earns nothing.');
  return found ?? {};
}

/** A game that kept its own time: its recording, what was seen in it, its saves and its inputs. */
export async function capturedTimeline(
  open: OpenEpisode,
  record: EpisodeRecord | undefined,
  notes: string[],
): Promise<Timeline> {
  const reel = await reelOf(open, record, notes);
  const { findings } = open.checked;
  const stoppedEarly = !findings.ladder && !findings.problems.some(({ code }) => code === 'video-blank');
  const graded = stoppedEarly ? await gradeAnyway(open, record, reel, notes) : findings;
  const chunks = reel?.table.chunks ?? [];
  const { snapshots = [] } = showTables(record ?? {});
  const longest = milliseconds(LIMITS.videoSeconds);
  const kept = Math.min(longest, milliseconds(Math.max(recordingSeconds(chunks), snapshots.at(-1)?.seconds ?? 0)));
  // Imported saves have no length, so only a time that no episode reaches shows another clock.
  const inputs = await readEvents(open.context, kept || longest, notes);
  const last = reel ? kept : Math.min(longest, Math.max(kept, (inputs.at(-1)?.at ?? -1) + 1));
  const filmed = chunks.reduce((sum, { seconds }) => sum + seconds, 0);
  const frames = chunks.reduce((sum, chunk) => sum + chunk.frames, 0);
  const axis: Axis = {
    unit: 'millisecond',
    last,
    step: reel ? Math.max(1, (filmed * 1000) / frames) : 1000,
    perSecond: 1000,
  };
  const { rules } = open.context;
  const budget = isCaptured(rules) ? milliseconds(rules.budgetSeconds) : kept;
  if (budget < kept) notes.push(`The time budget ends at ${exactTime(budget)}, and nothing after it counts.`);
  const withoutTables = isCaptured(rules) && !record && capturedKindOf(rules).withoutTables;
  if (withoutTables) notes.push(withoutTables);
  return {
    axis,
    ...(budget < kept && { budget }),
    starts: startsOf(open.context.episode.folder, record, axis),
    tracks: reel ? [timedTrack(reel)] : [],
    inputs,
    decisions: [],
    ladder: open.episode.ladder ?? graded.ladder,
    sightings: graded.sightings,
    snapshots,
    gaps: reel ? gapsIn(reel) : [],
  };
}
