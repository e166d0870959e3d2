import { countEarlier, type PlacedInput } from '../../model/position.js';

/** The keyboard and the pointer, as the inputs so far leave them. */
export interface InputState {
  /** Keys and buttons that are down, in the order in which they went down. */
  held: Set<string>;
  pointer: { x: number; y: number } | null;
}

const KEY = /^(down|up) (\S{1,20})$/;
const POINTER = /^(move|press|release)( right)? (\d{1,5}) (\d{1,5})$/;

interface InputChange extends Partial<Pick<InputState, 'pointer'>> {
  control?: string;
  down?: boolean;
}

/** Unlike a game, this passes over an action that it does not know. */
function readChange(action: string): InputChange {
  const [, turn, key] = KEY.exec(action) ?? [];
  if (key) return { control: key, down: turn === 'down' };
  const [, verb, right, x, y] = POINTER.exec(action) ?? [];
  if (!verb) return {};
  const pointer = { x: Number(x), y: Number(y) };
  return verb === 'move'
    ? { pointer }
    : { pointer, control: right ? 'right button' : 'left button', down: verb === 'press' };
}

/** Gives the state at any position. It is quickest going forwards. */
export function followInputs(inputs: readonly PlacedInput[]): (position: number) => InputState {
  const changes = inputs.map(({ action }) => readChange(action));
  let state: InputState = { held: new Set(), pointer: null };
  let next = 0;
  return (position) => {
    const count = countEarlier(inputs, position);
    if (count < next) {
      state = { held: new Set(), pointer: null };
      next = 0;
    }
    for (; next < count; next++) {
      const { pointer, control, down } = changes[next] ?? {};
      if (pointer) state.pointer = pointer;
      if (control) state.held[down ? 'add' : 'delete'](control);
    }
    return state;
  };
}

/** An action with its name, in a game that takes numbers. */
export function nameAction(action: string, names: readonly string[] = []): string {
  const name = /^\d+$/.test(action) ? names[Number(action)] : undefined;
  return name === undefined ? action : `${action} (${name})`;
}
