import type { Frame } from '../../../model/engine.js';
import { takePicture, type XConnection } from '../../../system/x11.js';

const WHEN_NOT_EMPTY = 3;

export interface Pictures {
  /** The latest picture that was taken. Its bytes are reused. */
  readonly frame: Frame;
  /** How many have been taken. */
  readonly count: number;
  /** Takes one, if anything has been drawn since the last. @throws once the display has gone. */
  refresh(): Promise<void>;
}

function toRgb(bgr0: Buffer, rgb: Uint8Array): void {
  for (let from = 0, to = 0; to < rgb.length; from += 4, to += 3) {
    rgb[to] = bgr0[from + 2] as number;
    rgb[to + 1] = bgr0[from + 1] as number;
    rgb[to + 2] = bgr0[from] as number;
  }
}

/** Reads a display on demand, so an agent that looks seldom, or a game that stands still, costs next to nothing. */
export async function openPictures(connection: XConnection): Promise<Pictures> {
  const { client, screen, extension, sync } = connection;
  const { root, pixel_width: width, pixel_height: height } = screen;
  const frame = { width, height, rgb: new Uint8Array(width * height * 3) };
  const damage = await extension('damage');
  const changes = client.AllocID();
  let isStale = true;
  let count = 0;
  let latest = Promise.resolve();
  client.on('event', ({ name }: { name: string }) => {
    isStale ||= name === 'DamageNotify';
  });
  damage.Create(changes, root, WHEN_NOT_EMPTY);

  async function take(): Promise<void> {
    if (!isStale) await sync();
    if (!isStale) return;
    isStale = false;
    damage.Subtract(changes, 0, 0);
    toRgb(await takePicture(connection), frame.rgb);
    count++;
  }
  return {
    frame,
    get count() {
      return count;
    },
    refresh() {
      latest = latest.then(take);
      return latest;
    },
  };
}
