import { isKey, type Key } from '../model/actions.js';
import { loadX11 } from './x11.js';

/** The keysyms of those of `KEYS` that are no letter or digit. The first is the one to send. */
const KEYSYMS_OF: Partial<Record<Key, string[]>> = {
  SPACE: ['space'],
  ENTER: ['Return', 'KP_Enter'],
  BACKSPACE: ['BackSpace'],
  ESC: ['Escape'],
  UP: ['Up'],
  DOWN: ['Down'],
  LEFT: ['Left'],
  RIGHT: ['Right'],
  SHIFT: ['Shift_L', 'Shift_R'],
};

/** Short names that xdotool takes, and some that models often write. */
const ALIASES = new Map(
  Object.entries({
    alt: 'Alt_L',
    ctrl: 'Control_L',
    control: 'Control_L',
    meta: 'Meta_L',
    super: 'Super_L',
    cmd: 'Super_L',
    shift: 'Shift_L',
    enter: 'Return',
    esc: 'Escape',
    del: 'Delete',
    pageup: 'Prior',
    pagedown: 'Next',
    arrowup: 'Up',
    arrowdown: 'Down',
    arrowleft: 'Left',
    arrowright: 'Right',
  }),
);

/** The symbols of a US keyboard that need Shift, and the key under each. */
const SHIFTED = '~!@#$%^&*()_+{}|:"<>?';
const UNSHIFTED = "`1234567890-=[]\\;',./";
/** Outside Latin-1, a character's keysym is this plus its code point. */
const UNICODE = 0x1000000;

const CODES = new Map(
  Object.entries(loadX11().keySyms).flatMap(([name, { code }]) =>
    name.startsWith('XK_') ? [[name.slice(3), code]] : [],
  ),
);
// Reversed, so that a keysym with several names keeps its first.
const NAMES = new Map([...CODES].reverse().map(([name, code]) => [code, name]));
const CODES_IN_ANY_CASE = new Map([...CODES].map(([name, code]) => [name.toLowerCase(), code]));
const OWN_NAMES = new Map(Object.entries(KEYSYMS_OF).flatMap(([key, names]) => names.map((name) => [name, key])));

/** The name that a key has in an action. */
export function keyOfKeysym(keysym: number): string {
  const name = NAMES.get(keysym) ?? `0x${keysym.toString(16)}`;
  return /^[a-z]$/.test(name) ? name.toUpperCase() : (OWN_NAMES.get(name) ?? name);
}

/** The keysym to send for the key of an action. Undefined if it names none. */
export function keysymOfKey(key: string): number | undefined {
  if (/^0x[0-9a-f]{1,8}$/.test(key)) return Number(key);
  return CODES.get(isKey(key) ? (KEYSYMS_OF[key]?.[0] ?? key.toLowerCase()) : key);
}

/** The keys to hold together for a keysym, on a US keyboard. */
function chordOf(keysym: number): string[] {
  const character = keysym < 0x80 ? String.fromCharCode(keysym) : '\0';
  const under = /[A-Z]/.test(character) ? character : UNSHIFTED[SHIFTED.indexOf(character)];
  return under === undefined ? [keyOfKeysym(keysym)] : ['SHIFT', keyOfKeysym(under.charCodeAt(0))];
}

/** The keys that type a character. Undefined for a control character that has none. */
export function keysOfCharacter(character: string): string[] | undefined {
  if (/\p{Cc}|\p{Cs}/u.test(character)) return { '\n': ['ENTER'], '\t': ['Tab'], '\b': ['BACKSPACE'] }[character];
  const point = character.codePointAt(0) ?? 0;
  return chordOf(point < 0x100 ? point : UNICODE + point);
}

/** The keys for one name in xdotool's spelling, such as `Return`, `ctrl` or `A`. Undefined if it names none. */
export function keysOfName(name: string): string[] | undefined {
  if ([...name].length === 1) return keysOfCharacter(name);
  const keysym = CODES.get(ALIASES.get(name.toLowerCase()) ?? name) ?? CODES_IN_ANY_CASE.get(name.toLowerCase());
  return keysym === undefined ? undefined : chordOf(keysym);
}

/** The keys of a combination such as `ctrl+s`. Undefined if a part names none. */
export function keysOfChord(text: string): string[] | undefined {
  const keys = namesInChord(text).map(keysOfName);
  return keys.every((each) => each !== undefined) ? [...new Set(keys.flat())] : undefined;
}

export const namesInChord = (text: string) => text.split(/(?<=[^+])\+(?=.)/);

/** The keys for each character of a text. Undefined if one has none. */
export function keysOfText(text: string): string[][] | undefined {
  const chords = [...text].map(keysOfCharacter);
  return chords.every((each) => each !== undefined) ? chords : undefined;
}

/** One keysym for all that stand for the same key: a letter in either case, or a character by its code point. */
export function plainKeysym(keysym: number): number {
  const latin = keysym >= UNICODE && keysym < UNICODE + 0x100 ? keysym - UNICODE : keysym;
  return latin >= 0x41 && latin <= 0x5a ? latin + 0x20 : latin;
}

/** The one name of a key, however an action spells it. */
export function plainKey(key: string): string {
  const keysym = keysymOfKey(key);
  return keysym === undefined ? key : keyOfKeysym(plainKeysym(keysym));
}

/** The keypad's keys that move the cursor, in the order of the digits that they give under Num Lock. */
const KEYPAD = ['Insert', 'End', 'Down', 'Next', 'Left', 'Begin', 'Right', 'Home', 'Up', 'Prior'].map(
  (name) => `KP_${name}`,
);

/** What a game may take a key for, in ASCII and lower case. Under Shift it may go by the symbol, or by the key. */
export function charactersOfKey(key: string, isShifted: boolean): string {
  const keysym = keysymOfKey(key) ?? 0;
  if (KEYPAD.includes(key)) return `${KEYPAD.indexOf(key)}`;
  // The keypad's keysyms for * + , - . / and the digits end in their ASCII codes.
  const code = keysym >= 0xffaa && keysym <= 0xffb9 ? keysym & 0x7f : keysym;
  if (code < 0x20 || code > 0x7e) return '';
  const character = String.fromCharCode(code);
  return ((isShifted && SHIFTED[UNSHIFTED.indexOf(character)]) || '') + character;
}
