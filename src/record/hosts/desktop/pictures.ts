import { openCamera, type XConnection } from '../../../system/x11.js';
import type { WatchedFrame } from '../../session.js';

const WHEN_NOT_EMPTY = 3;

export interface Pictures {
  /** The latest picture that was taken. Its bytes are reused. */
  readonly frame: WatchedFrame;
  /** How many have been taken. */
  readonly count: number;
  /** Whether the server has told of a drawing since the last. It may know of one that it has yet to tell. */
  readonly isStale: boolean;
  /** Takes one, if anything has been drawn since the last. @throws once the display has gone. */
  refresh(): Promise<void>;
  close(): Promise<void>;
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
  const { client, screen, stream, extension, sync } = connection;
  const { root, pixel_width: width, pixel_height: height } = screen;
  const camera = await openCamera(connection);
  const rgb = new Uint8Array(width * height * 3);
  let converted = 0;
  const frame = {
    width,
    height,
    bgr0: Buffer.alloc(width * height * 4) as Buffer,
    // A second display takes the pixels as they are, so they are converted only for whoever asks.
    get rgb() {
      if (converted < count) toRgb(frame.bgr0, rgb);
      converted = count;
      return rgb;
    },
  };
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
    // In one write, so that the server wakes once.
    stream.cork();
    damage.Subtract(changes, 0, 0);
    const picture = camera.take();
    stream.uncork();
    frame.bgr0 = await picture;
    count++;
  }
  return {
    frame,
    get count() {
      return count;
    },
    get isStale() {
      return isStale;
    },
    refresh() {
      latest = latest.then(take);
      return latest;
    },
    close: () => latest.catch(() => {}).then(camera.close),
  };
}
