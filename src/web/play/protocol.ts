// What the `play` page and its server say to each other. Nothing here holds a seed, or an episode's id, which has one.
import type { Pace } from '../../model/pace.js';

/** What a person is told before they start a game. */
export interface Brief {
  instructions: string;
  /** What each digit key does, in a game that lists its actions. */
  actions: string[] | undefined;
  screen: { width: number; height: number };
  /** The keys that the game has. Null for one that takes any key, the wheel and a locked pointer. */
  keys: readonly string[] | null;
  limitTicks: number | undefined;
  /** Present for a real program, which has a time budget and no ticks of its own. */
  trial?: { secondsLeft: number };
}

export interface GameResult {
  /** A trial of a real program is `played`, since only `verify` grades it. */
  outcome: 'won' | 'lost' | 'finished' | 'unfinished' | 'played' | 'not-started';
  /** From 0 to 1. */
  score: number | null;
}

export interface RunView {
  player: string;
  rubric: string;
  pace: Pace;
  hasGallery: boolean;
  /** One for each episode. A held-out game has its alias. */
  games: { name: string; result: GameResult | null }[];
}

/** A game goes from `loading` to `ended`, and the last one to `done`. */
export type Stage = 'loading' | 'ready' | 'playing' | 'sealing' | 'ended' | 'done';

/** The server sends all of it at each change, so a tab that has just opened needs no history. */
export interface View {
  run: RunView;
  /** The place in `run.games` of the game that the stage is of. */
  at: number;
  stage: Stage;
  brief: Brief | null;
  /** When the game was started, in milliseconds since 1970. */
  startedAt?: number;
}

export type PageMessage =
  | { type: 'act'; actions: string[] }
  /** `seen` says that a picture has been painted, and so that there is room for another. */
  | { type: 'start' | 'turn' | 'give-up' | 'next' | 'seen' };

/** A picture is a binary message: its tick in this many bytes, then a PNG unless nothing has changed. */
export const TICK_BYTES = 4;

/** The code with which a tab's socket is closed when another tab opens. */
export const REPLACED = 4000;

export const SOCKET_PATH = 'socket';
