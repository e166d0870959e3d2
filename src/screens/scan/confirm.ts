import type { Frame } from '../../model/engine.js';
import { overlap, place, type Region } from '../../model/region.js';
import { bestMatch, CANDIDATE, SURE } from '../find/match.js';
import { judgeHeader } from '../read/header.js';
import { awaitsLine, commonReading, followedBy, type LineReading, markCounting, readLines } from '../read/lines.js';
import type { Judgement, ReadingContext } from '../read/reader.js';
import type { ConfirmingFrame } from '../results.js';
import type { Clip } from './clip.js';
import type { Footage } from './footage.js';
import { type Candidate, follow, type LocatedFrame, locate, placeOfLines, whyMisplaced } from './locate.js';

/** What confirming a screen needs. */
export interface Confirming extends ReadingContext {
  footage: Footage;
  /** Whether a frame stands for as long as it is shown. In a live capture, one that stays means that others were lost. */
  holdsFrames: boolean;
}

/** What the clip around a sample says about one screen. */
export interface Confirmation extends Pick<Judgement, 'confirmedBy' | 'isAltered'> {
  /** All but `agrees` are explained in `CAUSES`. */
  verdict: Judgement['verdict'] | 'flash' | 'unsteady' | 'held' | 'cut-off' | 'crowded' | 'elsewhere';
  /** When the screen appeared, to a tenth of a second. */
  appearedMs: number;
  /** Until when the clip shows it. */
  untilMs: number;
  /** Whether its header read as one of the rubric's, in the first frame that was read. */
  isHeaderListed: boolean;
  frames: ConfirmingFrame[];
  /** What each of the screen's lines says, where the verdict is `agrees`, and what they say in each frame. */
  lines: LineReading[];
  linesByFrame: LineReading[][];
  /** Absent for a flash, of which nothing is read. */
  thumbnail?: Frame;
}

export type ClipFrame = LocatedFrame & { timeMs: number };

export const FRAMES_NEEDED = 3;
/** Half a second on screen has at least this many tenths, even when rounded down to whole frames. */
const TENTHS_NEEDED = 4;
/** A frame whose likeness is this far from the sample's is some other picture, or part of a fade. */
const LIKENESS_STEP = 0.2;
/** With this much of a header in view, it is no chance likeness even where the cover hides its surroundings. */
const MOST_IN_VIEW = 0.7;

/** `clip` holds the regions that the candidates need. */
export async function confirmCandidates(
  context: Confirming,
  clip: Clip,
  candidates: Candidate[],
): Promise<Confirmation[]> {
  const confirmations: Confirmation[] = [];
  for (const candidate of candidates) confirmations.push(await confirmScreen(context, clip, candidate));

  // The words of a loss may be anywhere on a winning screen, as in "Failed: 0". They count only in the loss's place.
  const wins = candidates.filter(({ screen }, n) => screen.result === 'win' && confirmations[n]?.verdict === 'agrees');
  const isStray = ({ screen, placement, moved }: Candidate) =>
    screen.result === 'loss' &&
    moved &&
    wins.some((win) => overlap(place(screen.region, placement), place(screen.region, win.placement)) < 0.5);
  return confirmations.map((each, n) => (isStray(candidates[n] as Candidate) ? { ...each, verdict: 'differs' } : each));
}

/** A screen is confirmed if it stayed for half a second, and its header agrees in three frames in a row. */
async function confirmScreen(context: Confirming, clip: Clip, candidate: Candidate): Promise<Confirmation> {
  const { screen } = candidate;
  const { all, run } = matchFrames(clip, candidate);
  const appearedMs = run[0]?.timeMs ?? clip.sampleMs;
  const lastMs = run.at(-1)?.timeMs ?? clip.sampleMs;
  const nextMs = [...clip.frames.keys()].find((ms) => ms > lastMs);
  const when = { appearedMs, untilMs: (context.holdsFrames && nextMs) || lastMs };
  const read = async (frames: ClipFrame[]) => ({ ...when, ...(await readFrames(context, candidate, frames)) });

  if (!lasts(clip, run) && !run.some(({ timeMs }) => timeMs === clip.finalMs)) {
    // A header that blinks, or has fireworks behind it, would be a flash in every clip however long it stayed.
    const alike = all.filter((frame): frame is ClipFrame => frame !== undefined && frame.likeness >= CANDIDATE);
    const best = screen.result === 'win' && lasts(clip, alike) ? await read([bestMatch(alike)]) : undefined;
    if (best?.verdict === 'agrees') return { ...best, verdict: 'unsteady' };
    return { verdict: 'flash', ...when, isHeaderListed: false, frames: [], lines: [], linesByFrame: [] };
  }

  const [earliest = run, ...later] = clearestTriples(run);
  const first = await read(earliest);
  if (run.length < FRAMES_NEEDED && first.verdict !== 'differs') {
    if (!lasts(clip, run)) return { ...first, verdict: 'cut-off' };
    return context.holdsFrames ? first : { ...first, verdict: 'held' };
  }
  const latest = later.at(-1);
  // A number may be counting up, so its latest value is the one that is wanted.
  const isCounting = screen.lines.some(({ target }) => target.number);
  if (!latest || first.verdict !== 'agrees' || !(isCounting || awaitsLine(first.lines))) return first;
  const second = await read(latest);
  const wasBare = first.lines.every(({ raw }) => raw === '');
  if (second.verdict === 'agrees' && (wasBare || !awaitsLine(second.lines))) {
    // A count may go in steps, each of which outlasts three frames.
    const hasMoved = ({ text }: LineReading, n: number) => {
      const before = first.lines[n] as LineReading;
      return before.mayHaveChanged || (before.text ?? text) !== text;
    };
    return { ...second, lines: markCounting(screen, second.lines, hasMoved) };
  }
  return { ...first, lines: first.lines.map((line, n) => followedBy(line, second.lines[n])) };
}

