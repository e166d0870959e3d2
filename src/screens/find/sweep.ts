// Tries a template at every pixel of a picture. Each kind of edge is a map of one bit a pixel, so that one step of
// arithmetic tries 32 places. The few places that have most of the template's edges are then correlated with it.
import type { Grey } from '../../system/image.js';
import { EDGE_KINDS, type Template } from './template.js';

/**
 * Bit `b` of word `n` in a kind's map is pixel `n + b * length`. Each map is followed by itself, one bit down, and the
 * last by one with every bit set. The bits of the picture's outermost pixels mean nothing.
 */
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
const FOUND_WORDS = 4;

/** Two pixels are worked on at once, one in each half of a word. A half's top bit shows that a sum has reached it. */
const LOW_BYTES = 0x00ff00ff;
const TOP_BITS = 0x80008000 | 0;

/** The picture with a row to spare above and below. It is kept, since one is needed for every sample. */
let padded = new Uint8Array(0);

/** `spent` is maps that are no longer needed, whose memory is used again if it fits. */
export function mapEdges(picture: Grey, threshold: number, spent?: EdgeMaps): EdgeMaps {
  const { width, values } = picture;
  const length = 4 * Math.ceil(values.length / 128);
  if (padded.length < 32 * length + 2 * width) padded = new Uint8Array(32 * length + 2 * width);
  padded.set(values, width);
  const words = spent?.length === length ? spent.words.fill(0) : new Int32Array((2 * EDGE_KINDS + 1) * length);
  words.fill(-1, 2 * EDGE_KINDS * length);
  const pixels = new DataView(padded.buffer);
  const bias = Math.imul(0x7fff - threshold, 0x10001);
  mapAxis(pixels, width, 1, bias, words.subarray(0, 4 * length));
  mapAxis(pixels, width, width, bias, words.subarray(4 * length, 8 * length));
  return { picture, threshold, length, words };
}

/** Fills the maps of rises and of falls between the pixels `step` before and after each, four pixels at a time. */
function mapAxis(pixels: DataView, first: number, step: number, bias: number, maps: Int32Array): void {
  const length = maps.length >> 2;
  for (let n = 0; n < length; n += 4) {
    for (let lowest = 0; lowest < 32; lowest += 16) {
      let evenRises = 0;
      let oddRises = 0;
      let evenFalls = 0;
      let oddFalls = 0;
      for (let down = 15, at = first + n + lowest * length; down >= 0; down--, at += length) {
        const before = pixels.getInt32(at - step, true);
        const after = pixels.getInt32(at + step, true);
        if (before === after) continue;
        const even = ((after & LOW_BYTES) - (before & LOW_BYTES)) | 0;
        const odd = (((after >>> 8) & LOW_BYTES) - ((before >>> 8) & LOW_BYTES)) | 0;
        evenRises |= ((bias + even) & TOP_BITS) >>> down;
        oddRises |= ((bias + odd) & TOP_BITS) >>> down;
        evenFalls |= ((bias - even) & TOP_BITS) >>> down;
        oddFalls |= ((bias - odd) & TOP_BITS) >>> down;
      }
      if ((evenRises | oddRises) !== 0) addBits(maps, n, lowest, evenRises, oddRises);
      if ((evenFalls | oddFalls) !== 0) addBits(maps, 2 * length + n, lowest, evenFalls, oddFalls);
    }
  }
  for (let n = 0; n < length; n++) {
    maps[length + n] = (maps[n] as number) >>> 1;
    maps[3 * length + n] = (maps[2 * length + n] as number) >>> 1;
  }
}

/** `even` has sixteen bits each of the first and third of four words, and `odd` of the others. */
function addBits(maps: Int32Array, n: number, lowest: number, even: number, odd: number): void {
  maps[n] = (maps[n] as number) | ((even & 0xffff) << lowest);
  maps[n + 1] = (maps[n + 1] as number) | ((odd & 0xffff) << lowest);
  maps[n + 2] = (maps[n + 2] as number) | ((even >>> 16) << lowest);
  maps[n + 3] = (maps[n + 3] as number) | ((odd >>> 16) << lowest);
}

