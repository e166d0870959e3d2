import { EvidenceError } from '../model/errors.js';
import { clip } from '../model/wording.js';
import { HEIGHT, WIDTH } from './screen.js';

// biome-ignore format: a row for each kind of key
export const KEYS = [
  'A', 'B', 'C', 'D', 'E', 'F', 'G', 'H', 'I', 'J', 'K', 'L', 'M',
  'N', 'O', 'P', 'Q', 'R', 'S', 'T', 'U', 'V', 'W', 'X', 'Y', 'Z',
  '0', '1', '2', '3', '4', '5', '6', '7', '8', '9',
  'SPACE', 'ENTER', 'BACKSPACE', 'ESC', 'UP', 'DOWN', 'LEFT', 'RIGHT', 'SHIFT',
] as const;

export type Key = (typeof KEYS)[number];
export type Button = 'left' | 'right';

export type Action =
  | { verb: 'move'; x: number; y: number }
  | { verb: 'press' | 'release'; button: Button; x: number; y: number }
  | { verb: 'down' | 'up'; key: Key };

const KEY_NAMES = new Map<string | undefined, Key>(KEYS.map((key) => [key, key]));
const KEY_ACTION = /^(down|up) ([A-Z0-9]+)$/;
const POINTER_ACTION = /^(?:move|(press|release)( right)?) (0|[1-9]\d{0,2}) (0|[1-9]\d{0,2})$/;

export function isKey(name: string): name is Key {
  return KEY_NAMES.has(name);
}

/**
 * Reads one action. Each action has exactly one spelling, which `formatAction` writes.
 * @throws EvidenceError (`bad-input`) for any other text, and for a position off the screen.
 */
export function parseAction(text: string): Action {
  const pointer = POINTER_ACTION.exec(text);
  if (pointer) {
    const [, verb, right] = pointer;
    const x = Number(pointer[3]);
    const y = Number(pointer[4]);
    if (x >= WIDTH || y >= HEIGHT) {
      throw refusal(text, `is off the screen. X runs from 0 to ${WIDTH - 1}, and Y from 0 to ${HEIGHT - 1}`);
    }
    if (verb === 'press' || verb === 'release') return { verb, button: right ? 'right' : 'left', x, y };
    return { verb: 'move', x, y };
  }
  const keyboard = KEY_ACTION.exec(text);
  if (!keyboard) {
    const forms = '"move X Y", "press [right] X Y", "release [right] X Y", "down KEY" or "up KEY"';
    throw refusal(text, `is not an action. Use ${forms}, with whole numbers and keys in capitals`);
  }
  const key = KEY_NAMES.get(keyboard[2]);
  if (!key) throw refusal(text, `names no key. Use A to Z, 0 to 9, ${KEYS.slice(KEYS.indexOf('SPACE')).join(', ')}`);
  return { verb: keyboard[1] === 'down' ? 'down' : 'up', key };
}

export function formatAction(action: Action): string {
  if ('key' in action) return `${action.verb} ${action.key}`;
  const right = action.verb !== 'move' && action.button === 'right' ? ' right' : '';
  return `${action.verb}${right} ${action.x} ${action.y}`;
}

function refusal(text: string, cause: string): EvidenceError {
  const shown = clip(text, 60, '...');
  return new EvidenceError('bad-input', `${JSON.stringify(shown)} ${cause}.`);
}
