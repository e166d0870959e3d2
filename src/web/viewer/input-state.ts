import { type Action, readAction } from '../../model/actions.js';
import { countEarlier, type PlacedInput } from '../../model/position.js';

/** The keyboard and the pointer, as the inputs so far leave them. */
export interface InputState {
  /** Keys and buttons that are down, in the order in which they went down. */
  held: Set<string>;
  pointer: { x: number; y: number } | null;
}

/** Unlike a game, this passes over text that is no action, or whose key or position no desktop has. */
function readShownAction(text: string): Action<string> | undefined {
  const action = readAction(text);
  if (!action || 'key' in action) return action && action.key.length <= 20 ? action : undefined;
  return [action.x, action.y].every((each) => each >= 0 && each < 100_000) ? action : undefined;
}

function apply(state: InputState, action: Action<string> | undefined): void {
  if (!action) return;
  if ('x' in action) state.pointer = { x: action.x, y: action.y };
  if (action.verb === 'move') return;
  const control = 'key' in action ? action.key : `${action.button} button`;
  if (action.verb === 'down' || action.verb === 'press') state.held.add(control);
  else state.held.delete(control);
}

/** Gives the state at any position. It is quickest going forwards. */
export function followInputs(inputs: readonly PlacedInput[]): (position: number) => InputState {
  const actions = inputs.map(({ action }) => readShownAction(action));
  let state: InputState = { held: new Set(), pointer: null };
  let next = 0;
  return (position) => {
    const count = countEarlier(inputs, position);
    if (count < next) {
      state = { held: new Set(), pointer: null };
      next = 0;
    }
    for (; next < count; next++) apply(state, actions[next]);
    return state;
  };
}

/** An action with its name, in a game that takes numbers. */
export function nameAction(action: string, names: readonly string[] = []): string {
  const name = /^\d+$/.test(action) ? names[Number(action)] : undefined;
  return name === undefined ? action : `${action} (${name})`;
}
