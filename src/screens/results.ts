import { encodeJpeg } from '../system/image.js';
import type { ScreenResult } from './ladder.js';
import { type ConfirmingFrame, isOpen, type Look } from './look.js';
import type { KnownScreen } from './screens.js';

export interface ScanResult extends ScreenResult {
  frames: ConfirmingFrame[];
  /** A JPEG of the first of them. */
  thumbnail: Buffer;
}

/** Why a candidate is not a result, in words for a reviewer. */
export const CAUSES = {
  flash: 'It was on screen for well under half a second.',
  differs: 'Its header does not read as this screen.',
  'no-play': 'The screen had counted already, and there was no play in between.',
  held: 'It stayed on screen, but the recording has fewer than three frames of it.',
  unsteady: 'It came and went, and was never steady for half a second.',
  'cut-off': 'The recording or the budget ended before three frames of it.',
  likely: 'It looks like this screen, but its header could not be read in three frames.',
  'both-ways': 'It reads as both a win and a loss.',
  'already-up': 'It was already up when the recording began or went on, so the play that won it was not recorded.',
  'brought-back': 'It looks just as it did when the recording was interrupted, and may be the same result.',
} as const;

export interface DiscardedCandidate {
  seconds: number;
  screen: string;
  cause: keyof typeof CAUSES;
  /** Whether it may have been a win, which only a reviewer can say. */
  doubt: boolean;
  frames: ConfirmingFrame[];
  /** A JPEG, where there is a doubt. */
  thumbnail?: Buffer;
}

/** Everything that the close looks have found so far. */
export interface Ledger {
  results: ScanResult[];
  discarded: DiscardedCandidate[];
  /** What each screen has come to since the last play. Later looks may better it, and never add to it. */
  current: Map<KnownScreen, ScanResult | DiscardedCandidate>;
}

/** The circumstances of a look. */
export interface Occasion {
  /** It is the first look of its appearance. */
  first: boolean;
  /** The screen is up in the first frame of the stretch. */
  alreadyUp: boolean;
  /** It is the picture that was up when the recording last broke off. */
  broughtBack: boolean;
  /** The screens that the same frames confirm. */
  confirmed: KnownScreen[];
}

/** Doubts that no later look can lift. */
const FINAL: readonly string[] = ['both-ways', 'already-up', 'brought-back'];

/** Enters a look. Says whether a later look at the same appearance might change the entry. */
export async function enter(ledger: Ledger, screen: KnownScreen, look: Look, occasion: Occasion): Promise<boolean> {
  const entry = ledger.current.get(screen);
  const { verdict, frames } = look;
  const seen = { seconds: look.time / 1000, screen: screen.name, frames };
  const discard = (cause: DiscardedCandidate['cause']) => {
    if (occasion.first) ledger.discarded.push({ ...seen, cause, doubt: false });
  };
  const replace = (next: ScanResult | DiscardedCandidate) => {
    ledger.results = ledger.results.filter((result) => result !== entry);
    ledger.discarded = ledger.discarded.filter((candidate) => candidate !== entry);
    if ('cause' in next) ledger.discarded.push(next);
    else ledger.results.push(next);
    ledger.current.set(screen, next);
  };
  const thumbnail = () => (look.picture ? encodeJpeg(look.picture) : Buffer.alloc(0));
  const doubt = async (cause: DiscardedCandidate['cause']) =>
    replace({ ...seen, cause, doubt: true, thumbnail: await thumbnail() });

  if (entry && 'cause' in entry && FINAL.includes(entry.cause)) return false;
  const opposed = verdict === 'agrees' && occasion.confirmed.some(({ result }) => result !== screen.result);
  if (verdict === 'both-ways' || opposed) {
    if (screen.result === 'win' || !opposed) await doubt('both-ways');
    return false;
  }
  const counted = entry && !('cause' in entry) ? entry : undefined;
  if (verdict !== 'agrees') {
    // Beside a confirmed screen, a mere resemblance to another is their shared layout.
    const explained = occasion.confirmed.length > 0 && !look.read;
    if (verdict === 'flash' || verdict === 'differs' || screen.result === 'loss' || explained) {
      if (!counted && occasion.confirmed.length === 0) discard(verdict);
      return verdict !== 'differs' && !explained;
    }
    if (!entry) await doubt(verdict);
    return !counted || isOpen(counted.lines);
  }

  if (counted && occasion.first) discard('no-play');
  if (counted && !isOpen(counted.lines)) return false;
  if (!counted && (occasion.alreadyUp || occasion.broughtBack) && screen.result === 'win') {
    await doubt(occasion.alreadyUp ? 'already-up' : 'brought-back');
    return false;
  }
  const lines = screen.lines.flatMap((region, n) => {
    const [before, now] = [counted?.lines[n], look.lines[n]];
    return before && (!now || worth(before) >= worth(now)) ? [before] : now ? [{ region, ...now }] : [];
  });
  if (counted && lines.every((line, n) => line === counted.lines[n])) return true;
  const beside = occasion.confirmed
    .map((other) => ledger.current.get(other))
    .find((other) => other && 'moment' in other);
  const moment = beside && 'moment' in beside ? beside.moment : look.time;
  const result = { ...seen, seconds: counted?.seconds ?? seen.seconds, result: screen.result, moment, lines };
  replace({ ...result, thumbnail: await thumbnail() });
  return isOpen(lines);
}

/** The first text read stands: a counter may move on to the next level while the header is still up. */
function worth({ kind, raw }: ScreenResult['lines'][number] | Look['lines'][number]): number {
  return { listed: 4, sibling: 4, near: 3, other: raw === '' ? 0 : 2, illegible: 1 }[kind];
}
