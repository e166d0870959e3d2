import type { Frame } from '../model/engine.js';
import { place, type Region, WHOLE } from '../model/region.js';
import type { Screenshots, VideoRules } from '../model/rubric.js';
import type { Grey } from '../system/image.js';
import type { PlaneCrop } from '../video/crops.js';
import { type Finder, finderFor } from './find/finder.js';
import { CANDIDATE, type Match } from './find/match.js';
import { resample, sumFrame } from './find/plane.js';
import { usualPlacements } from './find/usual-places.js';
import type { KnownScreen } from './known.js';
import { testLines } from './ladder.js';
import { prepareScreens } from './prepare.js';
import { NUMBER_BALLOT, numberIn } from './read/number.js';
import { type Ocr, openOcr } from './read/ocr.js';
import type { Judgement, ReadingContext } from './read/reader.js';
import { commonestReading } from './read/votes.js';
import { type Confirmation, readFrames } from './scan/confirm.js';
import { locate } from './scan/locate.js';

/** What one frame shows of one screen. Regions are fractions of that frame. */
export interface ScreenView {
  screen: string;
  likeness: number;
  /** Where its screenshot lies, and where its header does. */
  placement: Region;
  region: Region;
  moved: boolean;
  /** All but `agrees` are explained in `CAUSES`. */
  verdict: Confirmation['verdict'];
  confirmedBy?: Judgement['confirmedBy'];
  /** Null for a header that was not read: it is a picture, or nothing here looks like it. */
  reading: string | null;
  /** Each region that its rungs read, where the verdict is `agrees`. */
  lines: { region: Region; reading: string | null }[];
  rungs: { name: string; status: 'met' | 'unclear' | 'unmet' }[];
}

/** Looks for a rubric's screens in single frames, as the scan of a recording does. @throws UsageError */
export async function openInspector(rules: VideoRules, screenshots: Screenshots) {
  const screens = await prepareScreens(rules, screenshots);
  const context = { ocr: openOcr(), screens, ladder: rules.ladder };
  return {
    async inspect(frame: Frame): Promise<ScreenView[]> {
      const views = [];
      for (const [screen, match] of findInFrame(finderFor(screens, frame), frame))
        views.push(await viewScreen(context, screen, frame, match));
      return views;
    },
    close: () => context.ocr.close(),
  };
}

export function findInFrame({ find }: Finder, frame: Frame): Map<KnownScreen, Match> {
  return find((crop) => cutPlane(frame, crop));
}

/** Much as ffmpeg cuts it from a frame of a recording. */
export function cutPlane(frame: Frame, crop: PlaneCrop): Grey {
  const { width, height, values } = resample(sumFrame(frame, crop.channel), crop.region, crop);
  return { width, height, values: new Uint8Array(values) };
}

export async function viewScreen(
  context: ReadingContext,
  screen: KnownScreen,
  frame: Frame,
  match: Match,
): Promise<ScreenView> {
  const candidate = { ...match, screen, usual: usualPlacements(screen, frame) };
  const isCandidate = match.likeness >= CANDIDATE;
  const located = isCandidate ? locate(candidate, { part: frame, window: WHOLE, thumbnail: frame }) : undefined;
  const { verdict, confirmedBy, frames, lines } = await readFrames(
    context,
    candidate,
    located ? [{ ...located, timeMs: 0 }] : [],
  );
  const [header, ...regions] = frames[0]?.regions ?? [];
  const { likeness, placement, moved = false } = located ?? match;
  const rungs = context.ladder
    .filter((rung) => rung.screen === screen.name)
    .map((rung) => ({ name: rung.name, status: verdict === 'agrees' ? testLines(lines, rung) : ('unmet' as const) }));
  const where = { placement, region: place(screen.region, placement), moved };
  return {
    screen: screen.name,
    likeness,
    ...where,
    verdict,
    confirmedBy,
    reading: header?.reading ?? null,
    lines: regions,
    rungs,
  };
}

/**
 * What a region says, with no rubric to hold it against. `isClear` is whether most ways of reading agree, and
 * `number` is its value where a rung could read it as one.
 */
export async function readRegion(
  ocr: Ocr,
  frame: Frame,
  region: Region,
): Promise<{ text: string; isClear: boolean; number?: number }> {
  const { raw, kind } = await ocr.read(frame, region, { key: 'any', early: () => undefined, final: commonestReading });
  const number = /\d/.test(raw) ? await ocr.read(frame, region, NUMBER_BALLOT) : undefined;
  return { text: raw, isClear: kind === 'other', number: number?.kind === 'listed' ? numberIn(number.raw) : undefined };
}