/** For each of a template's edges, the word and the bit at which it lies in the maps of a picture of one size. */
interface Probes {
  width: number;
  length: number;
  starts: Int32Array;
  shifts: Int32Array;
}

const probesKept = new WeakMap<Template, Probes>();

function probesOf(template: Template, width: number, length: number): Probes {
  const kept = probesKept.get(template);
  if (kept?.width === width && kept.length === length) return kept;
  // A template with too few edges is filled up with some that are never missing.
  const starts = new Int32Array(Math.max(FIRST_EDGES, template.edges.length)).fill(2 * EDGE_KINDS * length);
  const shifts = new Int32Array(starts.length);
  template.edges.forEach(({ x, y, kind }, n) => {
    const offset = y * width + x;
    starts[n] = 2 * kind * length + (offset % length);
    shifts[n] = Math.floor(offset / length);
  });
  const probes = { width, length, starts, shifts };
  probesKept.set(template, probes);
  return probes;
}

/** What `withFirstEdges` found last. It is kept, since an array that can grow would halve that loop's speed. */
let found = new Int32Array(0);

/** Every place where the template may be. */
export function sweep({ picture, length, words }: EdgeMaps, template: Template): Spot[] {
  const { edges } = template;
  const lastX = picture.width - template.width;
  const lastY = picture.height - template.height;
  if (lastX < 0 || lastY < 0 || edges.length < FIRST_EDGES / 2) return [];
  const probes = probesOf(template, picture.width, length);
  const mayMiss = Math.floor(edges.length * MISSING_SHARE);
  if (found.length < FOUND_WORDS * length) found = new Int32Array(FOUND_WORDS * length);
  const end = withFirstEdges(words, probes, found);

  const spots: Spot[] = [];
  for (let next = 0; next < end; next += FOUND_WORDS) {
    const n = found[next] as number;
    for (let left = found[next + 1] as number; left !== 0; left &= left - 1) {
      const bit = 31 - Math.clz32(left & -left);
      const missed = (((found[next + 2] as number) >>> bit) & 1) + 2 * (((found[next + 3] as number) >>> bit) & 1);
      if (missed + laterMissing(words, probes, n, bit) > mayMiss) continue;
      const x = (n + bit * length) % picture.width;
      const y = (n + bit * length - x) / picture.width;
      const score = x > lastX || y > lastY ? 0 : correlateAt(picture, template, x, y);
      if (score >= LEAST_SCORE) spots.push({ x, y, score });
    }
  }
  return spots;
}

/** How many edges after the first twelve a place lacks. To count them all is quicker than to guess when to stop. */
function laterMissing(words: Int32Array, { starts, shifts }: Probes, n: number, bit: number): number {
  let present = 0;
  for (let edge = FIRST_EDGES; edge < starts.length; edge++) {
    const word = words[(n + (starts[edge] as number)) | 0] as number;
    present = (present + ((word >>> ((shifts[edge] as number) + bit)) & 1)) | 0;
  }
  return starts.length - FIRST_EDGES - present;
}

/** The bits that are set in at least two of three words. */
const most = (a: number, b: number, c: number) => (a & b) | (c & (a | b));

/**
 * Lists each word that has places with at most three of the first twelve edges missing, then those places, and then
 * the ones and the twos of how many each lacks. It gives the end of the list. Most of the search's time is spent here,
 * so the edges are written out. They are added up two at a time, and four are missing where the sum has carried twice.
 */
