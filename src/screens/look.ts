import type { Frame } from '../model/engine.js';
import type { Region } from '../model/region.js';
import type { PathCache } from '../video/path-cache.js';
import { commonReading, type Judgement, judge, readLine, type Shown } from './judge.js';
import type { Reader } from './ocr.js';
import type { Reading } from './reading.js';
import { bestOf, CANDIDATE, type KnownScreen, type KnownScreens, matchIn, place } from './screens.js';
import { inWindow, type Surroundings } from './surroundings.js';

/** A source frame that confirms a result. Regions are fractions of this frame. */
export interface ConfirmingFrame {
  seconds: number;
  likeness: number;
  /** The header first, then each line that a rung reads. A loss is read in one frame, and null in the others. */
  regions: { region: Region; reading: string | null }[];
}

/** What the frames around a sample, fully decoded, say about one screen. */
export interface Look {
  /**
   * `flash` was gone too soon, `unsteady` was up long enough but not at a stretch, `held` stayed long enough but in
   * fewer than three frames, and `cut-off` had fewer than three when the recording or the budget ended.
   */
  verdict: Judgement['verdict'] | 'flash' | 'unsteady' | 'held' | 'cut-off';
  /** When it appeared, to a tenth of a second. */
  time: number;
  /** Whether its header was read in any frame. */
  read: boolean;
  frames: ConfirmingFrame[];
  /** What each of the screen's lines says, for a win that agrees. */
  lines: Reading[];
  picture: Frame | undefined;
}

export interface Looking {
  loans: PathCache;
  reader: Reader;
  known: KnownScreens;
}

const CONFIRMING = 3;
/** Half a second on screen has at least this many ticks, even when rounded down to whole frames. */
const LEAST_TICKS = 4;
/** A frame whose likeness is this far from the sample's is some other picture, or part of a fade. */
const STEP = 0.2;

/** A decoded frame, and how like the screen it is. */
type Seen = Shown & { time: number; thumbnail: Frame };

export async function lookFor(
  looking: Looking,
  around: Surroundings,
  screen: KnownScreen,
  placement: Region,
): Promise<Look> {
  const all = await matchAll(around, screen, inWindow(placement, around.window));
  const run = runAround(all, [...around.frames.keys()].indexOf(around.sample));
  const time = run[0]?.time ?? around.sample;
  const lasts = (seen: Seen[]) =>
    around.ticks.filter((tick) => seen.some((frame) => frame.time === tick)).length >= LEAST_TICKS;
  const read = async (shown: Seen[]) => ({ time, ...(await readFrames(looking, screen, placement, shown)) });

  if (!lasts(run) && !run.some((frame) => frame.time === around.last)) {
    // A header that blinks, or has fireworks behind it, is a flash at every look however long it stays.
    const alike = all.filter((seen): seen is Seen => seen !== undefined && seen.likeness >= CANDIDATE);
    const best = screen.result === 'win' && lasts(alike) ? await read([bestOf(alike)]) : undefined;
    if (best?.verdict === 'agrees') return { ...best, verdict: 'unsteady' };
    return { verdict: 'flash', time, read: false, frames: [], lines: [], picture: undefined };
  }

  const [earliest = run, ...later] = clearest(run);
  const look = await read(earliest);
  if (run.length < CONFIRMING && look.verdict !== 'differs')
    return { ...look, verdict: lasts(run) ? 'held' : 'cut-off' };
  const latest = later.at(-1);
  if (!latest || !isOpen(look.lines)) return look;
  const again = await read(latest);
  const bare = look.lines.every(({ raw }) => raw === '');
  return again.verdict === 'agrees' && (bare || !isOpen(again.lines)) ? again : look;
}

/** Whether no line has been read yet. One may be written a while after its header, or be covered at first. */
export function isOpen(lines: readonly Reading[]): boolean {
  return lines.length > 0 && !lines.some(({ kind }) => kind === 'listed' || kind === 'sibling');
}

async function readFrames(
  { reader, known }: Looking,
  screen: KnownScreen,
  placement: Region,
  shown: Seen[],
): Promise<Omit<Look, 'time'>> {
  const { verdict, readings } = await judge(reader, known, screen, shown);
  const lines: Reading[][] = [];
  if (verdict === 'agrees' && shown.length === CONFIRMING)
    for (const line of screen.lines) lines.push(await readLine(reader, known, line, shown));
  const frames = shown.map(({ time, likeness }, n) => ({
    seconds: time / 1000,
    likeness,
    regions: [readings, ...lines].map((read, which) => ({
      region: place(screen.lines[which - 1] ?? screen.region, placement),
      reading: read[n]?.raw ?? null,
    })),
  }));
  const read = readings[0]?.kind === 'listed';
  return { verdict, read, frames, lines: lines.map(commonReading), picture: shown[0]?.thumbnail };
}

function matchAll({ frames }: Surroundings, screen: KnownScreen, placement: Region): Promise<(Seen | undefined)[]> {
  return Promise.all(
    [...frames].map(async ([time, decoded]) => {
      if (!decoded) return undefined;
      const { part: frame, thumbnail } = decoded;
      return { time, frame, thumbnail, ...(await matchIn(frame, screen, placement)) };
    }),
  );
}

/** The unbroken run of frames, with the middle one in it, that look like the screen. */
function runAround(all: (Seen | undefined)[], middle: number): Seen[] {
  // The scan shrinks frames in another way, so its candidate may fall just short here.
  const likenessOf = (n: number) => all[n]?.likeness ?? 0;
  const breaks = (n: number) => likenessOf(n) < CANDIDATE - 0.1 || Math.abs(likenessOf(n) - likenessOf(middle)) > STEP;
  if (breaks(middle)) return [];
  let [first, last] = [middle, middle];
  while (!breaks(first - 1)) first--;
  while (!breaks(last + 1)) last++;
  return all.slice(first, last + 1).flatMap((shown) => shown ?? []);
}

/** The sets of three frames in a row that are most like the screen, in order of time. */
function clearest(run: Seen[]): Seen[][] {
  const triples = run.slice(CONFIRMING - 1).map((_, n) => run.slice(n, n + CONFIRMING));
  const worst = (triple: Seen[]) => Math.min(...triple.map(({ likeness }) => likeness));
  const best = Math.max(...triples.map(worst));
  return triples.filter((triple) => worst(triple) >= best - 0.01);
}
