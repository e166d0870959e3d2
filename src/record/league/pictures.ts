// Few of a game's rows change between two pictures, so a connection may ask for only those.
import { BAND_ROWS } from '../../games/band.js';
import type { FlatPicture, Frame } from '../../model/engine.js';
import { UsageError } from '../../model/errors.js';
import { flatOf } from '../flat-frame.js';
import { encodeBands, encodePng, inflatePng } from '../png.js';
import type { PictureHead } from './protocol.js';

type Bands = NonNullable<PictureHead['rows']>;

const asBuffer = ({ buffer, byteOffset, byteLength }: Uint8Array) => Buffer.from(buffer, byteOffset, byteLength);

/** Rows are compared this many at a time first, since each comparison is a call out of JavaScript. */
const STRIP = 16;

function addRows(bands: Bands, first: number, count: number): void {
  const last = bands.at(-1);
  if (last && last[0] + last[1] === first) last[1] += count;
  else bands.push([first, count]);
}

function changedBands(before: Buffer, now: Buffer, stride: number, height: number): Bands {
  const differ = (from: number, to: number) =>
    now.compare(before, from * stride, to * stride, from * stride, to * stride) !== 0;
  const bands: Bands = [];
  for (let top = 0; top < height; top += STRIP) {
    const bottom = Math.min(top + STRIP, height);
    if (!differ(top, bottom)) continue;
    for (let y = top; y < bottom; y++) {
      if (differ(y, y + 1)) addRows(bands, y, 1);
    }
  }
  return bands;
}

/** The rows in which a frame differs from the one before, and their PNG. */
type Changes = (frame: Frame) => { rows: Bands; png: Buffer | undefined };

let gathered = Buffer.alloc(0);

function pixelChanges({ width, height, rgb }: Frame): Changes {
  const last = Buffer.from(rgb);
  const stride = width * 3;
  return (frame) => {
    const now = asBuffer(frame.rgb);
    const rows = changedBands(last, now, stride, height);
    if (gathered.length < now.length) gathered = Buffer.allocUnsafe(now.length);
    let filled = 0;
    for (const [first, count] of rows) {
      const band = now.subarray(first * stride, (first + count) * stride);
      band.copy(last, first * stride);
      filled += band.copy(gathered, filled);
    }
    const changes = { width, height: filled / stride, rgb: gathered.subarray(0, filled) };
    return { rows, png: filled > 0 ? encodePng(changes) : undefined };
  };
}

function flatChanges({ width, height, bands: first }: FlatPicture): Changes {
  let last = first;
  return (frame) => {
    const { bands } = flatOf(frame) as FlatPicture;
    const rows: Bands = [];
    const changed: Uint8Array[] = [];
    for (const [index, form] of bands.entries()) {
      if (form === last[index]) continue;
      addRows(rows, index * BAND_ROWS, Math.min(BAND_ROWS, height - index * BAND_ROWS));
      changed.push(form);
    }
    last = bands;
    return { rows, png: changed.length > 0 ? encodeBands(changed, width) : undefined };
  };
}

/** In memory of its own, so that it can be handed to another thread. */
function message(head: PictureHead, png: Uint8Array = new Uint8Array()): Buffer<ArrayBuffer> {
  const line = `${JSON.stringify(head)}\n`;
  const bytes = Buffer.allocUnsafeSlow(Buffer.byteLength(line) + png.length);
  bytes.set(png, bytes.write(line));
  return bytes;
}

/** Gives the function that makes one connection's picture messages of one game, which must be sent in that order. */
export function pictureWriter(onlyChanges: boolean) {
  let last: { width: number; height: number; changes: Changes } | undefined;
  return (head: PictureHead, frame: Frame) => {
    const { width, height } = frame;
    if (last?.width === width && last.height === height) {
      const { rows, png } = last.changes(frame);
      return message({ ...head, rows }, png);
    }
    const flat = flatOf(frame);
    if (onlyChanges) last = { width, height, changes: flat ? flatChanges(flat) : pixelChanges(frame) };
    return message(head, encodePng(frame));
  };
}

/** Gives the function that reads one connection's picture messages. Each frame lasts until the next. */
export function pictureReader() {
  let frame: Frame | undefined;
  return (message: Buffer): { head: PictureHead; frame: Frame } => {
    const end = message.indexOf('\n');
    const head: PictureHead = JSON.parse(message.subarray(0, end).toString());
    const sent = head.rows?.length === 0 ? undefined : inflatePng(message.subarray(end + 1));
    if (sent && !head.rows) {
      const { width, height } = sent;
      frame = { width, height, rgb: new Uint8Array(width * height * 3) };
    }
    if (!frame) throw new UsageError('It is only a part of a picture.');
    const stride = frame.width * 3;
    let read = 0;
    for (const [first, count] of head.rows ?? [[0, frame.height]]) {
      for (let y = first; y < first + count; y++) sent?.copyRow(read++, frame.rgb, y * stride);
    }
    return { head, frame };
  };
}
