import type { Input } from '../model/engine.js';
import { countBefore } from './moment.js';

/** The keyboard and the pointer, as the inputs so far leave them. */
export interface Hands {
  /** Keys and buttons that are down, in the order in which they went down. */
  held: Set<string>;
  pointer: { x: number; y: number } | null;
}

const KEY = /^(down|up) (\S{1,20})$/;
const POINTER = /^(move|press|release)( right)? (\d{1,5}) (\d{1,5})$/;

interface Gesture extends Partial<Pick<Hands, 'pointer'>> {
  control?: string;
  down?: boolean;
}

/** Unlike a game, this passes over an action that it does not know. */
function gestureOf(action: string): Gesture {
  const [, turn, key] = KEY.exec(action) ?? [];
  if (key) return { control: key, down: turn === 'down' };
  const [, verb, right, x, y] = POINTER.exec(action) ?? [];
  if (!verb) return {};
  const pointer = { x: Number(x), y: Number(y) };
  return verb === 'move'
    ? { pointer }
    : { pointer, control: right ? 'right button' : 'left button', down: verb === 'press' };
}

/** Gives the hands as they are at any position. It is quickest going forwards. */
export function followHands(inputs: readonly Input[]): (position: number) => Hands {
  const gestures = inputs.map(({ action }) => gestureOf(action));
  let hands: Hands = { held: new Set(), pointer: null };
  let next = 0;
  return (position) => {
    const count = countBefore(inputs, position);
    if (count < next) [hands, next] = [{ held: new Set(), pointer: null }, 0];
    for (; next < count; next++) {
      const { pointer, control, down } = gestures[next] ?? {};
      if (pointer) hands.pointer = pointer;
      if (control) hands.held[down ? 'add' : 'delete'](control);
    }
    return hands;
  };
}

/** An action with its name, in a game that takes numbers. */
export function nameAction(action: string, names: readonly string[] = []): string {
  const name = /^\d+$/.test(action) ? names[Number(action)] : undefined;
  return name === undefined ? action : `${action} (${name})`;
}
