import type { Checking } from '../formats/checker.js';
import { readLog } from '../formats/native/json-lines.js';
import type { Input } from '../model/engine.js';
import type { Findings } from '../model/findings.js';
import type { AuditSnapshot } from '../model/generated/audit.js';
import type { EpisodeRecord, Snapshot } from '../model/generated/episode.js';
import { LIMITS } from '../model/limits.js';
import { exactTime } from '../model/wording.js';
import { noFindings } from '../verify/job.js';
import type { OpenEpisode } from '../verify/open-episode.js';
import { milliseconds, movieSeconds } from '../video/chunks.js';
import type { Footage } from './footage.js';
import type { Axis, Span } from './moment.js';
import { reelOf, startsOf } from './native-files.js';
import { trying } from './notes.js';
import { LONGEST_HOLD, type Reel, timedTrack } from './recording.js';

/** The harness's inputs, in milliseconds. Its clock is its own, so times that all lie past `last` count from the first. */
async function readEvents({ files, episode }: Checking, last: number, notes: string[]): Promise<Input[]> {
  const file = `${episode.folder}inputs.jsonl`;
  if (!files.sizes.has(file)) return [];
  const inputs: Input[] = [];
  let faults = 0;
  await trying(notes, 'Not all of its inputs can be shown', () =>
    readLog('inputs.jsonl', files.stream(file), file, {
      entry({ seconds, action }) {
        if (inputs.length === LIMITS.inputs) faults++;
        else
          inputs.push({
            tick: milliseconds(seconds),
            action: typeof action === 'string' ? action : JSON.stringify(action),
          });
      },
      fault: () => faults++,
    }),
  );
  if (faults > 0) notes.push(`${faults} of the lines of ${file} cannot be shown.`);
  const first = inputs.sort((a, b) => a.tick - b.tick)[0]?.tick ?? 0;
  if (first <= last) return inputs;
  notes.push(`${file} keeps a clock of its own, so its first input is shown at ${exactTime(0)}.`);
  return inputs.map(({ tick, action }) => ({ tick: tick - first, action }));
}

function describeSnapshots(snapshots: readonly Snapshot[]): AuditSnapshot[] {
  return snapshots.map(({ kind, seconds, files }, n) => {
    const before = snapshots[n - 1]?.files ?? {};
    const changed = Object.keys({ ...before, ...files }).filter((path) => before[path] !== files[path]);
    return { kind, seconds, changed: changed.sort() };
  });
}

function gapsIn({ table: { chunks } }: Reel): Span[] {
  return chunks
    .map(({ start }, n): Span => [milliseconds(movieSeconds(chunks.slice(Math.max(0, n - 1), n))), milliseconds(start)])
    .filter(([from, to]) => to - from > LONGEST_HOLD);
}

/** Grades the files as they are, for an episode whose checks stopped before its grading. */
async function gradeAnyway(
  open: OpenEpisode,
  known: EpisodeRecord | undefined,
  reel: Reel | null,
  notes: string[],
): Promise<Findings> {
  const { rules, episode } = open.checking;
  const findings = noFindings();
  const record: EpisodeRecord = known ?? {
    format: 'tickproof-episode/1',
    run: '',
    game: episode.game,
    seed: episode.seed,
    origin: 'live',
    ended: { how: 'finished' },
    wallSeconds: null,
    interruptions: [],
    attempts: [],
  };
  const checking = { ...open.checking, findings, record: { ...record, video: reel?.table }, timeouts: undefined };
  await trying(notes, 'Its ladder cannot be shown', async () => {
    if (rules?.evidence === 'video' && reel)
      await (await import('../evidence/screens/grade.js')).gradeVideo(checking, rules);
    if (rules?.evidence === 'saves' && record.saves)
      await (await import('../evidence/saves/grade.js')).gradeSaves(checking, rules);
  });
  if (findings.ladder) notes.push('Its ladder is read from files that did not pass their checks, so it earns nothing.');
  return findings;
}

/** A game that kept its own time: its recording, what was seen in it, its saves and its inputs. */
export async function capturedFootage(
  open: OpenEpisode,
  record: EpisodeRecord | undefined,
  notes: string[],
): Promise<Footage> {
  const reel = await reelOf(open, record, notes);
  const { findings } = open.checked;
  const stoppedEarly = !findings.ladder && !findings.problems.some(({ code }) => code === 'video-blank');
  const graded = stoppedEarly ? await gradeAnyway(open, record, reel, notes) : findings;
  const chunks = reel?.table.chunks ?? [];
  const snapshots = describeSnapshots(record?.saves?.snapshots ?? []);
  const longest = milliseconds(LIMITS.videoSeconds);
  const kept = Math.min(longest, milliseconds(Math.max(movieSeconds(chunks), snapshots.at(-1)?.seconds ?? 0)));
  // Imported saves have no length, so only a time that no episode reaches shows another clock.
  const inputs = await readEvents(open.checking, kept || longest, notes);
  const last = reel ? kept : Math.min(longest, Math.max(kept, (inputs.at(-1)?.tick ?? -1) + 1));
  const filmed = chunks.reduce((sum, { seconds }) => sum + seconds, 0);
  const frames = chunks.reduce((sum, chunk) => sum + chunk.frames, 0);
  const axis: Axis = {
    unit: 'millisecond',
    last,
    step: reel ? Math.max(1, (filmed * 1000) / frames) : 1000,
    perSecond: 1000,
  };
  const { rules } = open.checking;
  const budget = rules && rules.evidence !== 'replay' ? milliseconds(rules.budgetSeconds) : kept;
  if (budget < kept) notes.push(`The time budget ends at ${exactTime(budget)}, and nothing after it counts.`);
  if (rules?.evidence === 'saves' && !record) notes.push('Its saves cannot be shown until episode.json lists them.');
  return {
    axis,
    ...(budget < kept && { budget }),
    starts: startsOf(open.checking.episode.folder, record, axis),
    tracks: reel ? [timedTrack(reel)] : [],
    inputs,
    decisions: [],
    ladder: open.episode.ladder ?? graded.ladder,
    sightings: graded.sightings,
    snapshots,
    gaps: reel ? gapsIn(reel) : [],
  };
}
