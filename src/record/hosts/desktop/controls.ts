// The keyboard and pointer of the game's display.
import type { DesktopAction, Direction } from '../../../model/actions.js';
import type { XConnection } from '../../../system/x11.js';
import { keyOfKeysym, keysymOfKey, plainKeysym } from '../../../system/x11-keys.js';
import { DeviceState } from '../../device.js';

const EVENT = { down: 2, up: 3, press: 4, release: 5, move: 6 };
const BUTTONS = { left: 1, middle: 2, right: 3 };
const WHEEL: Record<Direction, number> = { up: 4, down: 5, left: 6, right: 7 };
const [ABSOLUTE, RELATIVE] = [0, 1];
const ALREADY_GRABBED = 1;
const FARTHEST = 2 ** 15 - 1;

/** Other keysyms can work the server itself: one ends it, and one moves the pointer by keys. */
const isCharacter = (keysym: number) => (keysym >= 0x20 && keysym < 0xfd00) || keysym >> 24 === 1;
const isForServer = (keysym: number) => (keysym >= 0xfe00 && keysym < 0xff00) || keysym >> 16 === 0x1008;

export interface Controls {
  /** The action as the game would get it, under its key's one name. Undefined for one that would do nothing. */
  admit(action: DesktopAction): DesktopAction | undefined;
  /** Sends an action that was just admitted. */
  send(action: DesktopAction): void;
  /** Lets go of everything, and settles once the server has had all that was sent. */
  releaseAll(): Promise<void>;
}

export async function openControls({
  server,
  client,
  screen,
  request,
  sync,
  extension,
}: XConnection): Promise<Controls> {
  const xtest = await extension('xtest');
  const { min_keycode: first, max_keycode: last } = server;
  const keymap = await request<number[][]>((reply) => client.GetKeyboardMapping(first, last - first + 1, reply));
  // Reversed, so that a keysym on two keys keeps its first.
  const keycodes = new Map(keymap.map(([keysym = 0], at) => [keysym, first + at] as const).reverse());
  const spare = keymap.flatMap((keysyms, at) => (at > 0 && keysyms.every((keysym) => keysym === 0) ? first + at : []));
  // A keypad's digit is the second keysym of a key whose first moves the cursor, so it is lent one as a character is.
  const isLendable = (keysym: number) => isCharacter(keysym) || /^(KP_\w+|F\d+)$/.test(keyOfKeysym(keysym));
  const size = { width: screen.pixel_width, height: screen.pixel_height };
  const device = new DeviceState({ screen: size, keys: null, actions: undefined });
  const held = new Map<string, number>();
  const probe = client.AllocID();
  client.CreateWindow(probe, screen.root, 0, 0, 1, 1, 0, 0, 0, 0, {});

  let queue: Promise<unknown> = Promise.resolve();
  // A display that has gone is the trial's to report.
  const inOrder = (work: () => unknown) => {
    queue = queue.then(work).catch(() => {});
  };
  const fake = (type: number, detail: number, x = 0, y = 0) => xtest.FakeInput(type, detail, 0, screen.root, x, y);
  const near = (distance: number) => Math.min(Math.max(distance, -FARTHEST), FARTHEST);

  /** A grab for a window that is not shown always fails, and so changes nothing, but its answer tells of another's. */
  const isGrabbed = async () =>
    (await request((reply) => client.GrabPointer(probe, 0, 0, 1, 1, 0, 0, 0, reply))) === ALREADY_GRABBED;

  /** A game that has grabbed the pointer reads distances, and would take a position for one. */
  function moveTo(from: DeviceState['pointer'], { x, y }: DeviceState['pointer']): void {
    if (x === from.x && y === from.y) return;
    inOrder(async () => {
      if (await isGrabbed()) fake(EVENT.move, RELATIVE, x - from.x, y - from.y);
      else fake(EVENT.move, ABSOLUTE, x, y);
    });
  }

  /** A character that no key has unshifted gets the spare key that has been idle longest. */
  function lend(keysym: number): number | undefined {
    const keycode = spare.find((each) => ![...held.values()].includes(each));
    if (keycode === undefined) return undefined;
    spare.push(...spare.splice(spare.indexOf(keycode), 1));
    for (const [other, its] of keycodes) if (its === keycode) keycodes.delete(other);
    keycodes.set(keysym, keycode);
    inOrder(() => client.ChangeKeyboardMapping(keycode, 2, [keysym, keysym]));
    return keycode;
  }

  function sendKey(verb: 'down' | 'up', key: string): void {
    const keysym = keysymOfKey(key) ?? 0;
    const keycode = held.get(key) ?? keycodes.get(keysym) ?? lend(keysym);
    if (keycode === undefined) return;
    if (verb === 'down') held.set(key, keycode);
    else held.delete(key);
    inOrder(() => fake(EVENT[verb], keycode));
  }

  function send(action: DesktopAction): void {
    const from = device.pointer;
    device.follow(action);
    if ('key' in action) sendKey(action.verb, action.key);
    else if ('dx' in action) inOrder(() => fake(EVENT.move, RELATIVE, near(action.dx), near(action.dy)));
    else moveTo(from, device.pointer);
    if ('button' in action) inOrder(() => fake(EVENT[action.verb], BUTTONS[action.button]));
    if (action.verb !== 'scroll') return;
    for (const type of [EVENT.press, EVENT.release]) inOrder(() => fake(type, WHEEL[action.direction]));
  }

  return {
    admit(action) {
      if (!('key' in action)) return action;
      const keysym = plainKeysym(keysymOfKey(action.key) ?? 0);
      const key = keyOfKeysym(keysym);
      const exists = keysym !== 0 && !isForServer(keysym) && (keycodes.has(keysym) || isLendable(keysym));
      return exists && held.has(key) === (action.verb === 'up') ? { ...action, key } : undefined;
    },
    send,
    async releaseAll() {
      for (const key of held.keys()) sendKey('up', key);
      for (const button of Object.values(BUTTONS)) inOrder(() => fake(EVENT.release, button));
      inOrder(sync);
      await queue;
    },
  };
}
