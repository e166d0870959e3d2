import { deferred } from '../../../system/within.js';
import { loadX11, type XConnection, Z_PIXMAP } from '../../../system/x11.js';
import type { WatchedFrame } from '../../session.js';

/** Only the bands of this many rows that have changed are sent. */
const BAND_ROWS = 8;
const REVERT_TO_POINTER_ROOT = 1;
const EVENTS = ['KeyPress', 'KeyRelease', 'ButtonPress', 'ButtonRelease', 'PointerMotion'];

const PUT_IMAGE = 72;
const HEADER_BYTES = 24;
/** A request gives its length in 16 bits. */
const REQUEST_PIXELS = 0xffff - HEADER_BYTES / 4;

/** Fills `pixels`. Each is read as four bytes, so `rgb` has one to spare at its end. */
function toBgr0(rgb: DataView, from: number, pixels: Uint32Array): void {
  for (let pixel = 0, at = from; pixel < pixels.length; pixel++, at += 3) pixels[pixel] = rgb.getUint32(at) >>> 8;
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
  const bandRows = Math.min(BAND_ROWS, Math.floor(REQUEST_PIXELS / width));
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
  // The package would pack each band into fresh memory, which costs as much as sending it.
  const requests = Buffer.alloc(width * height * 4 + Math.ceil(height / bandRows) * HEADER_BYTES);
  let isDrawing = false;
  let drawn = deferred();

  /** Packs the PutImage of one band at a place in `requests`. Gives where it ends. */
  function pack(y: number, at: number): number {
    const rows = Math.min(bandRows, height - y);
    const [pixels, stride] = [width * rows, (latest.length - 1) / height];
    requests.set([PUT_IMAGE, Z_PIXMAP], at);
    requests.writeUInt16LE(HEADER_BYTES / 4 + pixels, at + 2);
    for (const [n, id] of [pixmap, gc].entries()) requests.writeUInt32LE(id, at + 4 + 4 * n);
    for (const [n, value] of [width, rows, 0, y, depth << 8, 0].entries())
      requests.writeUInt16LE(value, at + 12 + 2 * n);
    if (stride === width * 4) latest.copy(requests, at + HEADER_BYTES, y * stride, (y + rows) * stride);
    else toBgr0(new DataView(latest.buffer), y * stride, new Uint32Array(requests.buffer, at + HEADER_BYTES, pixels));
    return at + HEADER_BYTES + pixels * 4;
  }

  // One frame is on its way at a time, so a slow server skips frames and never falls behind.
  function draw(): void {
    isDrawing = unsent.size > 0;
    if (!isDrawing) return void drawn.resolve();
    let end = 0;
    for (const y of unsent) end = pack(y, end);
    stream.cork();
    client.seq_num += unsent.size;
    client.pack_stream.put(requests.subarray(0, end));
    client.pack_stream.submit();
    const [top, bottom] = [Math.min(...unsent), Math.max(...unsent) + bandRows];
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
    for (let y = 0; y < height; y += bandRows) {
      const [from, to] = [y * stride, Math.min(y + bandRows, height) * stride];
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
