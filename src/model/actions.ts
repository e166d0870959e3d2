import type { Input } from './engine.js';

/** The keys that the built-in games and Minigames Benchmark have. A desktop may have others. */
// biome-ignore format: a row for each kind of key
export const KEYS = [
  'A', 'B', 'C', 'D', 'E', 'F', 'G', 'H', 'I', 'J', 'K', 'L', 'M',
  'N', 'O', 'P', 'Q', 'R', 'S', 'T', 'U', 'V', 'W', 'X', 'Y', 'Z',
  '0', '1', '2', '3', '4', '5', '6', '7', '8', '9',
  'SPACE', 'ENTER', 'BACKSPACE', 'ESC', 'UP', 'DOWN', 'LEFT', 'RIGHT', 'SHIFT',
] as const;

export type Key = (typeof KEYS)[number];
export type Button = 'left' | 'right';

export type Action<KeyName extends string = Key> =
  | { verb: 'move'; x: number; y: number }
  | { verb: 'press' | 'release'; button: Button; x: number; y: number }
  | { verb: 'down' | 'up'; key: KeyName };

export type Direction = 'up' | 'down' | 'left' | 'right';

/**
 * All that a keyboard and pointer can do. A key outside `KEYS` has its X keysym's name, such as `Tab` or `comma`.
 * `scroll` is one notch of the wheel. A position is where `DeviceState` has the pointer, so a host whose game has
 * grabbed the pointer moves it only where the two differ.
 */
export type DesktopAction =
  | Action<string>
  | { verb: 'press' | 'release'; button: 'middle'; x: number; y: number }
  | { verb: 'scroll'; direction: Direction; x: number; y: number }
  | { verb: 'move-by'; dx: number; dy: number };

const KEY_NAMES = new Set<string>(KEYS);
const KEY_ACTION = /^(down|up) (\S+)$/;
const POINTER_ACTION = /^(?:move|(press|release)( right)?) (-?(?:0|[1-9]\d{0,8})) (-?(?:0|[1-9]\d{0,8}))$/;
const DESKTOP_ACTION =
  /^((?:press|release) middle|scroll (?:up|down|left|right)|move-by) (0|-?[1-9]\d{0,8}) (0|-?[1-9]\d{0,8})$/;

export function isKey(name: string): name is Key {
  return KEY_NAMES.has(name);
}

/** Reads an action with any key and any position, for the caller to hold to its own. Other text gives undefined. */
export function readAction(text: string): Action<string> | undefined {
  const pointer = POINTER_ACTION.exec(text);
  if (pointer) {
    const [, verb, right] = pointer;
    const x = Number(pointer[3]);
    const y = Number(pointer[4]);
    if (verb === 'press' || verb === 'release') return { verb, button: right ? 'right' : 'left', x, y };
    return { verb: 'move', x, y };
  }
  const [, verb, key] = KEY_ACTION.exec(text) ?? [];
  return key === undefined ? undefined : { verb: verb === 'down' ? 'down' : 'up', key };
}

/** `readAction`, and also the middle button, the wheel and relative moves. */
export function readDesktopAction(text: string): DesktopAction | undefined {
  const [, words = '', first, second] = DESKTOP_ACTION.exec(text) ?? [];
  const [verb, detail] = words.split(' ');
  const [x, y] = [Number(first), Number(second)];
  if (verb === 'move-by') return { verb, dx: x, dy: y };
  if (verb === 'scroll') return { verb, direction: detail as Direction, x, y };
  return verb === 'press' || verb === 'release' ? { verb, button: 'middle', x, y } : readAction(text);
}

export function formatAction(action: DesktopAction): string {
  if ('key' in action) return `${action.verb} ${action.key}`;
  if (action.verb === 'move-by') return `move-by ${action.dx} ${action.dy}`;
  if (action.verb === 'scroll') return `scroll ${action.direction} ${action.x} ${action.y}`;
  const button = action.verb === 'move' || action.button === 'left' ? '' : ` ${action.button}`;
  return `${action.verb}${button} ${action.x} ${action.y}`;
}

/** The lines of `inputs.txt`. */
export function formatInputs(inputs: readonly Input[]): string {
  return inputs.map(({ tick, action }) => `${tick} ${action}\n`).join('');
}
