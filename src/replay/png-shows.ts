// A game's frames are made of the same few bands of rows over and over. So a band is decoded once, and is then known
// by its bytes: comparing those takes a fraction of the time.
import { crc32 } from 'node:zlib';
import type { Frame } from '../model/engine.js';
import { freeBuffer } from '../system/free-buffer.js';
import { inflatePlainPng, unfilter } from './plain-png.js';

const BAND_ROWS = 16;
const KEPT_BYTES = 16 * 1024 * 1024;

/** Filtered rows, and what they decode to. That depends on the row above them, so `pixels` starts with it. */
interface Band {
  rows: Buffer;
  pixels: Buffer;
}

/** Bands of pictures of one width, by the checksum of a row's worth of their pixels. */
let known = { stride: 0, bytes: 0, bands: new Map<number, Band>() };

function bandShows(rows: Buffer, pixels: Uint8Array, isTop: boolean, stride: number): boolean {
  if (known.stride !== stride || known.bytes > KEPT_BYTES) known = { stride, bytes: 0, bands: new Map() };
  const middle = pixels.length >> 1;
  const key = crc32(pixels.subarray(middle, middle + stride), Number(isTop));
  const band = known.bands.get(key);
  if (band?.rows.equals(rows) && band.pixels.equals(pixels)) return true;

  const decoded = Buffer.alloc(pixels.length);
  const first = isTop ? 0 : stride;
  decoded.set(pixels.subarray(0, first));
  if (!unfilter(rows, decoded, first, stride) || !decoded.equals(pixels)) return false;
  known.bands.set(key, { rows: Buffer.from(rows), pixels: decoded });
  known.bytes += rows.length + decoded.length;
  return true;
}

/** Whether `decodePlainPng` would give exactly that frame. */
export function pngShows(png: Buffer, { width, height, rgb }: Frame): boolean {
  const filtered = inflatePlainPng(png);
  const stride = width * 3;
  if (filtered?.width !== width || filtered.height !== height || rgb.length !== stride * height) return false;
  for (let top = 0; top < height; top += BAND_ROWS) {
    const end = top + BAND_ROWS;
    const rows = filtered.rows.subarray(top * (stride + 1), end * (stride + 1));
    if (!bandShows(rows, rgb.subarray(Math.max(0, top - 1) * stride, end * stride), top === 0, stride)) return false;
  }
  freeBuffer(filtered.rows);
  return true;
}
