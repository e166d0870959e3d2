import { deferred } from '../../../system/within.js';
import { loadX11, type XConnection, Z_PIXMAP } from '../../../system/x11.js';
import type { WatchedFrame } from '../../session.js';

/** Only the bands of this many rows that have changed are sent. */
const BAND_ROWS = 8;
const REVERT_TO_POINTER_ROOT = 1;
const EVENTS = ['KeyPress', 'KeyRelease', 'ButtonPress', 'ButtonRelease', 'PointerMotion'];

/** Converts a run of pixels. Each is read as four bytes, so `rgb` has one to spare at its end. */
function toBgr0(rgb: Buffer, from: number, count: number, pixels: Uint32Array): Buffer {
  const view = new DataView(rgb.buffer, rgb.byteOffset, rgb.length);
  for (let pixel = 0, at = from; pixel < count; pixel++, at += 3) pixels[pixel] = view.getUint32(at) >>> 8;
  return Buffer.from(pixels.buffer, 0, count * 4);
}

/** A frame of another size is cut, or padded with black. */
function fit(frame: WatchedFrame, width: number, height: number): Uint8Array {
  if (frame.width === width && frame.height === height) return frame.bgr0 ?? frame.rgb;
  const rgb = new Uint8Array(width * height * 3);
  for (let y = 0; y < Math.min(height, frame.height); y++) {
    const from = y * frame.width * 3;
    rgb.set(frame.rgb.subarray(from, from + Math.min(width, frame.width) * 3), y * width * 3);
  }
  return rgb;
}

/** Covers the screen with a window that has the focus. Gives the function that shows a frame, and settles once it is up. */
export function openWindow({ client, screen, stream, sync }: XConnection): (frame: WatchedFrame) => Promise<void> {
  const { root, root_depth: depth, pixel_width: width, pixel_height: height } = screen;
  const [pixmap, gc, window] = [client.AllocID(), client.AllocID(), client.AllocID()];
  const eventMask = EVENTS.reduce((mask, name) => mask | (loadX11().eventMask[name] ?? 0), 0);
  client.CreatePixmap(pixmap, root, depth, width, height);
  client.CreateGC(gc, pixmap, { graphicsExposures: 0 });
  // With the picture as its background, the server repairs the window by itself.
  const values = { backgroundPixmap: pixmap, overrideRedirect: 1, eventMask };
  client.CreateWindow(window, root, 0, 0, width, height, 0, 0, 0, 0, values);
  client.MapWindow(window);
  client.SetInputFocus(window, REVERT_TO_POINTER_ROOT);

  /** The latest frame, with three bytes a pixel or four, and the top row of each band that the server has yet to get. */
  let latest = Buffer.alloc(1);
  const unsent = new Set<number>();
  // The package copies a band into its request.
  const band = new Uint32Array(width * BAND_ROWS);
  let isDrawing = false;
  let drawn = deferred();

  // One frame is on its way at a time, so a slow server skips frames and never falls behind.
  function draw(): void {
    isDrawing = unsent.size > 0;
    if (!isDrawing) return void drawn.resolve();
    const stride = (latest.length - 1) / height;
    stream.cork();
    for (const y of unsent) {
      const rows = Math.min(BAND_ROWS, height - y);
      const isBgr0 = stride === width * 4;
      const pixels = isBgr0
        ? latest.subarray(y * stride, (y + rows) * stride)
        : toBgr0(latest, y * stride, width * rows, band);
      client.PutImage(Z_PIXMAP, pixmap, gc, width, rows, 0, y, 0, depth, pixels);
    }
    const [top, bottom] = [Math.min(...unsent), Math.max(...unsent) + BAND_ROWS];
    // In one request, so that no screenshot has parts of two frames.
    client.CopyArea(pixmap, window, gc, 0, top, 0, top, width, bottom - top);
    unsent.clear();
    // The connection hears of a closed socket by itself.
    sync().then(draw, () => drawn.resolve());
    stream.uncork();
  }

  return (frame) => {
    const pixels = fit(frame, width, height);
    const stride = pixels.length / height;
    const isFirst = latest.length !== pixels.length + 1;
    if (isFirst) latest = Buffer.alloc(pixels.length + 1);
    for (let y = 0; y < height; y += BAND_ROWS) {
      const [from, to] = [y * stride, Math.min(y + BAND_ROWS, height) * stride];
      if (!isFirst && latest.compare(pixels, from, to, from, to) === 0) continue;
      latest.set(pixels.subarray(from, to), from);
      unsent.add(y);
    }
    if (!isDrawing) {
      drawn = deferred();
      draw();
    }
    return drawn.promise;
  };
}
