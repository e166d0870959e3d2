import type { Frame } from '../model/engine.js';
import { LIMITS } from '../model/limits.js';
import { type Region, type Size, toPixels } from '../model/region.js';

/** A picture with one byte for each pixel. */
export interface Grey extends Size {
  values: Uint8Array;
}

const loadSharp = async () => (await import('sharp')).default;

async function toSharp(pixels: Uint8Array, { width, height }: Size, channels: 1 | 3) {
  return (await loadSharp())(pixels, { raw: { width, height, channels } });
}

export function crop(frame: Frame, region: Region): Frame {
  const { left, top, width, height } = toPixels(region, frame);
  const rgb = new Uint8Array(width * height * 3);
  for (let y = 0; y < height; y++) {
    const from = ((top + y) * frame.width + left) * 3;
    rgb.set(frame.rgb.subarray(from, from + width * 3), y * width * 3);
  }
  return { width, height, rgb };
}

export function brightness({ rgb }: Frame): Uint8Array {
  const levels = new Uint8Array(rgb.length / 3);
  for (let n = 0; n < levels.length; n++) {
    levels[n] = (77 * (rgb[3 * n] as number) + 150 * (rgb[3 * n + 1] as number) + 29 * (rgb[3 * n + 2] as number)) >> 8;
  }
  return levels;
}

/** For each share, the level that so much of every `step`th value lies below. */
export function quantiles(values: Uint8Array, shares: number[], step = 1): number[] {
  const counts = new Uint32Array(256);
  for (let n = 0; n < values.length; n += step) counts[values[n] ?? 0] = (counts[values[n] ?? 0] ?? 0) + 1;
  return shares.map((share) => {
    let left = (share * values.length) / step;
    return counts.findIndex((count) => {
      left -= count;
      return left < 0;
    });
  });
}

export async function resize(frame: Frame, { width, height }: Size): Promise<Frame> {
  const image = await toSharp(frame.rgb, frame, 3);
  return { width, height, rgb: await image.resize(width, height, { fit: 'fill', kernel: 'linear' }).raw().toBuffer() };
}

/** A frame with a side of more than `longestSide` is shrunk to that. */
export async function encodeJpeg(frame: Frame, longestSide?: number): Promise<Buffer> {
  const image = await toSharp(frame.rgb, frame, 3);
  if (longestSide) image.resize(longestSide, longestSide, { fit: 'inside', withoutEnlargement: true });
  return image.jpeg({ quality: 70 }).toBuffer();
}

/** `description` goes into the file's metadata. */
export async function encodePng(frame: Frame, description?: string): Promise<Buffer> {
  const image = await toSharp(frame.rgb, frame, 3);
  if (description) image.withExif({ IFD0: { ImageDescription: description } });
  return image.png({ compressionLevel: 7 }).toBuffer();
}

/** An uncompressed PNG of a picture that is stretched to `size`, with a white margin of so many pixels. */
export async function encodePage(page: Grey, size: Size, margin: number): Promise<Buffer> {
  return (await toSharp(page.values, page, 1))
    .resize(size.width, size.height, { fit: 'fill' })
    .extend({ top: margin, bottom: margin, left: margin, right: margin, background: 'white' })
    .toColourspace('b-w')
    .png({ compressionLevel: 0 })
    .toBuffer();
}

/**
 * A picture as it would be shown over black. `asStored` leaves its colour profile and its transparency unapplied.
 * Undefined for bytes that are damaged, oversized or no picture.
 */
export async function decodeImage(bytes: Uint8Array, { asStored = false } = {}): Promise<Frame | undefined> {
  const sharp = await loadSharp();
  try {
    const image = sharp(bytes, { limitInputPixels: LIMITS.framePixels, ignoreIcc: asStored });
    const opaque = asStored ? image.removeAlpha() : image.flatten();
    const { data, info } = await opaque.toColourspace('srgb').raw().toBuffer({ resolveWithObject: true });
    return { width: info.width, height: info.height, rgb: data };
  } catch {
    return undefined;
  }
}

/** Whether a picture that `decodeImage` can read has no pixel that is transparent, even in part. */
export async function isOpaque(bytes: Uint8Array): Promise<boolean> {
  const image = (await loadSharp())(bytes, { limitInputPixels: LIMITS.framePixels });
  return !(await image.metadata()).hasAlpha || (await image.stats()).isOpaque;
}
