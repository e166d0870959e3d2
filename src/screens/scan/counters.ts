// A counter stays on screen through the play, so it is followed apart from the result screens. Its lines are read in
// each sample in which they have changed, and a value that meets a rung is then confirmed as a win is.
import type { Frame } from '../../model/engine.js';
import { enclose, isSameSize, place, type Region } from '../../model/region.js';
import { crop, encodeJpeg } from '../../system/image.js';
import type { Stretch } from '../../video/sampling.js';
import { CANDIDATE, type Match } from '../find/match.js';
import type { KnownScreen, VideoRung } from '../known.js';
import { testLines } from '../ladder.js';
import { judgeHeader } from '../read/header.js';
import { awaitsLine, type LineReading, readLines } from '../read/lines.js';
import { isSameBetween } from '../read/number.js';
import type { Cause, Finding } from '../results.js';
import type { ClipReader } from './clip.js';
import { type ClipFrame, type Confirming, FRAMES_NEEDED, lasts, matchFrames, readFrames } from './confirm.js';
import { type Candidate, locate, placeOfLines, regionsNeeded, whyMisplaced } from './locate.js';

/** A rung of a counter that has not been met. */
interface Goal {
  rung: VideoRung;
  /** The last legible lines, which did not meet it. */
  before?: LineReading[];
  /** The first sample since then that may have met it, and how many have. */
  unclear?: { seen: Seen; samples: number; cause: Cause };
  /** Whether it was met as the recording began or went on. It then counts only after it has been seen unmet. */
  wasMetAtStart?: boolean;
  hasDoubt?: boolean;
}

type Sighted = Candidate & { timeMs: number };
type Seen = Sighted & { frame: ClipFrame; lines: LineReading[] };

export interface Counter {
  screen: KnownScreen;
  goals: Goal[];
  /** The samples that show it and have not been read. */
  waiting: Sighted[];
  /** The last that was read, and how its label and its lines looked. `lines` is absent if that was not the counter. */
  last?: { look: Frame; lines?: LineReading[] };
}

export interface Counting extends Confirming {
  stretch: Stretch;
  clipAt: ClipReader;
  findings: Set<Finding>;
}

/** Samples are decoded this many at a time, which bounds memory. */
const BATCH = 24;
/** A counter that cannot be read in one sample was changing or fading. In this many, it may have hidden something. */
const UNCLEAR_SAMPLES = 2;
const VISIBLE_LEVELS = 40;

export function openCounter(screen: KnownScreen, ladder: readonly VideoRung[]): Counter {
  return { screen, goals: ladder.filter((rung) => rung.screen === screen.name).map((rung) => ({ rung })), waiting: [] };
}

export async function countSample(counting: Counting, counter: Counter, timeMs: number, match: Match, usual: Region[]) {
  if (counter.goals.length === 0 || match.likeness < CANDIDATE) return;
  counter.waiting.push({ ...match, screen: counter.screen, usual, timeMs });
  if (counter.waiting.length >= BATCH) await readWaiting(counting, counter);
}

export async function endCounting(counting: Counting, counter: Counter): Promise<void> {
  await readWaiting(counting, counter);
  for (const goal of counter.goals) await endUnclear(counting, goal, undefined);
}

async function readWaiting(counting: Counting, counter: Counter): Promise<void> {
  const waiting = counter.waiting.splice(0);
  if (waiting.length === 0) return;
  const regions = waiting.flatMap((each) => regionsNeeded(counting, each));
  const frames = await counting.footage.frames(
    waiting.map(({ timeMs }) => timeMs),
    regions,
  );
  for (const sighted of waiting) {
    const decoded = frames.get(sighted.timeMs);
    if (!decoded || counter.goals.length === 0) continue;
    const frame = { ...locate(sighted, decoded), timeMs: sighted.timeMs };
    const lines = await readIfChanged(counting, counter, sighted, frame);
    if (!lines) continue;
    const left: Goal[] = [];
    for (const goal of counter.goals)
      if (!(await advance(counting, goal, { ...sighted, frame, lines }))) left.push(goal);
    counter.goals = left;
  }
}

async function readIfChanged(counting: Counting, counter: Counter, sighted: Sighted, frame: ClipFrame) {
  const { screen, last } = counter;
  const placement = placeOfLines(sighted, frame);
  const regions = [
    place(screen.region, frame.placement),
    ...screen.lines.map(({ region }) => place(region, placement)),
  ];
  const look = crop(frame.frame, enclose(regions));
  if (last && looksTheSame(look, last.look)) return last.lines;
  const { verdict } = await judgeHeader(counting, screen, [frame]);
  const read = verdict === 'differs' ? undefined : await readLines(counting, screen, frame.frame, placement);
  // A label out of its surroundings, with no value beside it, is only the same word in a menu.
  const lines = read && awaitsLine(read) && whyMisplaced(sighted, frame) ? undefined : read;
  counter.last = { look, lines };
  return lines;
}

