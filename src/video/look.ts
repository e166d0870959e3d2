import type { Reading } from '../grade/reading.js';
import type { Frame } from '../model/engine.js';
import { commonReading, type Judgement, judge, readLine, type Shown } from './judge.js';
import type { Lender } from './lend.js';
import type { Reader } from './ocr.js';
import type { Region } from './picture.js';
import { CANDIDATE, type KnownScreen, type KnownScreens, matchIn, place } from './screens.js';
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
   * `flash` was gone too soon, `held` stayed long enough but in fewer than three frames, and `cut-off` had fewer
   * than three when the recording or the budget ended.
   */
  verdict: Judgement['verdict'] | 'flash' | 'held' | 'cut-off';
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
  loans: Lender;
  reader: Reader;
  known: KnownScreens;
}

const CONFIRMING = 3;
/** Half a second on screen has at least this many ticks, even when rounded down to whole frames. */
const LEAST_TICKS = 4;
/** A frame whose likeness is this far from the sample's is some other picture, or part of a fade. */
const STEP = 0.2;

export async function lookFor(
  looking: Looking,
  around: Surroundings,
  screen: KnownScreen,
  placement: Region,
): Promise<Look> {
  const { reader, known } = looking;
  const run = await runAround(around, screen, inWindow(placement, around.window));
  const times = run.map(({ time }) => time);
  const look = { time: times[0] ?? around.sample, read: false, frames: [], lines: [], picture: undefined };
  const lasts = around.ticks.filter((time) => times.includes(time)).length >= LEAST_TICKS;
  if (!lasts && !times.includes(around.last ?? -1)) return { ...look, verdict: 'flash' };

  const shown = clearest(run);
  const { verdict, readings } = await judge(reader, known, screen, shown);
  const enough = shown.length === CONFIRMING;
  const lines: Reading[][] = [];
  if (verdict === 'agrees' && enough)
    for (const line of screen.lines) lines.push(await readLine(reader, known, line, shown));
  const frames = shown.map(({ time, likeness }, n) => ({
    seconds: time / 1000,
    likeness,
    regions: [readings, ...lines].map((read, which) => ({
      region: place(screen.lines[which - 1] ?? screen.region, placement),
      reading: read[n]?.raw ?? null,
    })),
  }));
  return {
    ...look,
    verdict: enough || verdict === 'differs' ? verdict : lasts ? 'held' : 'cut-off',
    read: readings[0]?.kind === 'listed',
    frames,
    lines: lines.map(commonReading),
    picture: shown[0]?.thumbnail,
  };
}

/** The unbroken run of frames, with the sample in it, that look like the screen. */
async function runAround({ frames, sample }: Surroundings, screen: KnownScreen, placement: Region) {
  const all = await Promise.all(
    [...frames].map(async ([time, decoded]) => {
      if (!decoded) return undefined;
      const { part: frame, thumbnail } = decoded;
      return { time, frame, thumbnail, ...(await matchIn(frame, screen, placement)) };
    }),
  );
  const middle = [...frames.keys()].indexOf(sample);
  // The scan shrinks frames in another way, so its candidate may fall just short here.
  const likenessOf = (n: number) => all[n]?.likeness ?? 0;
  const breaks = (n: number) => likenessOf(n) < CANDIDATE - 0.1 || Math.abs(likenessOf(n) - likenessOf(middle)) > STEP;
  if (breaks(middle)) return [];
  let [first, last] = [middle, middle];
  while (!breaks(first - 1)) first--;
  while (!breaks(last + 1)) last++;
  return all.slice(first, last + 1).flatMap((shown) => shown ?? []);
}

/** The three frames in a row that are most like the screen. Among equals, the earliest. */
function clearest<T extends Shown>(run: T[]): T[] {
  const triples = run.slice(CONFIRMING - 1).map((_, n) => run.slice(n, n + CONFIRMING));
  const worst = (triple: T[]) => Math.min(...triple.map(({ likeness }) => likeness));
  const best = Math.max(...triples.map(worst));
  return triples.find((triple) => worst(triple) >= best - 0.01) ?? run;
}
