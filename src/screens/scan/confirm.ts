import type { Frame } from '../../model/engine.js';
import { place, type Region, relativeTo } from '../../model/region.js';
import type { PathCache } from '../../video/path-cache.js';
import type { Stretch } from '../../video/sampling.js';
import { bestMatch, CANDIDATE, matchAt } from '../find/match.js';
import type { KnownScreen } from '../known.js';
import type { Judgement, MatchedFrame, ReadingContext } from '../read/reader.js';
import { readerOf } from '../read/table.js';
import { isLegible, type Reading } from '../read/votes.js';
import type { ConfirmingFrame, ScanResult } from '../results.js';
import { type Clip, decodeClip } from './clip.js';

export interface Candidate {
  screen: KnownScreen;
  placement: Region;
}

/** What the clip around a sample says about one screen. */
export interface Confirmation {
  /** All but `agrees` are explained in `CAUSES`. */
  verdict: Judgement['verdict'] | 'flash' | 'unsteady' | 'held' | 'cut-off';
  /** When the screen appeared, to a tenth of a second. */
  appearedMs: number;
  /** Whether its header read as one of the rubric's, in the first frame that was read. */
  isHeaderListed: boolean;
  frames: ConfirmingFrame[];
  /** What each of the screen's lines says, where the verdict is `agrees`. */
  lines: ScanResult['lines'];
  /** Absent for a flash, of which nothing is read. */
  thumbnail?: Frame;
}

type ClipFrame = MatchedFrame & { timeMs: number; thumbnail: Frame };

const FRAMES_NEEDED = 3;
/** Half a second on screen has at least this many tenths, even when rounded down to whole frames. */
const TENTHS_NEEDED = 4;
/** A frame whose likeness is this far from the sample's is some other picture, or part of a fade. */
const LIKENESS_STEP = 0.2;

export async function confirmCandidates(
  paths: PathCache,
  context: ReadingContext,
  stretch: Stretch,
  sampleMs: number,
  candidates: Candidate[],
): Promise<Confirmation[]> {
  // Every screen's header is kept, since a win is checked for a loss beside it.
  const regions = candidates.flatMap(({ screen, placement }) =>
    [...context.screens, ...screen.lines].map(({ region }) => place(region, placement)),
  );
  const clip = await decodeClip(paths, stretch, sampleMs, regions);
  const confirmations = [];
  for (const candidate of candidates) confirmations.push(await confirmScreen(context, clip, candidate));
  return confirmations;
}

/** A screen is confirmed if it stayed for half a second, and its header agrees in three frames in a row. */
async function confirmScreen(context: ReadingContext, clip: Clip, candidate: Candidate): Promise<Confirmation> {
  const { screen, placement } = candidate;
  const all = await matchFrames(clip, screen, relativeTo(placement, clip.window));
  const run = runAround(all, [...clip.frames.keys()].indexOf(clip.sampleMs));
  const appearedMs = run[0]?.timeMs ?? clip.sampleMs;
  const lasts = (frames: ClipFrame[]) =>
    clip.tenthsMs.filter((ms) => frames.some(({ timeMs }) => timeMs === ms)).length >= TENTHS_NEEDED;
  const read = async (frames: ClipFrame[]) => ({
    appearedMs,
    ...(await readFrames(context, candidate, frames)),
  });

  if (!lasts(run) && !run.some(({ timeMs }) => timeMs === clip.finalMs)) {
    // A header that blinks, or has fireworks behind it, would be a flash in every clip however long it stayed.
    const alike = all.filter((frame): frame is ClipFrame => frame !== undefined && frame.likeness >= CANDIDATE);
    const best = screen.result === 'win' && lasts(alike) ? await read([bestMatch(alike)]) : undefined;
    if (best?.verdict === 'agrees') return { ...best, verdict: 'unsteady' };
    return { verdict: 'flash', appearedMs, isHeaderListed: false, frames: [], lines: [] };
  }

  const [earliest = run, ...later] = clearestTriples(run);
  const first = await read(earliest);
  if (run.length < FRAMES_NEEDED && first.verdict !== 'differs') {
    return { ...first, verdict: lasts(run) ? 'held' : 'cut-off' };
  }
  const latest = later.at(-1);
  if (!latest || !awaitsLine(first.lines)) return first;
  const second = await read(latest);
  const wasBare = first.lines.every(({ raw }) => raw === '');
  return second.verdict === 'agrees' && (wasBare || !awaitsLine(second.lines)) ? second : first;
}

/** Whether none of a screen's lines is legible yet. One may be written after its header, or be covered at first. */
export function awaitsLine(lines: readonly Reading[]): boolean {
  return lines.length > 0 && !lines.some(isLegible);
}

async function readFrames(context: ReadingContext, { screen, placement }: Candidate, frames: ClipFrame[]) {
  const { verdict, readings } = await readerOf(screen.header).judge(context, screen, frames);
  const regions = [{ region: screen.region, readings }];
  const lines: Confirmation['lines'] = [];
  for (const { region, target } of verdict === 'agrees' && frames.length === FRAMES_NEEDED ? screen.lines : []) {
    const reader = readerOf(target);
    const readings: Reading[] = [];
    for (const each of frames) readings.push(await reader.readLine(context, each.frame, place(region, each.placement)));
    regions.push({ region, readings });
    lines.push({ region, ...reader.combine(readings) });
  }
  return {
    verdict,
    isHeaderListed: readings[0]?.kind === 'listed',
    frames: frames.map(({ timeMs, likeness }, n) => ({
      seconds: timeMs / 1000,
      likeness,
      regions: regions.map((each) => ({
        region: place(each.region, placement),
        reading: each.readings[n]?.raw ?? null,
      })),
    })),
    lines,
    thumbnail: frames[0]?.thumbnail,
  };
}

function matchFrames({ frames }: Clip, screen: KnownScreen, placement: Region): Promise<(ClipFrame | undefined)[]> {
  return Promise.all(
    [...frames].map(async ([timeMs, decoded]) => {
      if (!decoded) return undefined;
      const { part: frame, thumbnail } = decoded;
      return { timeMs, frame, thumbnail, ...(await matchAt(frame, screen, placement)) };
    }),
  );
}

/** The unbroken run of frames, with the middle one in it, that look like the screen. */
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
