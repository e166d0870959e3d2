import { constants, crc32, inflateSync } from 'node:zlib';
import type { Frame } from '../model/engine.js';
import { LIMITS } from '../model/limits.js';
import { decodeImage } from '../system/image.js';

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');
const chunkType = (name: string) => Buffer.from(name).readUInt32BE();
const [IHDR, IDAT, IEND] = [chunkType('IHDR'), chunkType('IDAT'), chunkType('IEND')];
/** The end of the header: 8 bits, RGB, deflate, the usual filters, not interlaced. */
const RGB_8 = 0x08_02_00_00_00;
const [NONE, SUB, UP, AVERAGE, PAETH] = [0, 1, 2, 3, 4];

export interface Decoded extends Frame {
  /** As they were in the file, each with its filter. */
  rows: Buffer;
}

export function isPng(bytes: Buffer): boolean {
  return SIGNATURE.equals(bytes.subarray(0, SIGNATURE.length));
}

/**
 * Decodes a PNG of 8-bit RGB that has no chunk but its pixels, which for small pictures is several times quicker than
 * sharp. Null for any other file, sound or not. `previous` is used up: only what differs from it is decoded.
 */
export function decodePlainPng(png: Buffer, previous?: Decoded | null): Decoded | null {
  const packed = packedPixels(png);
  if (!packed) return null;
  const width = png.readUInt32BE(16);
  const height = png.readUInt32BE(20);

  const size = (width * 3 + 1) * height;
  let rows: Buffer;
  try {
    rows = inflateSync(packed, { chunkSize: size + constants.Z_MIN_CHUNK, maxOutputLength: size });
  } catch {
    return null;
  }
  const reused = previous?.width === width && previous.height === height ? previous : undefined;
  const rgb = reused?.rgb ?? new Uint8Array(size - height);
  return rows.length === size && unfilter(rows, reused?.rows, rgb, width * 3) ? { width, height, rgb, rows } : null;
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
 * In a game's flat colours most rows repeat the one above, and are copied. `before` is the filtered rows of the
 * picture that is already in `rgb`: a row that would come out the same is left as it is.
 */
function unfilter(rows: Buffer, before: Buffer | undefined, rgb: Uint8Array, stride: number): boolean {
  const repeat = Buffer.alloc(stride + 1).fill(UP, 0, 1);
  let aboveIsKept = true;
  for (let from = 1, to = 0; to < rgb.length; from += stride + 1, to += stride) {
    const [start, end] = [from - 1, from + stride];
    const filter = rows[start];
    const mayKeep: boolean = aboveIsKept || filter === NONE || filter === SUB;
    aboveIsKept = mayKeep && before?.compare(rows, start, end, start, end) === 0;
    if (aboveIsKept) continue;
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
