// The scan's state machine. Each sample goes through three steps:
//   1. An appearance that the sample does not continue is ended.
//   2. Each screen that is a candidate begins or extends its appearance. Where one is new, clearer than before or
//      still open, the clip around the sample is read (confirm.ts), and that decides its outcome (decide.ts).
//   3. If no screen with an outcome is up, the sample is play. Enough play lets a screen have a new outcome.
import type { Region } from '../../model/region.js';
import { encodeJpeg } from '../../system/image.js';
import { CANDIDATE, type Match, SURE } from '../find/match.js';
import type { KnownScreen } from '../known.js';
import { type Finding, isResult } from '../results.js';
import type { Confirmation } from './confirm.js';
import { type Decision, decide } from './decide.js';
import { differs, isBlank, type Sample } from './sample.js';
import {
  type Appearance,
  addPlay,
  addSample,
  continues,
  isDismissed,
  isOpen,
  isUp,
  noteTried,
  restartCooldown,
  type Track,
} from './track.js';

export interface Candidate {
  screen: KnownScreen;
  placement: Region;
}

/** The scan of one stretch. Its tracks and findings go on into the next. */
export interface Follower {
  tracks: Track[];
  findings: Set<Finding>;
  /** The play after which a screen counts again. */
  playNeededMs: number;
  stretchStartMs: number;
  /** Reads the clip around a sample, and gives a confirmation for each candidate in turn. */
  confirm(sampleMs: number, candidates: Candidate[]): Promise<Confirmation[]>;
}

/** `lengthMs` is the time that the sample stands for. */
export async function followSample(follower: Follower, timeMs: number, lengthMs: number, sample: Sample) {
  const { tracks, playNeededMs } = follower;
  const { overview } = sample;
  const matchOf = ({ screen }: Track) => sample.matches.get(screen) as Match;
  for (const track of tracks) {
    if (track.appearance && !continues(track.appearance, matchOf(track))) await endAppearance(follower, track);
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
    return { track, screen, appearance, placement: appearance.latest.match.placement };
  });
  const confirmations = await follower.confirm(sampleMs, candidates);
  const agreeing = candidates.filter((_, n) => confirmations[n]?.verdict === 'agrees');
  const confirmed = agreeing.map(({ screen }) => screen);

  for (const [n, { track, screen, appearance }] of candidates.entries()) {
    const confirmation = confirmations[n] as Confirmation;
    const unrecorded = whyUnrecorded(follower, track, appearance, confirmation);
    const decision = decide(confirmation, { screen, outcome: track.outcome, confirmed, unrecorded });
    // An appearance is listed once, however often it is tried.
    if (decision.discard && appearance.triedMs === undefined) {
      findings.add({ ...sighting(screen, confirmation), cause: decision.discard, doubt: false });
    }
    const moment = agreeing.map((other) => other.track.outcome).find(isResult)?.moment ?? confirmation.appearedMs;
    const outcome = await makeOutcome(track, confirmation, decision, moment);
    if (outcome) {
      if (track.outcome) findings.delete(track.outcome);
      findings.add(outcome);
      track.outcome = outcome;
    }
    const isNearMiss = confirmed.length === 0 && appearance.latest.match.likeness >= SURE;
    const dismissal = isNearMiss ? 'near-miss' : 'dismissed';
    noteTried(track, appearance, confirmation.verdict === 'differs' ? dismissal : decision.status);
    if (isUp(track)) restartCooldown(track);
  }
  if (confirmed.length > 0) for (const track of tracks) track.leftUp = undefined;
}

function whyUnrecorded(follower: Follower, { leftUp }: Track, { latest }: Appearance, { appearedMs }: Confirmation) {
  if (appearedMs === follower.stretchStartMs) return 'already-up';
  return leftUp && !differs(leftUp, latest.overview) ? 'brought-back' : undefined;
}

function sighting({ name }: KnownScreen, { appearedMs, frames }: Confirmation) {
  return { seconds: appearedMs / 1000, screen: name, frames };
}

async function makeOutcome(
  { screen, outcome }: Track,
  confirmation: Confirmation,
  { count, doubt }: Decision,
  moment: number,
): Promise<Finding | undefined> {
  if (!confirmation.thumbnail || !(count || doubt)) return undefined;
  const seen = { ...sighting(screen, confirmation), thumbnail: await encodeJpeg(confirmation.thumbnail) };
  if (!count) return doubt && { ...seen, cause: doubt, doubt: true };
  // A result whose lines became clearer keeps the time at which it was first seen.
  const { seconds } = isResult(outcome) ? outcome : seen;
  return { ...seen, seconds, result: screen.result, moment, lines: count };
}
