import type { Input } from '../model/engine.js';

/** The keyboard and the pointer, as the inputs so far leave them. */
export interface Hands {
  /** Keys and buttons that are down, in the order in which they went down. */
  held: Set<string>;
  pointer: { x: number; y: number } | null;
}

const KEY = /^(down|up) (\S{1,20})$/;
const POINTER = /^(move|press|release)( right)? (\d{1,5}) (\d{1,5})$/;

/** Follows inputs forwards in time. Unlike a game, it passes over an action that it does not know. */
export function followHands(inputs: readonly Input[]): (position: number) => Hands {
  let hands: Hands = { held: new Set(), pointer: null };
  let next = 0;
  const set = (control: string, down: boolean) => (down ? hands.held.add(control) : hands.held.delete(control));
  return (position) => {
    if ((inputs[next - 1]?.tick ?? -1) >= position) [hands, next] = [{ held: new Set(), pointer: null }, 0];
    for (let input = inputs[next]; input && input.tick < position; input = inputs[++next]) {
      const [, turn, key] = KEY.exec(input.action) ?? [];
      if (key) set(key, turn === 'down');
      const [, verb, right, x, y] = POINTER.exec(input.action) ?? [];
      if (verb) hands.pointer = { x: Number(x), y: Number(y) };
      if (verb && verb !== 'move') set(right ? 'right button' : 'left button', verb === 'press');
    }
    return hands;
  };
}

/** An action with its name, in a game that takes numbers. */
export function nameAction(action: string, names: readonly string[] = []): string {
  const name = /^\d+$/.test(action) ? names[Number(action)] : undefined;
  return name === undefined ? action : `${action} (${name})`;
}
