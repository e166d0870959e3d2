// Whether keys may have typed a code. A game's own reading of them is unknown, so every likely one is tried.
import { readDesktopAction } from '../model/actions.js';
import type { InputEvent } from '../model/generated/input-event.js';
import type { CheatCode } from '../model/generated/rubric-saves.js';
import { charactersOfKey, keysOfChord, keysOfText, plainKey } from '../system/x11-keys.js';

/** A key going down, or a click. `characters` is what it may have typed, in lower case, the likeliest first. */
interface Stroke {
  key: string;
  characters: string;
}

/** These are held or pressed all through honest play, and take no text away from the game. */
const MOVEMENT = /^(SHIFT|UP|DOWN|LEFT|RIGHT|(Control|Alt|Meta|Super)_[LR]|Caps_Lock|Num_Lock)$/;
const MODIFIER = /^(Control|Alt|Meta|Super)_[LR]$/;
const ERASING = ['BACKSPACE', 'Delete', 'KP_Delete'];
const CLICK: Stroke = { key: 'click', characters: '' };
/** A console may finish a word from this much of it. */
const COMPLETED_FROM = 3;
const LONGEST_LINE = 256;

const isLetter = ({ characters }: Stroke) => /^[a-z]/.test(characters);
const mayOpenOrClose = (stroke: Stroke) => !/^[a-z0-9 ]/.test(stroke.characters) && !MOVEMENT.test(stroke.key);

/**
 * Follows a code through keys that a game might not count, however long they take. Anything but a letter is passed
 * over. Letters are passed over where they are erased, or lie between two keys that could open and close a menu.
 * Each mask has bit n set where n characters may have been typed.
 */
function followCode(text: string): (stroke: Stroke) => boolean {
  const code = [...text.toLowerCase()];
  const places = new Map<string, bigint>();
  for (const [at, character] of code.entries())
    places.set(character, (places.get(character) ?? 0n) | (1n << BigInt(at)));
  let [typed, inMenu, toErase] = [0n, 0n, 0n];
  return (stroke) => {
    if (stroke.key === 'Tab' && typed >> BigInt(Math.max(COMPLETED_FROM, code.length >> 1)) > 0n) return true;
    const fitting = [...stroke.characters].reduce((mask, character) => mask | (places.get(character) ?? 0n), 0n);
    const longer = ((typed | 1n) & fitting) << 1n;
    toErase |= typed;
    if (isLetter(stroke)) typed = 0n;
    if (ERASING.includes(stroke.key)) typed |= toErase;
    if (stroke.key === 'ENTER') toErase = 0n;
    if (mayOpenOrClose(stroke)) {
      typed |= inMenu;
      inMenu = typed;
    }
    typed |= longer;
    return typed >> BigInt(code.length) > 0n;
  };
}

/** Gives the line that a text field would hold after each key, in which a code can be typed in any order. */
function followLine(): (stroke: Stroke) => string {
  let [before, after] = ['', ''];
  const edits: Record<string, () => [string, string]> = {
    LEFT: () => [before.slice(0, -1), before.slice(-1) + after],
    RIGHT: () => [before + after.slice(0, 1), after.slice(1)],
    Home: () => ['', before + after],
    End: () => [before + after, ''],
    BACKSPACE: () => [before.slice(0, -1), after],
    Delete: () => [before, after.slice(1)],
    ENTER: () => ['', ''],
  };
  const KEYPAD: Record<string, string> = { KP_Left: 'LEFT', KP_Right: 'RIGHT', KP_Home: 'Home', KP_End: 'End' };
  return ({ key, characters }) => {
    [before, after] = edits[KEYPAD[key] ?? key]?.() ?? [before + characters.slice(0, 1), after];
    [before, after] = [before.slice(-LONGEST_LINE), after.slice(0, LONGEST_LINE)];
    return before + after;
  };
}

/** A harness's log is in its own terms. Those of xdotool and of computer-use tools are turned into ours. */
function asActions(action: InputEvent['action']): string[] {
  const given = typeof action === 'string' ? action : `${action.action ?? action.type ?? action.name} ${action.text}`;
  const [, verb, text = ''] = /^(type|key|hold_key|key_down|keydown) (.+)$/s.exec(given) ?? [];
  if (verb === undefined) return [given];
  const chords =
    verb === 'type' ? [...text].flatMap((each) => keysOfText(each) ?? []) : text.split(' ').map(keysOfChord);
  return chords.flatMap((keys = []) => [...keys.map((key) => `down ${key}`), ...keys.map((key) => `up ${key}`)]);
}

function followKeyboard(): (text: string) => Stroke[] {
  const held = new Set<string>();
  return (text) => {
    const action = readDesktopAction(text);
    if (action?.verb === 'press') return [CLICK];
    if (!action || !('key' in action)) return [];
    const key = plainKey(action.key);
    if (key === 'SHIFT' || MODIFIER.test(key)) held[action.verb === 'down' ? 'add' : 'delete'](key);
    if (action.verb === 'up') return [];
    const stroke = { key, characters: charactersOfKey(key, held.has('SHIFT')) };
    // With Control or Alt a letter is a shortcut to one game, and to another a letter typed while firing.
    const isShortcut = isLetter(stroke) && [...held].some((each) => each !== 'SHIFT');
    return [isShortcut ? { key, characters: `\0${stroke.characters}` } : stroke];
  };
}

/** Gives a function that takes each input in turn, and gives the codes that are first found at it. */
export function watchForCodes(codes: readonly CheatCode[]): (action: InputEvent['action']) => CheatCode[] {
  const strokesOf = followKeyboard();
  const lineAfter = followLine();
  let waiting = codes.map((code) => ({ code, text: code.text.toLowerCase(), follows: followCode(code.text) }));
  return (action) =>
    asActions(action)
      .flatMap(strokesOf)
      .flatMap((stroke) => {
        const line = lineAfter(stroke);
        const found = waiting.filter(({ text, follows }) => follows(stroke) || line.includes(text));
        if (found.length > 0) waiting = waiting.filter((each) => !found.includes(each));
        return found.map(({ code }) => code);
      });
}
