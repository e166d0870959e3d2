import type { KnownScreen } from '../known.js';
import { awaitsLine, followedBy, markCounting } from '../read/lines.js';
import { isLegible, type Reading } from '../read/votes.js';
import { type Cause, type Finding, isResult, type ScanResult } from '../results.js';
import type { Confirmation } from './confirm.js';

/** All that bears on what a confirmation means for its screen. */
export interface Circumstances {
  screen: KnownScreen;
  /** What the screen has come to since the last play. */
  outcome: Finding | undefined;
  /** The screens that the same clip confirms, perhaps with this one. */
  confirmed: KnownScreen[];
  /** Why the play that led to the screen may not be in the recording. */
  unrecorded: 'already-up' | 'brought-back' | undefined;
}

/** `count` or `doubt` takes the place of the screen's outcome. With neither, that stands. */
export interface Ruling {
  /** `open` where a later confirmation of the same appearance might change the outcome. */
  status: 'open' | 'settled';
  /** It is a result, with these lines. */
  count?: ScanResult['lines'];
  /** Its result stands, with these lines. */
  amend?: ScanResult['lines'];
  /** It may be a win, which only a reviewer can say. */
  doubt?: Cause;
  /** This appearance adds no result, and the audit should say why. */
  discard?: Cause;
}

/** Doubts that no later confirmation can lift. */
const FINAL: readonly Cause[] = ['both-ways', 'already-up', 'brought-back'];
/** A number that is 0 may be waiting for its count to begin, until its screen has been up for this long. */
const COUNT_BEGINS_MS = 2000;
const SETTLED: Ruling = { status: 'settled' };
const openIf = (isOpen: boolean) => (isOpen ? 'open' : 'settled');

export function decide(confirmation: Confirmation, circumstances: Circumstances): Ruling {
  const { verdict, appearedMs, untilMs } = confirmation;
  const { screen, outcome, confirmed, unrecorded } = circumstances;
  const isWin = screen.result === 'win';
  if (outcome && !isResult(outcome) && FINAL.includes(outcome.cause)) return SETTLED;
  if (verdict === 'both-ways') return { status: 'settled', doubt: 'both-ways' };
  if (verdict !== 'agrees') return decideUnconfirmed(verdict, confirmation, circumstances);
  // A win and a loss that are up together are one doubt, which the win carries.
  if (confirmed.some(({ result }) => result !== screen.result)) {
    return isWin ? { status: 'settled', doubt: 'both-ways' } : SETTLED;
  }
  const shownMs = untilMs - (isResult(outcome) ? 1000 * outcome.seconds : appearedMs);
  const lines = markCounting(screen, confirmation.lines, ({ text }) => text === '0' && shownMs < COUNT_BEGINS_MS);
  if (isResult(outcome)) return { ...improveLines(screen, outcome.lines, lines), discard: 'no-play' };
  if (isWin && unrecorded) return { status: 'settled', doubt: unrecorded };
  return { status: openIf(mayChange(screen, lines)), count: lines };
}

/** A number may still be counting up, for as long as its screen is shown. */
function mayChange(screen: KnownScreen, lines: ScanResult['lines']): boolean {
  return awaitsLine(lines) || screen.lines.some(({ target }) => target.number);
}

function decideUnconfirmed(cause: Cause, { isHeaderListed }: Confirmation, circumstances: Circumstances): Ruling {
  const { screen, outcome, confirmed } = circumstances;
  // Beside a confirmed screen, a mere resemblance to another is their shared layout.
  if (confirmed.length > 0 && !isHeaderListed) return SETTLED;
  if (cause === 'flash' || cause === 'differs' || screen.result === 'loss') {
    const isExplained = isResult(outcome) || confirmed.length > 0;
    return { status: openIf(cause !== 'differs'), discard: isExplained ? undefined : cause };
  }
  if (!outcome) return { status: 'open', doubt: cause };
  // Its numbers may go on counting while its header cannot be confirmed.
  if (['hidden', 'likely'].includes(cause) && isResult(outcome) && screen.lines.some(({ target }) => target.number)) {
    return { status: 'open', amend: markCounting(screen, outcome.lines, () => true) };
  }
  return { status: openIf(!isResult(outcome) || mayChange(screen, outcome.lines)) };
}

/** A screen that has counted never counts again before more play, but its lines may become clearer, and its numbers go on. */
function improveLines(screen: KnownScreen, counted: ScanResult['lines'], read: ScanResult['lines']): Ruling {
  if (!mayChange(screen, counted)) return SETTLED;
  const lines = counted.map((before, n) => {
    const now = read[n];
    if (now && screen.lines[n]?.target.number) {
      if (isLegible(now))
        return now.text === before.text && now.mayHaveChanged === before.mayHaveChanged ? before : now;
      if (isLegible(before)) return followedBy(before, now);
    }
    return now && clarity(now) > clarity(before) ? now : before;
  });
  if (lines.every((line, n) => line === counted[n])) return { status: 'open' };
  return { status: openIf(mayChange(screen, lines)), count: lines };
}

/** Legible lines rank alike, so the first stands: a counter may move on to the next level under the same header. */
function clarity({ kind, raw }: Reading): number {
  return { listed: 4, sibling: 4, respelled: 3, near: 3, other: raw === '' ? 0 : 2, illegible: 1 }[kind];
}