function withFirstEdges(words: Int32Array, { length, starts, shifts }: Probes, list: Int32Array): number {
  const [a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0, i = 0, j = 0, k = 0, l = 0] = starts;
  const [aBit = 0, bBit = 0, cBit = 0, dBit = 0, eBit = 0, fBit = 0] = shifts;
  const [gBit = 0, hBit = 0, iBit = 0, jBit = 0, kBit = 0, lBit = 0] = shifts.subarray(6);
  let end = 0;
  for (let n = 0; n < length; n++) {
    let one = ~((words[(n + a) | 0] as number) >>> aBit);
    let two = ~((words[(n + b) | 0] as number) >>> bBit);
    let sum = ~((words[(n + c) | 0] as number) >>> cBit);
    let carries = most(one, two, sum);
    sum ^= one ^ two;

    one = ~((words[(n + d) | 0] as number) >>> dBit);
    two = ~((words[(n + e) | 0] as number) >>> eBit);
    let carry = most(sum, one, two);
    let failed = carries & carry;
    if (failed === -1) continue;
    carries |= carry;
    sum ^= one ^ two;

    one = ~((words[(n + f) | 0] as number) >>> fBit);
    two = ~((words[(n + g) | 0] as number) >>> gBit);
    carry = most(sum, one, two);
    failed |= carries & carry;
    carries |= carry;
    sum ^= one ^ two;

    one = ~((words[(n + h) | 0] as number) >>> hBit);
    two = ~((words[(n + i) | 0] as number) >>> iBit);
    carry = most(sum, one, two);
    failed |= carries & carry;
    if (failed === -1) continue;
    carries |= carry;
    sum ^= one ^ two;

    one = ~((words[(n + j) | 0] as number) >>> jBit);
    two = ~((words[(n + k) | 0] as number) >>> kBit);
    carry = most(sum, one, two);
    failed |= carries & carry;
    carries |= carry;
    sum ^= one ^ two;

    one = ~((words[(n + l) | 0] as number) >>> lBit);
    failed |= carries & sum & one;
    if (failed === -1) continue;
    list[end] = n;
    list[end + 1] = ~failed;
    list[end + 2] = sum ^ one;
    list[end + 3] = carries | (sum & one);
    end += FOUND_WORDS;
  }
  return end;
}

/** It is 0 where it would be below `LEAST_SCORE`, which a row or two of a place's energy mostly shows. */
function correlateAt(picture: Grey, { width, height, detail }: Template, left: number, top: number): number {
  const { values, width: stride } = picture;
  const first = top * stride + left;
  let product = 0;
  for (let y = 0, n = 0; y < height; y++) {
    const end = n + width;
    let at = first + y * stride;
    for (; n + 3 < end; n += 4, at += 4) {
      product +=
        (values[at] as number) * (detail[n] as number) +
        (values[at + 1] as number) * (detail[n + 1] as number) +
        ((values[at + 2] as number) * (detail[n + 2] as number) +
          (values[at + 3] as number) * (detail[n + 3] as number));
    }
    for (; n < end; n++, at++) product += (values[at] as number) * (detail[n] as number);
  }
  if (product <= 0) return 0;
  const mostEnergy = (product / LEAST_SCORE) ** 2;
  let energy = 1;
  for (let y = 0; y < height && energy <= mostEnergy; y++) {
    let sum = 0;
    let squares = 0;
    for (let at = first + y * stride, end = at + width; at < end; at++) {
      const value = values[at] as number;
      sum += value;
      squares += value * value;
    }
    energy += squares - (sum * sum) / width;
  }
  return energy > mostEnergy ? 0 : product / Math.sqrt(energy);
}

/** Half as wide and half as high. An odd last row or column is dropped. */
export function halve(picture: Grey): Grey {
  const [width, height] = [picture.width >> 1, picture.height >> 1];
  const { values: from, width: stride } = picture;
  const pixels = new DataView(from.buffer, from.byteOffset, from.length);
  const values = new Uint8Array(width * height);
  for (let y = 0, n = 0; y < height; y++) {
    let at = 2 * y * stride;
    for (let pairs = width >> 1; pairs > 0; pairs--, n += 2, at += 4) {
      const upper = pixels.getInt32(at, true);
      const lower = pixels.getInt32(at + stride, true);
      const even = (upper & LOW_BYTES) + (lower & LOW_BYTES);
      const sums = (even + ((upper >>> 8) & LOW_BYTES) + ((lower >>> 8) & LOW_BYTES) + 0x20002) | 0;
      values[n] = sums >> 2;
      values[n + 1] = sums >> 18;
    }
    if (width % 2 === 0) continue;
    const upper = (from[at] as number) + (from[at + 1] as number);
    values[n++] = (upper + (from[at + stride] as number) + (from[at + stride + 1] as number) + 2) >> 2;
  }
  return { width, height, values };
}
