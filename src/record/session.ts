import type { Frame } from '../model/engine.js';
import type { Ending } from '../model/generated/episode.js';
import type { ObservationLine } from '../model/generated/observation.js';
import type { Pace } from '../model/pace.js';

/** All that an agent is told on a turn. */
export interface Observation extends Omit<ObservationLine, 'protocol' | 'image_png'> {
  frame: Frame;
}

/** A frame that was taken from an X display also has that display's own pixels, which cost nothing to convert. */
export interface WatchedFrame extends Frame {
  bgr0?: Buffer;
}

/** What a player may know before the clock starts. */
export interface Briefing {
  game: string;
  instructions: string;
  /** The names of its actions, for a game that takes one index a turn and not the keyboard and pointer. */
  actions: string[] | undefined;
  pace: Pace;
  screen: { width: number; height: number };
  /** The keys of a game that has only them and two buttons. Null for one that takes every `DesktopAction`. */
  keys: readonly string[] | null;
  /** The tick at which the game ends, if it has not ended before. */
  limitTicks?: number;
  /** Present for a real program, which has a time budget and no ticks of its own. */
  trial?: { secondsLeft: number; isResumed: boolean };
}

/**
 * What the referee times, which decides what is sealed.
 * - `responses`: each `act` is the one reply to an `observe`, and each pair is logged as a decision with its time.
 * - `episode`: inputs come at any moment, and each is logged at its tick. No response time is known.
 * - `none`: the caller keeps its own time, and the game moves only by `advance`.
 */
export type Timing = 'responses' | 'episode' | 'none';

/**
 * One episode as a player sees it, and all that a connection is given. Only `observe` returns anything, so the
 * game may be on another machine. Once the episode has ended, every call does nothing.
 */
export interface PlaySession {
  readonly ended: Promise<Ending>;
  /** The picture now, or null after the end. The frame's bytes may change at the next `await`. */
  observe(): Promise<Observation | null>;
  /**
   * Applies actions before the next update. One that the game refuses ends the episode. Where the timing is `episode`,
   * any `DesktopAction` may be given, and those that the game does not have are ignored.
   */
  act(actions: readonly string[]): void;
  /** Lets a turn pass: N ticks at `ticks:N`, and on a clock the wait for the next tick. */
  advance(): Promise<void>;
  /** Hears of the picture now and after each move, until its result is called. Not where responses are timed. */
  watch(listener: (frame: WatchedFrame, tick: number) => void): () => void;
  /** Ends the episode by the player's fault. Where responses are timed, it takes the place of a reply. */
  fail(fault: Ending): void;
  /** Says that the player has gone. It is `fail` for a game that waits, and one on a clock runs on to its end. */
  leave(why: Ending): void;
}

const LONGEST_CAUSE = 300;

/** An ending whose cause is fit to be sealed, whatever a player put in it. */
export function playerFault(how: Ending['how'], cause: string): Ending {
  // Through UTF-8, so that half a surrogate pair in what the agent wrote does not reach the sheet.
  const letters = [...Buffer.from(cause.slice(0, 2 * LONGEST_CAUSE + 1)).toString()];
  const more = letters.length > LONGEST_CAUSE ? '...' : '';
  return { how, cause: letters.slice(0, LONGEST_CAUSE).join('') + more };
}
