import type { GameInfo } from '../model/engine.js';
import type { Canvas } from './canvas.js';
import type { Controls, Grip } from './controls.js';
import type { Random } from './random.js';

export type Ending = 'won' | 'lost';

/** How to search a game whose `update` changes no array or object within its state. */
export interface Foresight<State> {
  /** What a player might do with a turn. */
  grips: readonly Grip[];
  /** How many turns to look ahead. */
  turns: number;
  /** Less is nearer to a win. */
  cost(state: State): number;
}

/** A game. Its state is plain data that holds only whole numbers, and only `update` changes it. */
export interface Game<State> extends GameInfo {
  /** Whether it is played with the pointer, and so shows the cursor. */
  pointer: boolean;
  start(random: Random): State;
  /** Plays one tick, and says so if that ends the game. */
  update(state: State, controls: Controls): Ending | undefined;
  /** Draws everything below the top bar. */
  draw(state: State, canvas: Canvas): void;
  /** The progress that the top bar shows. */
  status(state: State): string;
  /** What to hold for the next `ticks` ticks in order to win. */
  solve(state: State, controls: Controls, ticks: number): Grip;
  /** Takes the place of `solve` for long turns. */
  foresight?: Foresight<State>;
}
