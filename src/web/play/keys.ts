const sided = (code: string, keysym: string) => [
  [`${code}Left`, `${keysym}_L`],
  [`${code}Right`, `${keysym}_R`],
];

/** The name in an action of each key that is no letter, digit or function key, by its `KeyboardEvent.code`. */
// biome-ignore format: a row for each kind of key
export const NAMED_KEYS: Record<string, string> = {
  Space: 'SPACE', Enter: 'ENTER', NumpadEnter: 'ENTER', Backspace: 'BACKSPACE', Escape: 'ESC',
  ArrowUp: 'UP', ArrowDown: 'DOWN', ArrowLeft: 'LEFT', ArrowRight: 'RIGHT', ShiftLeft: 'SHIFT', ShiftRight: 'SHIFT',
  Tab: 'Tab', CapsLock: 'Caps_Lock', NumLock: 'Num_Lock', ScrollLock: 'Scroll_Lock', Pause: 'Pause', ContextMenu: 'Menu',
  Insert: 'Insert', Delete: 'Delete', Home: 'Home', End: 'End', PageUp: 'Prior', PageDown: 'Next',
  Backquote: 'grave', Minus: 'minus', Equal: 'equal', BracketLeft: 'bracketleft', BracketRight: 'bracketright',
  Backslash: 'backslash', Semicolon: 'semicolon', Quote: 'apostrophe', Comma: 'comma', Period: 'period', Slash: 'slash',
  NumpadAdd: 'KP_Add', NumpadSubtract: 'KP_Subtract', NumpadMultiply: 'KP_Multiply', NumpadDivide: 'KP_Divide',
  NumpadDecimal: 'KP_Decimal',
  ...Object.fromEntries([...sided('Control', 'Control'), ...sided('Alt', 'Alt'), ...sided('Meta', 'Super')]),
};

/**
 * The name that a key has in an action. A Latin letter is the one on its cap, whatever the layout, since a game may
 * ask for a word. Any other key goes by its place, so that Shift does not turn 1 into another key.
 */
export function keyName({ key, code }: Pick<KeyboardEvent, 'key' | 'code'>): string | undefined {
  if (/^[a-z]$/i.test(key)) return key.toUpperCase();
  const [, letter, digit, functionKey] = /^(?:Key([A-Z])|(?:Digit|Numpad)(\d)|(F\d\d?))$/.exec(code) ?? [];
  return letter ?? digit ?? functionKey ?? NAMED_KEYS[code];
}