function looksTheSame(a: Frame, b: Frame): boolean {
  if (!isSameSize(a, b)) return false;
  return a.rgb.every((level, n) => Math.abs(level - (b.rgb[n] as number)) < VISIBLE_LEVELS);
}

/** Says whether the rung is now met. */
async function advance(counting: Counting, goal: Goal, seen: Seen): Promise<boolean> {
  const status = testLines(seen.lines, goal.rung);
  if (status === 'unmet') {
    await endUnclear(counting, goal, seen.lines);
    goal.before = seen.lines;
    goal.wasMetAtStart = false;
    return false;
  }
  if (goal.wasMetAtStart) return false;
  if (status === 'met' && seen.timeMs === counting.stretch.startMs) {
    goal.wasMetAtStart = true;
    await addDoubt(counting, goal, seen, 'already-up');
    return false;
  }
  goal.unclear ??= { seen, samples: 0, cause: 'illegible' };
  goal.unclear.samples++;
  if (status === 'unclear') return false;
  if (await confirmValue(counting, goal.rung, seen)) return true;
  goal.unclear = { seen, samples: UNCLEAR_SAMPLES, cause: 'unconfirmed-value' };
  return false;
}

/** The rung must be met in three frames in a row, though the number need not be the same in them. */
async function confirmValue(counting: Counting, rung: VideoRung, seen: Seen): Promise<boolean> {
  const clip = await counting.clipAt(seen.timeMs, regionsNeeded(counting, seen));
  const { run } = matchFrames(clip, seen);
  const middle = run.findIndex(({ timeMs }) => timeMs === seen.timeMs);
  const triples = [middle, middle - 2].map((from) => run.slice(Math.max(0, from), from + FRAMES_NEEDED));
  for (const frames of triples) {
    if (frames.length < FRAMES_NEEDED && !(counting.holdsFrames && lasts(clip, frames))) continue;
    const {
      verdict,
      confirmedBy,
      linesByFrame,
      thumbnail,
      frames: confirming,
    } = await readFrames(counting, seen, frames);
    const [lines] = linesByFrame;
    if (verdict !== 'agrees' || !lines || !thumbnail || linesByFrame.some((each) => testLines(each, rung) !== 'met'))
      continue;
    const { timeMs } = frames[0] as ClipFrame;
    const sighting = {
      seconds: timeMs / 1000,
      screen: seen.screen.name,
      frames: confirming,
      thumbnail: await encodeJpeg(thumbnail),
    };
    counting.findings.add({ ...sighting, result: 'progress', moment: timeMs, rung: rung.name, lines, confirmedBy });
    return true;
  }
  return false;
}

/** `after` is the first legible reading after samples that were not. */
async function endUnclear(counting: Counting, goal: Goal, after: LineReading[] | undefined): Promise<void> {
  const { unclear, before, rung } = goal;
  goal.unclear = undefined;
  if (!unclear || unclear.samples < UNCLEAR_SAMPLES) return;
  if (unclear.cause === 'illegible' && before && after && roseShortOf(rung, before, after)) return;
  await addDoubt(counting, goal, unclear.seen, unclear.cause);
}

/** Whether a number that did not meet the rung stayed or rose by the next reading, past no value that meets it. */
function roseShortOf({ reads }: VideoRung, before: LineReading[], after: LineReading[]): boolean {
  if (!reads?.number) return false;
  const numberOf = (lines: LineReading[]) =>
    Number(lines.find(({ region }) => `${region}` === `${reads.region}`)?.text);
  const [from, to] = [numberOf(before), numberOf(after)];
  return from <= to && isSameBetween(from, to, reads);
}

async function addDoubt(
  { findings }: Counting,
  goal: Goal,
  { screen, frame, lines }: Seen,
  cause: Cause,
): Promise<void> {
  if (goal.hasDoubt) return;
  goal.hasDoubt = true;
  const seconds = frame.timeMs / 1000;
  const inFrame = (region: readonly number[]) => place(place(region as Region, frame.placement), frame.window);
  const regions = [
    { region: inFrame(screen.region), reading: null },
    ...lines.map(({ region, raw }) => ({ region: inFrame(region), reading: raw })),
  ];
  const frames = [{ seconds, likeness: frame.likeness, regions }];
  const thumbnail = await encodeJpeg(frame.thumbnail);
  findings.add({ seconds, screen: screen.name, rung: goal.rung.name, cause, doubt: true, frames, thumbnail });
}
