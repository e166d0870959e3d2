// The scan's state machine. Each sample goes through three steps:
//   1. An appearance that the sample does not continue is ended.
//   2. Each screen that is a candidate begins or extends its appearance. Where one is new, clearer than before or
//      still open, the clip around the sample is read (confirm.ts), and that decides its outcome (decide.ts).
//   3. If no screen with an outcome is up, the sample is play. Enough play lets a screen have a new outcome.
import { overlap, place, type Region } from '../../model/region.js';
import { encodeJpeg } from '../../system/image.js';
import { correlate, makePattern, type Pattern } from '../find/likeness.js';
import { CANDIDATE, type Match, SURE } from '../find/match.js';
import type { Plane } from '../find/plane.js';
import type { KnownScreen } from '../known.js';
import { type ConfirmingFrame, type Finding, isResult } from '../results.js';
import type { Confirmation } from './confirm.js';
import { decide, type Ruling } from './decide.js';
import type { Candidate } from './locate.js';
import { differs, isBlank, type Sample } from './sample.js';

/** What the scan remembers about one screen, from sample to sample. */
interface Track {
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
  /** Its header with a part changed, as the recording began with it: the face that only smiles until the game is won. */
  atRest?: Plane;
}

/** An unbroken series of samples that look like a screen. */
interface Appearance {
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
  triedPatch?: Plane;
  /** The likeness from which a rise or a fall is measured: the greatest that was tried. */
  baseline: number;
}

/** The scan of one stretch. Its tracks and findings go on into the next. */
export interface Follower {
  tracks: Track[];
  findings: Set<Finding>;
  /** The play after which a screen counts again. */
  playNeededMs: number;
  stretchStartMs: number;
  /** Reads the clip around a sample, and gives a confirmation for each candidate in turn. */
  confirm(sampleMs: number, candidates: Omit<Candidate, 'usual'>[]): Promise<Confirmation[]>;
}

const MOST_LOOKALIKES = 12;
/** A likeness that rises by this much is a new picture, or the end of a fade. */
const RISE = 0.04;
/** One that falls by this much is something else, though it may still be a candidate. */
const FALL = 0.15;
/** A header has changed when this many pixels of its patch have, by this many levels. */
const CHANGED_PIXELS = 6;
const CHANGED_LEVELS = 56;

/** `lengthMs` is the time that the sample stands for. */
export async function followSample(follower: Follower, timeMs: number, lengthMs: number, sample: Sample) {
  const { tracks, playNeededMs } = follower;
  const { overview } = sample;
  const matchOf = ({ screen }: Track) => sample.matches.get(screen) as Match;
  for (const track of tracks) {
    if (track.appearance && !continues(track.screen, track.appearance, matchOf(track)))
      await endAppearance(follower, track);
  }

  const candidates = tracks.filter((track) => matchOf(track).likeness >= CANDIDATE);
  const wanted = candidates.map((track) => addSample(track, { timeMs, match: matchOf(track), overview }));
  if (wanted.includes('confirm')) await confirmSample(follower, timeMs);

  const up = tracks.filter(isUp);
  for (const track of up) restartCooldown(track);
  if (up.length > 0 || !tracks.some(({ cooldown }) => cooldown) || isBlank(overview)) return;
  for (const track of tracks) addPlay(track, overview, lengthMs, playNeededMs);
}

/** Play before a break and play after it do not add up, and a screen that was up may be brought back. */
export async function endStretch(follower: Follower): Promise<void> {
  for (const track of follower.tracks) {
    const { appearance, screen } = track;
    await endAppearance(follower, track);
    if (!track.cooldown) continue;
    track.cooldown.playedMs = 0;
    if (screen.repeats && appearance && !isDismissed(appearance)) track.leftUp = appearance.latest.overview;
  }
}

/** An open appearance is tried once more, at its last sample. */
async function endAppearance(follower: Follower, track: Track): Promise<void> {
  const { appearance } = track;
  if (appearance && isOpen(appearance) && appearance.triedMs !== appearance.latest.timeMs) {
    await confirmSample(follower, appearance.latest.timeMs);
  }
  track.appearance = undefined;
}

