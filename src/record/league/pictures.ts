// Compressing a whole picture is most of what a turn costs a league, and few of a game's rows change between two.
import type { Frame } from '../../model/engine.js';
import { UsageError } from '../../model/errors.js';
import { decodePlainPng } from '../../replay/plain-png.js';
import { encodePng } from '../png.js';
import type { PictureHead } from './protocol.js';

type Bands = NonNullable<PictureHead['rows']>;

const asBuffer = ({ buffer, byteOffset, byteLength }: Uint8Array) => Buffer.from(buffer, byteOffset, byteLength);

/** Rows are compared this many at a time first, since each comparison is a call out of JavaScript. */
const STRIP = 16;

function changedBands(before: Buffer, now: Buffer, stride: number, height: number): Bands {
  const differ = (from: number, to: number) =>
    now.compare(before, from * stride, to * stride, from * stride, to * stride) !== 0;
  const bands: Bands = [];
  for (let top = 0; top < height; top += STRIP) {
    const bottom = Math.min(top + STRIP, height);
    if (!differ(top, bottom)) continue;
    for (let y = top; y < bottom; y++) {
      if (!differ(y, y + 1)) continue;
      const last = bands.at(-1);
      if (last && last[0] + last[1] === y) last[1]++;
      else bands.push([y, 1]);
    }
  }
  return bands;
}

let gathered = Buffer.alloc(0);

/** Gives the function that makes one connection's picture messages, which must be sent in that order. */
export function pictureWriter(onlyChanges: boolean) {
  let last: (Frame & { rgb: Buffer }) | undefined;
  const message = (head: PictureHead, png?: Buffer) =>
    Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), ...(png ? [png] : [])]);

  return (head: PictureHead, frame: Frame): Buffer => {
    const { width, height } = frame;
    if (last?.width !== width || last.height !== height) {
      last = onlyChanges ? { width, height, rgb: Buffer.from(frame.rgb) } : undefined;
      return message(head, encodePng(frame));
    }
    const stride = width * 3;
    const now = asBuffer(frame.rgb);
    const rows = changedBands(last.rgb, now, stride, height);
    if (gathered.length < now.length) gathered = Buffer.allocUnsafe(now.length);
    let filled = 0;
    for (const [first, count] of rows) {
      const band = now.subarray(first * stride, (first + count) * stride);
      band.copy(last.rgb, first * stride);
      filled += band.copy(gathered, filled);
    }
    const changes = { width, height: filled / stride, rgb: gathered.subarray(0, filled) };
    return message({ ...head, rows }, filled > 0 ? encodePng(changes) : undefined);
  };
}

/** Gives the function that reads one connection's picture messages. Each frame lasts until the next. */
export function pictureReader() {
  let frame: Frame | undefined;
  return (message: Buffer): { head: PictureHead; frame: Frame } => {
    const end = message.indexOf('\n');
    const head: PictureHead = JSON.parse(message.subarray(0, end).toString());
    const decoded = head.rows?.length === 0 ? frame : decodePlainPng(message.subarray(end + 1));
    if (decoded && !head.rows) frame = { width: decoded.width, height: decoded.height, rgb: decoded.rgb };
    if (!decoded || !frame) throw new UsageError('The league sent a picture that cannot be read.');
    const stride = frame.width * 3;
    let read = 0;
    for (const [first, count] of head.rows ?? []) {
      frame.rgb.set(decoded.rgb.subarray(read, read + count * stride), first * stride);
      read += count * stride;
    }
    return { head, frame };
  };
}
