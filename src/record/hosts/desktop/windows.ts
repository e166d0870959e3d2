// The little that a game needs of a window manager. No window is framed, and none is moved or resized unasked.
import { loadX11, type XConnection } from '../../../system/x11.js';

interface WindowEvent {
  name: string;
  wid: number;
  overrideRedirect?: boolean;
}

const REVERT_TO_POINTER_ROOT = 1;
const CLIENT_MESSAGE = 33;

export interface Windows {
  /** Settles when the game first shows a window. */
  shown: Promise<void>;
  /** Makes its first window cover the screen. */
  maximize(): void;
  /** Asks its first window to close, as the button in a title bar does. */
  close(): Promise<void>;
}

/** Keeps the keyboard on the newest window, without which many games take no key or pause themselves. */
export async function manageWindows({ client, screen, request, sync }: XConnection): Promise<Windows> {
  let windows: number[] = [];
  const shown = new Promise<void>((resolve) => {
    client.on('event', ({ name, wid, overrideRedirect }: WindowEvent) => {
      if (name !== 'MapNotify' && name !== 'UnmapNotify') return;
      const before = windows.at(-1);
      windows = windows.filter((window) => window !== wid);
      // Menus and tips go past a window manager, and so does the only window of some games.
      if (name === 'MapNotify' && (!overrideRedirect || windows.length === 0)) windows.push(wid);
      const newest = windows.at(-1);
      if (newest === undefined || newest === before) return;
      client.SetInputFocus(newest, REVERT_TO_POINTER_ROOT);
      resolve();
    });
  });
  client.ChangeWindowAttributes(screen.root, { eventMask: loadX11().eventMask.SubstructureNotify ?? 0 });
  await sync();

  const atom = (name: string) => request<number>((reply) => client.InternAtom(false, name, reply));
  async function close(): Promise<void> {
    const [protocols, deleteWindow] = [await atom('WM_PROTOCOLS'), await atom('WM_DELETE_WINDOW')];
    const [window] = windows;
    if (window === undefined) return;
    const event = Buffer.alloc(32);
    event.set([CLIENT_MESSAGE, 32]);
    for (const [at, value] of [window, protocols, deleteWindow].entries()) event.writeUInt32LE(value, 4 + 4 * at);
    client.SendEvent(window, 0, 0, event);
  }
  function maximize(): void {
    const [window] = windows;
    const box = { x: 0, y: 0, width: screen.pixel_width, height: screen.pixel_height };
    if (window !== undefined) client.ConfigureWindow(window, box);
  }
  return { shown, maximize, close };
}
