// Tries a template at every pixel of a picture. Each kind of edge is a map of one bit a pixel, so that one step of
// arithmetic tries 32 places. The few places that have most of the template's edges are then correlated with it.
import type { Grey } from '../../system/image.js';
import { EDGE_KINDS, type Template } from './template.js';

/** Bit `b` of word `n` in a kind's map is pixel `n + b * length`. Each map is followed by itself, one bit down. */
export interface EdgeMaps {
  picture: Grey;
  threshold: number;
  length: number;
  words: Int32Array;
}

/** The top left corner of a template, and its correlation there. */
export interface Spot {
  x: number;
  y: number;
  score: number;
}

/** Of the first edges, three may be missing. Of all, this share may. */
const FIRST_EDGES = 12;
const MISSING_SHARE = 0.28;
const LEAST_SCORE = 0.4;

export function mapEdges(picture: Grey, threshold: number): EdgeMaps {
  const { width, values } = picture;
  const length = Math.ceil(values.length / 32);
  const end = values.length - width;
  const words = new Int32Array(2 * EDGE_KINDS * length);
  for (let n = 0; n < length; n++) {
    let risesAcross = 0;
    let fallsAcross = 0;
    let risesDown = 0;
    let fallsDown = 0;
    for (let bit = 0, at = n; at < end; bit++, at += length) {
      if (at < width) continue;
      const across = (values[at + 1] as number) - (values[at - 1] as number);
      const down = (values[at + width] as number) - (values[at - width] as number);
      risesAcross |= ((threshold - across) >>> 31) << bit;
      fallsAcross |= ((threshold + across) >>> 31) << bit;
      risesDown |= ((threshold - down) >>> 31) << bit;
      fallsDown |= ((threshold + down) >>> 31) << bit;
    }
    words[n] = risesAcross;
    words[2 * length + n] = fallsAcross;
    words[4 * length + n] = risesDown;
    words[6 * length + n] = fallsDown;
  }
  for (let from = 0; from < words.length; from += 2 * length) {
    for (let n = from; n < from + length; n++) words[n + length] = (words[n] as number) >>> 1;
  }
  return { picture, threshold, length, words };
}

/** Every place where the template may be. */
export function sweep({ picture, length, words }: EdgeMaps, template: Template): Spot[] {
  const { edges } = template;
  const lastX = picture.width - template.width;
  const lastY = picture.height - template.height;
  if (lastX < 0 || lastY < 0 || edges.length < FIRST_EDGES / 2) return [];
  const starts = new Int32Array(edges.length);
  const shifts = new Int32Array(edges.length);
  edges.forEach(({ x, y, kind }, n) => {
    const offset = y * picture.width + x;
    starts[n] = 2 * kind * length + (offset % length);
    shifts[n] = Math.floor(offset / length);
  });
  const first = Math.min(FIRST_EDGES, edges.length);
  const mayMiss = edges.length * MISSING_SHARE;

  const spots: Spot[] = [];
  for (let n = 0; n < length; n++) {
    // The places at which at least one, two, three and four edges are missing.
    let one = 0;
    let two = 0;
    let three = 0;
    let four = 0;
    for (let edge = 0; edge < first && four !== -1; edge++) {
      const missing = ~((words[n + (starts[edge] as number)] as number) >>> (shifts[edge] as number));
      four |= three & missing;
      three |= two & missing;
      two |= one & missing;
      one |= missing;
    }
    for (let left = ~four; left !== 0; left &= left - 1) {
      const bit = 31 - Math.clz32(left & -left);
      const x = (n + bit * length) % picture.width;
      const y = (n + bit * length - x) / picture.width;
      if (x > lastX || y > lastY) continue;
      let missed = 0;
      for (let edge = 0; edge < starts.length && missed <= mayMiss; edge++) {
        missed += ~((words[n + (starts[edge] as number)] as number) >>> ((shifts[edge] as number) + bit)) & 1;
      }
      const score = missed <= mayMiss ? correlateAt(picture, template, x, y) : 0;
      if (score >= LEAST_SCORE) spots.push({ x, y, score });
    }
  }
  return spots;
}

function correlateAt(picture: Grey, { width, height, detail }: Template, left: number, top: number): number {
  const { values } = picture;
  let product = 0;
  let energy = 1;
  for (let y = 0, n = 0; y < height; y++) {
    let sum = 0;
    for (let x = 0, at = (top + y) * picture.width + left; x < width; x++, n++, at++) {
      const value = values[at] as number;
      product += value * (detail[n] as number);
      sum += value;
      energy += value * value;
    }
    energy -= (sum * sum) / width;
  }
  return product / Math.sqrt(energy);
}

/** Half as wide and half as high. An odd last row or column is dropped. */
export function halve(picture: Grey): Grey {
  const [width, height] = [picture.width >> 1, picture.height >> 1];
  const { values: from, width: stride } = picture;
  const values = new Uint8Array(width * height);
  for (let y = 0, n = 0; y < height; y++) {
    for (let x = 0, at = 2 * y * stride; x < width; x++, n++, at += 2) {
      const upper = (from[at] as number) + (from[at + 1] as number);
      values[n] = (upper + (from[at + stride] as number) + (from[at + stride + 1] as number) + 2) >> 2;
    }
  }
  return { width, height, values };
}