/** Whether these frames are on screen for half a second. */
export function lasts({ tenthsMs }: Clip, frames: ClipFrame[]): boolean {
  return tenthsMs.filter((ms) => frames.some(({ timeMs }) => timeMs === ms)).length >= TENTHS_NEEDED;
}

export async function readFrames(
  context: ReadingContext,
  candidate: Candidate,
  frames: ClipFrame[],
): Promise<Omit<Confirmation, 'appearedMs' | 'untilMs'>> {
  const { screen } = candidate;
  const { readings, loss, shareInView, ...judgement } = await judgeHeader(context, screen, frames);
  const [first] = frames;
  const misplaced = first && judgement.verdict !== 'differs' ? whyMisplaced(candidate, first) : undefined;
  // A header that is neither confirmed nor in its own surroundings is a chance likeness.
  const isFaint = judgement.verdict === 'likely' && (first?.likeness ?? 0) < SURE;
  // What covers a header explains why it is faint, and the writing beside it.
  const isWeak = shareInView === undefined ? isFaint : misplaced === 'elsewhere' && shareInView < MOST_IN_VIEW;
  const isChance = screen.result === 'loss' || isWeak;
  const verdict = misplaced && isChance ? 'differs' : (misplaced ?? judgement.verdict);

  const linesByFrame: LineReading[][] = [];
  const confirming: ConfirmingFrame[] = [];
  for (const [n, each] of frames.entries()) {
    const inFrame = (region: Region, placement: Region) => place(place(region, placement), each.window);
    const placement = placeOfLines(candidate, each);
    const lines = verdict === 'agrees' ? await readLines(context, screen, each.frame, placement) : [];
    linesByFrame.push(lines);
    confirming.push({
      seconds: each.timeMs / 1000,
      likeness: each.likeness,
      regions: [
        { region: inFrame(screen.region, each.placement), reading: readings[n]?.raw ?? null },
        ...lines.map(({ region, raw }) => ({ region: inFrame(region as Region, placement), reading: raw })),
        ...(loss && n === 0
          ? [{ region: inFrame(loss.screen.region, each.placement), reading: loss.reading.raw, loss: loss.screen.name }]
          : []),
      ],
    });
  }
  const lines = (linesByFrame[0] ?? []).map(({ region }, n) => {
    return { ...commonReading(linesByFrame.flatMap((inFrame) => inFrame[n] ?? [])), region };
  });
  const isHeaderListed = readings[0]?.kind === 'listed';
  return {
    ...judgement,
    verdict,
    isHeaderListed,
    frames: confirming,
    lines,
    linesByFrame,
    thumbnail: first?.thumbnail,
  };
}

/** The header in every frame of a clip, and the unbroken run of those that look like the screen, around the sample. */
export function matchFrames({ frames, sampleMs }: Clip, candidate: Candidate) {
  const sampled = frames.get(sampleMs);
  const located = sampled && locate(candidate, sampled);
  const all = [...frames].map(([timeMs, decoded]): ClipFrame | undefined => {
    if (!decoded || !located) return undefined;
    return { timeMs, ...(timeMs === sampleMs ? located : follow(candidate.screen, located, decoded)) };
  });
  return { all, run: runAround(all, [...frames.keys()].indexOf(sampleMs)) };
}

function runAround(all: (ClipFrame | undefined)[], middle: number): ClipFrame[] {
  const likenessOf = (n: number) => all[n]?.likeness ?? 0;
  // A sample is shrunk in another way, so a candidate there may fall just short here.
  const breaks = (n: number) =>
    likenessOf(n) < CANDIDATE - 0.1 || Math.abs(likenessOf(n) - likenessOf(middle)) > LIKENESS_STEP;
  if (breaks(middle)) return [];
  let first = middle;
  let last = middle;
  while (!breaks(first - 1)) first--;
  while (!breaks(last + 1)) last++;
  return all.slice(first, last + 1).flatMap((frame) => frame ?? []);
}

/** The sets of three frames in a row that are most like the screen, in order of time. */
function clearestTriples(run: ClipFrame[]): ClipFrame[][] {
  const triples = run.slice(FRAMES_NEEDED - 1).map((_, n) => run.slice(n, n + FRAMES_NEEDED));
  const worst = (triple: ClipFrame[]) => Math.min(...triple.map(({ likeness }) => likeness));
  const best = Math.max(...triples.map(worst));
  return triples.filter((triple) => worst(triple) >= best - 0.01);
}