/** Tries every screen that is a candidate in the sample, together, since they may contradict one another. */
async function confirmSample(follower: Follower, sampleMs: number): Promise<void> {
  const { tracks, findings } = follower;
  const candidates = tracks.flatMap((track) => {
    const { screen, appearance } = track;
    if (appearance?.latest.timeMs !== sampleMs) return [];
    return { track, screen, appearance, ...appearance.latest.match };
  });
  const confirmations = await follower.confirm(sampleMs, candidates);
  const agreeing = candidates.filter((_, n) => confirmations[n]?.verdict === 'agrees');
  const confirmed = agreeing.map(({ screen }) => screen);
  const losses = candidates.flatMap((candidate, n) => {
    const { name, result } = candidate.screen;
    const header = confirmations[n]?.frames[0]?.regions[0];
    return result === 'loss' && header && agreeing.includes(candidate) ? { ...header, loss: name } : [];
  });

  for (const [n, { track, screen, appearance }] of candidates.entries()) {
    const confirmation = setRestAside(follower, track, appearance, confirmations[n] as Confirmation);
    const unrecorded = whyUnrecorded(follower, track, appearance, confirmation);
    const ruling = decide(confirmation, { screen, outcome: track.outcome, confirmed, unrecorded });
    // An appearance is listed once, however often it is tried.
    if (
      ruling.discard &&
      appearance.triedMs === undefined &&
      !candidates.some((other) => outshines(other, candidates[n]))
    ) {
      findings.add({ ...sighting(screen, confirmation), cause: ruling.discard, doubt: false });
    }
    const moment = agreeing.map((other) => other.track.outcome).find(isResult)?.moment ?? confirmation.appearedMs;
    const outcome = await makeOutcome(
      track,
      ruling.doubt ? withLosses(confirmation, losses) : confirmation,
      ruling,
      moment,
    );
    if (outcome) {
      if (track.outcome) findings.delete(track.outcome);
      findings.add(outcome);
      track.outcome = outcome;
    }
    if (ruling.amend && isResult(track.outcome)) track.outcome.lines = ruling.amend;
    const isNearMiss = confirmed.length === 0 && appearance.latest.match.likeness >= SURE;
    const dismissal = isNearMiss ? 'near-miss' : 'dismissed';
    noteTried(track, appearance, confirmation.verdict === 'differs' ? dismissal : ruling.status);
    if (isUp(track)) restartCooldown(track);
  }
  if (confirmed.length > 0) for (const track of tracks) track.leftUp = undefined;
}

/** Whether a candidate that has moved is only a part of a better one: the "YOU" of "YOU LOSE" in "YOU WIN". */
function outshines(better: Omit<Candidate, 'usual'>, other: Omit<Candidate, 'usual'> | undefined): boolean {
  if (!other?.moved || better.likeness <= other.likeness) return false;
  return overlap(place(better.screen.region, better.placement), place(other.screen.region, other.placement)) > 0.5;
}

/** A picture that is nearly a win's, and was there before any play, is how the game looks when it is not won. */
function setRestAside(
  follower: Follower,
  track: Track,
  { latest }: Appearance,
  confirmation: Confirmation,
): Confirmation {
  if (confirmation.verdict !== 'likely' || !confirmation.isAltered) return confirmation;
  const { patch } = latest.match;
  if (confirmation.appearedMs === 0 && follower.stretchStartMs === 0) track.atRest ??= patch;
  return isSamePatch(track.atRest, patch) ? { ...confirmation, verdict: 'differs' } : confirmation;
}

function isSamePatch(a: Plane | undefined, b: Plane | undefined): boolean {
  if (!a || !b) return false;
  return (
    a.values.filter((level, n) => Math.abs(level - (b.values[n] as number)) > CHANGED_LEVELS).length < CHANGED_PIXELS
  );
}

function whyUnrecorded(follower: Follower, { leftUp }: Track, { latest }: Appearance, { appearedMs }: Confirmation) {
  if (appearedMs === follower.stretchStartMs) return 'already-up';
  return leftUp && !differs(leftUp, latest.overview) ? 'brought-back' : undefined;
}

/** A reviewer must see both halves of a conflict, and only the win carries the doubt. */
function withLosses(win: Confirmation, losses: ConfirmingFrame['regions']): Confirmation {
  const [first, ...later] = win.frames;
  if (!first) return win;
  const unlisted = losses.filter(({ loss }) => !first.regions.some((region) => region.loss === loss));
  return { ...win, frames: [{ ...first, regions: [...first.regions, ...unlisted] }, ...later] };
}

