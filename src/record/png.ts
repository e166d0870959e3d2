import { constants, crc32, deflateSync, inflateSync } from 'node:zlib';
import type { Frame } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { deflateBands } from './deflate-runs.js';
import { flatOf } from './flat-frame.js';

const SIGNATURE = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a]);
const BIT_DEPTH = 8;
const TRUECOLOUR = 2;
/** After the signature, the header, and the length and type of the one chunk of pixels. */
const PIXELS_AT = 41;
/** Room for a chunk's length, its type or its checksum. */
const WORD = Buffer.alloc(4);

/** Kept between frames, since a fresh megabyte costs about as much as compressing it. */
let rows = Buffer.alloc(0);

function chunk(type: string, parts: Uint8Array[]): Buffer {
  const bytes = Buffer.concat([WORD, WORD, ...parts, WORD]);
  bytes.writeUInt32BE(bytes.length - 12);
  bytes.write(type, 4, 'latin1');
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

const END = chunk('IEND', []);

function pngOf(width: number, height: number, pixels: Uint8Array[]): Buffer {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, BIT_DEPTH, TRUECOLOUR, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  return Buffer.concat([SIGNATURE, chunk('IHDR', [header]), chunk('IDAT', pixels), END]);
}

/** The PNG of some bands of a flat picture, one below the other. */
export function encodeBands(bands: readonly Uint8Array[], width: number): Buffer {
  const { parts, height } = deflateBands(bands, width);
  return pngOf(width, height, parts);
}

/** Flat colours compress well with no row filter, and an agent can then read the pixels with zlib alone. */
export function encodePng(frame: Frame): Buffer {
  const flat = flatOf(frame);
  if (flat) return encodeBands(flat.bands, flat.width);
  const { width, height, rgb } = frame;
  const stride = width * 3;
  if (rows.length !== (stride + 1) * height) rows = Buffer.allocUnsafe((stride + 1) * height);
  for (let y = 0; y < height; y++) {
    rows[y * (stride + 1)] = 0;
    rows.set(rgb.subarray(y * stride, (y + 1) * stride), y * (stride + 1) + 1);
  }
  return pngOf(width, height, [deflateSync(rows, { level: 1, chunkSize: 64 * 1024 })]);
}

/** Opens a PNG that was written here, so that its rows can be copied straight to their places. @throws for any other. */
export function inflatePng(png: Buffer) {
  const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
  const stride = width * 3 + 1;
  const size = stride * height;
  const notOurs = () => new UsageError('It is not a PNG of unfiltered RGB rows.');
  if (width * height > LIMITS.framePixels) throw notOurs();
  const packed = png.subarray(PIXELS_AT, PIXELS_AT + png.readUInt32BE(PIXELS_AT - 8));
  const rows = inflateSync(packed, { chunkSize: size + constants.Z_MIN_CHUNK, maxOutputLength: size });
  function copyRow(row: number, rgb: Uint8Array, to: number): void {
    if (rows.length !== size || rows[row * stride] !== 0) throw notOurs();
    rgb.set(new Uint8Array(rows.buffer, rows.byteOffset + row * stride + 1, stride - 1), to);
  }
  return { width, height, copyRow };
}
