import type { Frame } from '../../../model/engine.js';
import { loadX11, type XConnection, Z_PIXMAP } from '../../../system/x11.js';

/** Only the bands of this many rows that have changed are sent. */
const BAND_ROWS = 8;
const REVERT_TO_POINTER_ROOT = 1;
const EVENTS = ['KeyPress', 'KeyRelease', 'ButtonPress', 'ButtonRelease', 'PointerMotion'];

/** Converts some pixels into `pixels`. Each is read as four bytes, so `rgb` has one to spare at its end. */
function toBgr0(rgb: DataView, from: number, count: number, pixels: Uint32Array): Buffer {
  for (let pixel = 0, at = from; pixel < count; pixel++, at += 3) pixels[pixel] = rgb.getUint32(at) >>> 8;
  return Buffer.from(pixels.buffer, 0, count * 4);
}

/** Covers the screen with a window that has the focus. Gives the function that shows a frame in it. */
export function openWindow({ client, screen, stream, sync }: XConnection): (frame: Frame) => void {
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

  const stride = width * 3;
  let latest = Buffer.alloc(stride * height + 1);
  let shown = Buffer.alloc(stride * height + 1);
  // The package copies a band into its request.
  const band = new Uint32Array(width * BAND_ROWS);
  let isBlank = true;
  let isDrawing = false;
  let isBehind = false;

  // One frame is on its way at a time, so a slow server skips frames and never falls behind.
  function draw(): void {
    isDrawing = isBehind;
    if (!isBehind) return;
    isBehind = false;
    const rgb = new DataView(latest.buffer, latest.byteOffset, latest.length);
    stream.cork();
    for (let y = 0; y < height; y += BAND_ROWS) {
      const rows = Math.min(BAND_ROWS, height - y);
      const [from, to] = [y * stride, (y + rows) * stride];
      if (!isBlank && latest.compare(shown, from, to, from, to) === 0) continue;
      client.PutImage(Z_PIXMAP, pixmap, gc, width, rows, 0, y, 0, depth, toBgr0(rgb, from, width * rows, band));
    }
    // In one request, so that no screenshot has parts of two frames.
    client.CopyArea(pixmap, window, gc, 0, 0, 0, 0, width, height);
    [shown, latest] = [latest, shown];
    isBlank = false;
    // The connection hears of a closed socket by itself.
    sync().then(draw, () => {});
    stream.uncork();
  }

  return (frame) => {
    if (frame.width === width && frame.height === height) {
      latest.set(frame.rgb);
    } else {
      latest.fill(0);
      for (let y = 0; y < Math.min(height, frame.height); y++) {
        const from = y * frame.width * 3;
        latest.set(frame.rgb.subarray(from, from + Math.min(stride, frame.width * 3)), y * stride);
      }
    }
    isBehind = true;
    if (!isDrawing) draw();
  };
}