function sighting({ name }: KnownScreen, { appearedMs, frames }: Confirmation) {
  return { seconds: appearedMs / 1000, screen: name, frames };
}

async function makeOutcome(
  { screen, outcome }: Track,
  confirmation: Confirmation,
  { count, doubt }: Ruling,
  moment: number,
): Promise<Finding | undefined> {
  if (!confirmation.thumbnail || !(count || doubt)) return undefined;
  const seen = { ...sighting(screen, confirmation), thumbnail: await encodeJpeg(confirmation.thumbnail) };
  if (!count) return doubt && { ...seen, cause: doubt, doubt: true };
  // A result whose lines became clearer keeps the time at which it was first seen.
  const { seconds } = isResult(outcome) ? outcome : seen;
  return { ...seen, seconds, result: screen.result, moment, lines: count, confirmedBy: confirmation.confirmedBy };
}

const isOpen = ({ status }: Appearance) => status === 'open' || status === 'near-miss';
const isDismissed = ({ status }: Appearance) => status === 'dismissed' || status === 'near-miss';

function continues({ region }: KnownScreen, { baseline, latest }: Appearance, match: Match): boolean {
  const isThere = overlap(place(region, match.placement), place(region, latest.match.placement)) > 0;
  return isThere && match.likeness >= CANDIDATE && match.likeness > baseline - FALL;
}

/** Whether an open appearance is tried again at its nth sample. */
export const isRetried = (samples: number) => Number.isInteger(Math.log2(samples - 1));

/** Adds a sample in which the screen is a candidate, and says whether a confirmation should be tried there. */
function addSample(track: Track, latest: Appearance['latest']): 'confirm' | 'skip' {
  track.appearance ??= { status: 'new', samples: 0, latest, baseline: 0 };
  const { appearance } = track;
  appearance.latest = latest;
  appearance.samples++;
  const hasRisen = latest.match.likeness >= appearance.baseline + RISE;
  if (appearance.status === 'near-miss' && !isSamePatch(appearance.triedPatch, latest.match.patch)) return 'confirm';
  if (isOpen(appearance)) return hasRisen || isRetried(appearance.samples) ? 'confirm' : 'skip';
  if (!hasRisen) return 'skip';
  if (!isLookalike(track, latest.match)) return 'confirm';
  if (appearance.status === 'new') appearance.status = 'dismissed';
  return 'skip';
}

function isLookalike({ lookalikes }: Track, match: Match): boolean {
  const { patch } = match;
  const needed = Math.max(0.95, match.likeness + 0.1);
  return patch !== undefined && lookalikes.some((pattern) => correlate(pattern, patch).likeness >= needed);
}

/** Notes what a confirmation at the latest sample came to. */
function noteTried(track: Track, appearance: Appearance, status: Appearance['status']): void {
  const { timeMs, match } = appearance.latest;
  appearance.status = status;
  appearance.triedMs = timeMs;
  appearance.triedPatch = match.patch;
  // After something else, the real screen may follow at once, and be less like the screenshot than earlier samples.
  appearance.baseline = isDismissed(appearance) ? match.likeness : Math.max(appearance.baseline, match.likeness);
  if (isDismissed(appearance) && match.patch && match.likeness < SURE) {
    track.lookalikes = [makePattern(match.patch), ...track.lookalikes].slice(0, MOST_LOOKALIKES);
  }
}

/** Whether a screen that has an outcome is still, or again, on show. */
function isUp(track: Track): track is Track & { appearance: Appearance } {
  return track.outcome !== undefined && track.appearance !== undefined && !isDismissed(track.appearance);
}

function restartCooldown(track: Track & { appearance: Appearance }): void {
  const { match, overview } = track.appearance.latest;
  const words = [track.screen, ...track.screen.lines].map(({ region }) => place(region, match.placement));
  track.cooldown = { playedMs: 0, overview, words };
}

/** Adds a sample of play. After enough of it, the screen may have a new outcome. */
function addPlay(track: Track, overview: Uint8Array, lengthMs: number, neededMs: number): void {
  const { cooldown } = track;
  // The result screen with only its words gone is not play: they blink, or are covered.
  if (!cooldown || !differs(overview, cooldown.overview, cooldown.words)) return;
  cooldown.playedMs += lengthMs;
  if (cooldown.playedMs < neededMs) return;
  track.cooldown = undefined;
  track.outcome = undefined;
}
