import { constants, crc32, inflateSync } from 'node:zlib';
import type { Frame } from '../model/engine.js';
import { LIMITS } from '../model/limits.js';
import type { Size } from '../model/region.js';
import { decodeImage } from '../system/image.js';

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');
const chunkType = (name: string) => Buffer.from(name).readUInt32BE();
const [IHDR, IDAT, IEND] = [chunkType('IHDR'), chunkType('IDAT'), chunkType('IEND')];
/** The end of the header: 8 bits, RGB, deflate, the usual filters, not interlaced. */
const RGB_8 = 0x08_02_00_00_00;
const [NONE, SUB, UP, AVERAGE, PAETH] = [0, 1, 2, 3, 4];

/** A PNG's rows as they are in the file, each with its filter's number in front. */
export interface Filtered extends Size {
  rows: Buffer;
}

export function isPng(bytes: Buffer): boolean {
  return SIGNATURE.equals(bytes.subarray(0, SIGNATURE.length));
}

/** The rows of a PNG of 8-bit RGB that has no chunk but its pixels. Null for any other file, sound or not. */
export function inflatePlainPng(png: Buffer): Filtered | null {
  const packed = packedPixels(png);
  if (!packed) return null;
  const width = png.readUInt32BE(16);
  const height = png.readUInt32BE(20);
  const size = (width * 3 + 1) * height;
  try {
    const rows = inflateSync(packed, { chunkSize: size + constants.Z_MIN_CHUNK, maxOutputLength: size });
    return rows.length === size ? { width, height, rows } : null;
  } catch {
    return null;
  }
}

/** Decodes such a PNG, which for small pictures is several times quicker than sharp. Null for any other file. */
export function decodePlainPng(png: Buffer): Frame | null {
  const filtered = inflatePlainPng(png);
  if (!filtered) return null;
  const { width, height, rows } = filtered;
  const rgb = new Uint8Array(width * height * 3);
  return unfilter(rows, rgb, 0, width * 3) ? { width, height, rgb } : null;
}

/** Whether its chunks are those of a PNG that `decodePlainPng` takes. Its pixels are not looked at. */
export const isPlainPng = (png: Buffer) => packedPixels(png) !== null;

function packedPixels(png: Buffer): Buffer | null {
  if (!isPng(png)) return null;
  const pieces: Buffer[] = [];
  for (let at = SIGNATURE.length; at + 12 <= png.length; ) {
    const length = png.readUInt32BE(at);
    const type = png.readUInt32BE(at + 4);
    const end = at + 8 + length;
    if (end + 4 > png.length || crc32(png.subarray(at + 4, end)) !== png.readUInt32BE(end)) return null;
    if (at === SIGNATURE.length) {
      if (type !== IHDR || length !== 13 || png.readUIntBE(end - 5, 5) !== RGB_8) return null;
      const pixels = png.readUInt32BE(at + 8) * png.readUInt32BE(at + 12);
      if (pixels === 0 || pixels > LIMITS.framePixels) return null;
    } else if (type === IDAT) pieces.push(png.subarray(at + 8, end));
    else return type === IEND && length === 0 ? Buffer.concat(pieces) : null;
    at = end + 4;
  }
  return null;
}

/**
 * Fills `rgb` from `first` on, below the rows that it has already. False for a filter that PNG does not have. In a
 * game's flat colours most rows repeat the one above, and are copied.
 */
export function unfilter(rows: Buffer, rgb: Uint8Array, first: number, stride: number): boolean {
  const repeat = Buffer.alloc(stride + 1).fill(UP, 0, 1);
  for (let from = 1, to = first; to < rgb.length; from += stride + 1, to += stride) {
    const start = from - 1;
    const end = from + stride;
    const filter = rows[start];
    if (filter === UP && to > 0 && repeat.compare(rows, start, end) === 0) rgb.copyWithin(to, to - stride, to);
    else if (filter === NONE || (filter === UP && to === 0)) rgb.set(rows.subarray(from, end), to);
    else if (filter === SUB || (filter === PAETH && to === 0)) addLeft(rows, from, rgb, to, stride);
    else if (filter === UP) addAbove(rows, from, rgb, to, stride);
    else if (filter === AVERAGE) addAverage(rows, from, rgb, to, stride);
    else if (filter === PAETH) addNearest(rows, from, rgb, to, stride);
    else return false;
  }
  return true;
}

function addLeft(rows: Uint8Array, from: number, rgb: Uint8Array, to: number, stride: number): void {
  for (let i = 0, red = 0, green = 0, blue = 0; i < stride; i += 3) {
    rgb[to + i] = red += rows[from + i] as number;
    rgb[to + i + 1] = green += rows[from + i + 1] as number;
    rgb[to + i + 2] = blue += rows[from + i + 2] as number;
  }
}

function addAbove(rows: Uint8Array, from: number, rgb: Uint8Array, to: number, stride: number): void {
  for (let i = 0; i < stride; i++) rgb[to + i] = (rows[from + i] as number) + (rgb[to + i - stride] as number);
}

function addAverage(rows: Uint8Array, from: number, rgb: Uint8Array, to: number, stride: number): void {
  for (let i = 0; i < stride; i++) {
    const left = i < 3 ? 0 : (rgb[to + i - 3] as number);
    const above = to === 0 ? 0 : (rgb[to + i - stride] as number);
    rgb[to + i] = (rows[from + i] as number) + ((left + above) >> 1);
  }
}

function addNearest(rows: Uint8Array, from: number, rgb: Uint8Array, to: number, stride: number): void {
  for (let channel = 0; channel < 3; channel++) {
    for (let i = channel, left = 0, corner = 0; i < stride; i += 3) {
      const above = rgb[to + i - stride] as number;
      left = ((rows[from + i] as number) + (above === corner ? left : paeth(left, above, corner))) & 0xff;
      rgb[to + i] = left;
      corner = above;
    }
  }
}

function paeth(left: number, above: number, corner: number): number {
  const fromLeft = Math.abs(above - corner);
  const fromAbove = Math.abs(left - corner);
  const fromCorner = Math.abs(left + above - 2 * corner);
  if (fromLeft <= fromAbove && fromLeft <= fromCorner) return left;
  return fromAbove <= fromCorner ? above : corner;
}

/** The pixels of any PNG, as they are stored. Undefined for one that is damaged or oversized. */
export async function decodePng(png: Buffer): Promise<Frame | undefined> {
  return decodePlainPng(png) ?? decodeImage(png, { asStored: true });
}
