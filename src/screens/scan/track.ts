import { place, type Region } from '../../model/region.js';
import { likeness, makePattern, type Pattern } from '../find/likeness.js';
import { CANDIDATE, type Match, SURE } from '../find/match.js';
import type { KnownScreen } from '../known.js';
import type { Finding } from '../results.js';
import { differs } from './sample.js';

/** What the scan remembers about one screen, from sample to sample. */
export interface Track {
  screen: KnownScreen;
  /** Present while the samples look like the screen. */
  appearance?: Appearance;
  /** What it has come to since the last play: one result or one doubt, however often it appears. */
  outcome?: Finding;
  /** The play since it was last up, with how the frame looked then and where its words were. */
  cooldown?: { playedMs: number; overview: Uint8Array; words: Region[] };
  /** How the frame looked when the recording broke off with this screen up, until any screen is confirmed. */
  leftUp?: Uint8Array;
  /** Things that resembled it and were not it. Remembering them saves reading each one every time it comes back. */
  lookalikes: Pattern[];
}

/** An unbroken series of samples that look like a screen. */
export interface Appearance {
  /**
   * - `new`: no confirmation has been tried.
   * - `open`: the last one left a question, so it is tried again after 1, 2, 4, 8... samples and at the end.
   * - `settled`: it is tried again only if the likeness rises.
   * - `dismissed`: like `settled`, and it is something else, such as a pause menu.
   * - `near-miss`: like `open`, and it is something else, which could become the header with no rise in likeness.
   */
  status: 'new' | 'open' | 'settled' | 'dismissed' | 'near-miss';
  samples: number;
  latest: { timeMs: number; match: Match; overview: Uint8Array };
  /** The sample at which a confirmation was last tried. */
  triedMs?: number;
  /** The likeness from which a rise or a fall is measured: the greatest that was tried. */
  baseline: number;
}

const MOST_LOOKALIKES = 12;
/** A likeness that rises by this much is a new picture, or the end of a fade. */
const RISE = 0.04;
/** One that falls by this much is something else, though it may still be a candidate. */
const FALL = 0.15;

export const isOpen = ({ status }: Appearance) => status === 'open' || status === 'near-miss';
export const isDismissed = ({ status }: Appearance) => status === 'dismissed' || status === 'near-miss';

export function continues({ baseline }: Appearance, match: Match): boolean {
  return match.likeness >= CANDIDATE && match.likeness > baseline - FALL;
}

/** Adds a sample in which the screen is a candidate, and says whether a confirmation should be tried there. */
export function addSample(track: Track, latest: Appearance['latest']): 'confirm' | 'skip' {
  track.appearance ??= { status: 'new', samples: 0, latest, baseline: 0 };
  const { appearance } = track;
  appearance.latest = latest;
  appearance.samples++;
  const hasRisen = latest.match.likeness >= appearance.baseline + RISE;
  if (isOpen(appearance)) return hasRisen || Number.isInteger(Math.log2(appearance.samples - 1)) ? 'confirm' : 'skip';
  if (!hasRisen) return 'skip';
  if (!isLookalike(track, latest.match)) return 'confirm';
  if (appearance.status === 'new') appearance.status = 'dismissed';
  return 'skip';
}

function isLookalike({ lookalikes }: Track, match: Match): boolean {
  const { patch } = match;
  const needed = Math.max(0.95, match.likeness + 0.1);
  return patch !== undefined && lookalikes.some((pattern) => likeness(pattern, patch) >= needed);
}

/** Notes what a confirmation at the latest sample came to. */
export function noteTried(track: Track, appearance: Appearance, status: Appearance['status']): void {
  const { timeMs, match } = appearance.latest;
  appearance.status = status;
  appearance.triedMs = timeMs;
  // After something else, the real screen may follow at once, and be less like the screenshot than earlier samples.
  appearance.baseline = isDismissed(appearance) ? match.likeness : Math.max(appearance.baseline, match.likeness);
  if (isDismissed(appearance) && match.patch && match.likeness < SURE) {
    track.lookalikes = [makePattern(match.patch), ...track.lookalikes].slice(0, MOST_LOOKALIKES);
  }
}

/** Whether a screen that has an outcome is still, or again, on show. */
export function isUp(track: Track): track is Track & { appearance: Appearance } {
  return track.outcome !== undefined && track.appearance !== undefined && !isDismissed(track.appearance);
}

export function restartCooldown(track: Track & { appearance: Appearance }): void {
  const { match, overview } = track.appearance.latest;
  const words = [track.screen, ...track.screen.lines].map(({ region }) => place(region, match.placement));
  track.cooldown = { playedMs: 0, overview, words };
}

/** Adds a sample of play. After enough of it, the screen may have a new outcome. */
export function addPlay(track: Track, overview: Uint8Array, lengthMs: number, neededMs: number): void {
  const { cooldown } = track;
  // The result screen with only its words gone is not play: they blink, or are covered.
  if (!cooldown || !differs(overview, cooldown.overview, cooldown.words)) return;
  cooldown.playedMs += lengthMs;
  if (cooldown.playedMs < neededMs) return;
  track.cooldown = undefined;
  track.outcome = undefined;
}
