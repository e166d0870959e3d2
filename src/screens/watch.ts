import type { Frame } from '../model/engine.js';
import type { Region } from '../model/region.js';
import { differs, type Glance } from './glance.js';
import { likeness, type Pattern, patternOf } from './likeness.js';
import { CANDIDATE, type KnownScreen, type Match, place, SURE } from './screens.js';

/** An unbroken series of samples that look like a screen. */
interface Appearance {
  samples: number;
  /** The last of them. */
  time: number;
  match: Glance['matches'][number];
  overview: Uint8Array;
  /** The last one that was looked at closely, and the greatest likeness of any that was. */
  looked: number;
  lookedLikeness: number;
  /** Whether a later look might decide what the last one did not. */
  open: boolean;
  /** It was found to be something else, such as a pause menu. */
  dismissed: boolean;
}

/** What the scan remembers about one screen, from sample to sample. */
export interface Watch {
  screen: KnownScreen;
  appearance?: Appearance;
  /** How the frame last looked with the screen on it. Absent once there has been enough play for it to count again. */
  shown?: { overview: Uint8Array; covers: Region[]; played: number };
  /** How the frame looked when the recording broke off with this screen up, until it or another is seen again. */
  leftUp?: Uint8Array;
  /** Things that resembled it and were not it. Remembering them saves reading each one every time it comes back. */
  lookalikes: Pattern[];
}

const LOOKALIKES = 12;
/** A likeness that rises by this much is a new picture, or the end of a fade. */
const RISE = 0.04;
/** One that falls by this much is something else, though it may still be a candidate. */
const FALL = 0.15;

/** Whether a sample goes on with the screen's appearance, if there is one. */
export function goesOn({ appearance }: Watch, match: Match | undefined): boolean {
  return isCandidate(match) && match.likeness > (appearance?.lookedLikeness ?? 0) - FALL;
}

/** Follows the screen into a sample in which it is a candidate. Says whether that one needs a close look. */
export function follow(watch: Watch, time: number, match: Appearance['match'], overview: Uint8Array): boolean {
  const fresh = { samples: 0, looked: -1, lookedLikeness: 0, open: false, dismissed: false };
  const appearance = { ...fresh, ...watch.appearance, time, match, overview };
  watch.appearance = appearance;
  appearance.samples++;
  // An open question is asked again after 1, 2, 4, 8... samples.
  const due = appearance.open && Number.isInteger(Math.log2(appearance.samples - 1));
  if (!due && match.likeness < appearance.lookedLikeness + RISE) return false;
  if (!appearance.open && match.patch && isLookalike(watch, match.patch, match.likeness)) {
    appearance.dismissed ||= appearance.looked < 0;
    return false;
  }
  return true;
}

export function isCandidate(match: Match | undefined): match is Appearance['match'] {
  return match !== undefined && match.likeness >= CANDIDATE;
}

function isLookalike({ lookalikes }: Watch, patch: Frame, own: number): boolean {
  return lookalikes.some((pattern) => likeness(pattern, patch) >= Math.max(0.95, own + 0.1));
}

/** Notes what a close look at the latest sample of the appearance found. */
export function noteLook(watch: Watch, found: { open: boolean; dismissed: boolean }): void {
  const { appearance } = watch;
  if (!appearance) return;
  const { time, match, lookedLikeness } = appearance;
  Object.assign(appearance, found, { looked: time, lookedLikeness: Math.max(lookedLikeness, match.likeness) });
  if (!found.dismissed) return;
  // What was dismissed sets no bar for what comes straight after it.
  appearance.lookedLikeness = match.likeness;
  if (match.patch && match.likeness < SURE)
    watch.lookalikes = [patternOf(match.patch), ...watch.lookalikes].slice(0, LOOKALIKES);
}

/** Notes that the screen is up, so that the play before it no longer counts. */
export function noteShown(watch: Watch): void {
  const { appearance, screen } = watch;
  if (!appearance || appearance.dismissed) return;
  const covers = [screen.region, ...screen.lines].map((region) => place(region, appearance.match.placement));
  watch.shown = { overview: appearance.overview, covers, played: 0 };
}

/** Adds a sample of play, unless it is the result screen with only its words gone: they blink, or are covered. */
export function notePlay(watch: Watch, overview: Uint8Array, lasting: number, needed: number): void {
  const { shown } = watch;
  if (!shown || !differs(overview, shown.overview, shown.covers)) return;
  shown.played += lasting;
  if (shown.played >= needed) watch.shown = undefined;
}
