import { EventEmitter, on } from 'node:events';
import type { DesktopAction, Direction } from '../../../model/actions.js';
import type { XConnection } from '../../../system/x11.js';
import { keyOfKeysym } from '../../../system/x11-keys.js';

interface XEvent {
  name: string;
  /** For a button too. */
  keycode: number;
  rootx: number;
  rooty: number;
  rawValuators?: Record<number, number>;
}

const BUTTONS: Record<number, 'left' | 'middle' | 'right'> = { 1: 'left', 2: 'middle', 3: 'right' };
const WHEEL: Record<number, Direction> = { 4: 'up', 5: 'down', 6: 'left', 7: 'right' };
const AUTO_REPEAT_OFF = 0;

function buttonAction({ name, keycode, rootx: x, rooty: y }: XEvent): DesktopAction | undefined {
  const verb = name === 'ButtonPress' ? 'press' : 'release';
  const [button, direction] = [BUTTONS[keycode], WHEEL[keycode]];
  if (button) return { verb, button, x, y };
  return direction && verb === 'press' ? { verb: 'scroll', direction, x, y } : undefined;
}

/** Hears the keyboard and pointer of a display. */
export async function listen(connection: XConnection) {
  const { server, client, screen, request, sync, extension } = connection;
  const { min_keycode: first, max_keycode: last } = server;
  const readKeymap = () => request<number[][]>((reply) => client.GetKeyboardMapping(first, last - first + 1, reply));

  const queue = new EventEmitter();
  const events = on(queue, 'event', { close: ['end'] });
  client.on('event', (event: XEvent) => {
    // xdotool lends a spare keycode to a keysym for only a moment, so the keymap is asked for at once.
    queue.emit('event', event, event.name === 'MappingNotify' ? readKeymap().catch(() => []) : undefined);
  });
  client.ChangeKeyboardControl({ autoRepeatMode: AUTO_REPEAT_OFF });
  const xinput = await extension('xinput');
  // Only a raw event says how far a relative move went once the pointer is at the screen's edge.
  xinput.XISelectEvents(screen.root, { deviceId: xinput.AllMasterDevices, mask: ['RawMotion'] });
  let keymap = await readKeymap();

  /** The key that each keycode was when it went down, since the keymap may change before it comes up. */
  const held = new Map<number, string>();
  let pointer = { x: screen.pixel_width >> 1, y: screen.pixel_height >> 1 };
  let raw: XEvent['rawValuators'];

  function keyAction({ name, keycode }: XEvent): DesktopAction | undefined {
    const key = held.get(keycode);
    if (name === 'KeyRelease') {
      held.delete(keycode);
      return key === undefined || [...held.values()].includes(key) ? undefined : { verb: 'up', key };
    }
    const keysym = keymap[keycode - first]?.find((each) => each !== 0);
    if (key !== undefined || keysym === undefined) return undefined;
    held.set(keycode, keyOfKeysym(keysym));
    return { verb: 'down', key: keyOfKeysym(keysym) };
  }

  /** A raw event holds a position or a distance and does not say which, but only one of them explains the move. */
  function moveAction({ rootx: x, rooty: y }: XEvent): DesktopAction {
    const [dx, dy] = [Math.round(raw?.[0] ?? 0), Math.round(raw?.[1] ?? 0)];
    const lands = (at: number, size: number) => Math.min(Math.max(at, 0), size - 1);
    const leadsHere = (fromX: number, fromY: number) =>
      lands(fromX + dx, screen.pixel_width) === x && lands(fromY + dy, screen.pixel_height) === y;
    const isRelative = raw !== undefined && leadsHere(pointer.x, pointer.y) && !(dx === x && dy === y);
    pointer = { x, y };
    raw = undefined;
    return isRelative ? { verb: 'move-by', dx, dy } : { verb: 'move', x, y };
  }

  async function* actions(): AsyncGenerator<DesktopAction> {
    for await (const [event, newKeymap] of events as AsyncIterable<[XEvent, Promise<number[][]>?]>) {
      let action: DesktopAction | undefined;
      if (newKeymap) keymap = await newKeymap;
      else if (event.name === 'XIRawMotion') raw = event.rawValuators;
      else if (event.name === 'MotionNotify') action = moveAction(event);
      else if (event.name === 'KeyPress' || event.name === 'KeyRelease') action = keyAction(event);
      else if (event.name === 'ButtonPress' || event.name === 'ButtonRelease') action = buttonAction(event);
      if (action) yield action;
    }
  }

  /** Ends `actions` after all that the server has been sent so far. */
  async function finish(): Promise<void> {
    // The server may answer the first before it reads what another client had already written.
    await sync();
    await sync();
    queue.emit('end');
  }
  return { actions: actions(), finish };
}
