import { type Action, type Button, KEYS, type Key } from './actions.js';

export interface Point {
  x: number;
  y: number;
}

/** What a game sees of the keyboard and the pointer at an update. */
export interface Controls {
  /** Null until the first pointer action. */
  pointer: Point | null;
  held: Set<Key | Button>;
  /** What went down since the last update, in order, even if it is up again. */
  pressed: Set<Key | Button>;
}

/** What a solver wants to hold for its next turn. It lets go of everything else. */
export interface Grip {
  pointer?: Point;
  hold?: (Key | Button)[];
  /** A key to press and let go within one tick. */
  flick?: Key;
}

export function freshControls(): Controls {
  return { pointer: null, held: new Set(), pressed: new Set() };
}

export function applyAction(controls: Controls, action: Action): void {
  if ('x' in action) controls.pointer = { x: action.x, y: action.y };
  if (action.verb === 'move') return;
  const control = 'key' in action ? action.key : action.button;
  if (action.verb === 'up' || action.verb === 'release') {
    controls.held.delete(control);
  } else if (!controls.held.has(control)) {
    controls.held.add(control);
    controls.pressed.add(control);
  }
}

/** Where the button went down since the last update, if it did. */
export function clickOf(controls: Controls, button: Button = 'left'): Point | null {
  return controls.pressed.has(button) ? controls.pointer : null;
}

/** -1, 0 or 1, from two opposite keys. */
export function axisOf(keys: ReadonlySet<Key | Button>, less: Key, more: Key): number {
  return Number(keys.has(more)) - Number(keys.has(less));
}

/** A grip that presses a key or button anew, which takes a turn of letting go if it is still down. */
export function tap(controls: Controls, control: Key | Button): Grip {
  return controls.held.has(control) ? {} : { hold: [control] };
}

export function clickAt(controls: Controls, pointer: Point, button: Button = 'left'): Grip {
  return { pointer, ...tap(controls, button) };
}

/** The actions that lead from the controls to the grip. */
export function actionsToward(controls: Controls, { pointer, hold = [], flick }: Grip): Action[] {
  const actions: Action[] = [];
  const changes = (control: Key | Button) => hold.includes(control) !== controls.held.has(control);
  if (pointer && (pointer.x !== controls.pointer?.x || pointer.y !== controls.pointer.y)) {
    actions.push({ verb: 'move', x: pointer.x, y: pointer.y });
  }
  for (const key of KEYS) {
    if (changes(key)) actions.push({ verb: hold.includes(key) ? 'down' : 'up', key });
  }
  if (flick) actions.push({ verb: 'down', key: flick }, { verb: 'up', key: flick });
  const at = pointer ?? controls.pointer;
  for (const button of ['left', 'right'] as const) {
    if (at && changes(button)) {
      actions.push({ verb: hold.includes(button) ? 'press' : 'release', button, x: at.x, y: at.y });
    }
  }
  return actions;
}
