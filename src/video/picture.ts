import type { Frame } from '../model/engine.js';
import { LIMITS } from '../model/limits.js';

/** x, y, width and height, as fractions of a frame. */
export type Region = readonly [x: number, y: number, width: number, height: number];

export interface Size {
  width: number;
  height: number;
}

export const WHOLE: Region = [0, 0, 1, 1];

export async function loadSharp() {
  return (await import('sharp')).default;
}

/** A region as a rubric's schema has it. */
export function toRegion([x = 0, y = 0, width = 0, height = 0]: readonly number[]): Region {
  return [x, y, width, height];
}

/** The share of the smaller region that lies in the other. */
export function overlap(a: Region, b: Region): number {
  const across = Math.min(a[0] + a[2], b[0] + b[2]) - Math.max(a[0], b[0]);
  const down = Math.min(a[1] + a[3], b[1] + b[3]) - Math.max(a[1], b[1]);
  return (Math.max(0, across) * Math.max(0, down)) / Math.min(a[2] * a[3], b[2] * b[3]);
}

/** A region in whole pixels: at least one, and all within the frame. */
export function boxOf([x, y, width, height]: Region, frame: Size): Size & { left: number; top: number } {
  const span = (from: number, length: number, whole: number) => {
    const first = Math.min(whole - 1, Math.max(0, Math.round(from * whole)));
    return [first, Math.max(1, Math.min(whole, Math.round((from + length) * whole)) - first)] as const;
  };
  const [[left, across], [top, down]] = [span(x, width, frame.width), span(y, height, frame.height)];
  return { left, top, width: across, height: down };
}

export function cropOf(frame: Frame, region: Region): Frame {
  const { left, top, width, height } = boxOf(region, frame);
  const rgb = new Uint8Array(width * height * 3);
  for (let y = 0; y < height; y++) {
    const from = ((top + y) * frame.width + left) * 3;
    rgb.set(frame.rgb.subarray(from, from + width * 3), y * width * 3);
  }
  return { width, height, rgb };
}

export function brightnessOf({ rgb }: Frame): Uint8Array {
  const levels = new Uint8Array(rgb.length / 3);
  for (let n = 0; n < levels.length; n++) {
    levels[n] = (77 * (rgb[3 * n] as number) + 150 * (rgb[3 * n + 1] as number) + 29 * (rgb[3 * n + 2] as number)) >> 8;
  }
  return levels;
}

async function toSharp({ rgb, width, height }: Frame) {
  return (await loadSharp())(rgb, { raw: { width, height, channels: 3 } });
}

export async function resized(frame: Frame, { width, height }: Size): Promise<Frame> {
  const rgb = await (await toSharp(frame)).resize(width, height, { fit: 'fill', kernel: 'linear' }).raw().toBuffer();
  return { width, height, rgb };
}

export async function jpegOf(frame: Frame): Promise<Buffer> {
  return (await toSharp(frame)).jpeg({ quality: 70 }).toBuffer();
}

/** @throws when the bytes are not a picture. */
export async function decodePicture(bytes: Uint8Array): Promise<Frame> {
  const picture = (await loadSharp())(bytes, { limitInputPixels: LIMITS.framePixels });
  const { data, info } = await picture.flatten().toColourspace('srgb').raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, rgb: data };
}
