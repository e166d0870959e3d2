import { BAND_ROWS, type Band, freshRows, MARK } from './band.js';
import type { Canvas } from './canvas.js';
import { div, lowestBit, range } from './integer.js';
import { fill, packFours } from './pixels.js';
import { HEIGHT, WIDTH } from './screen.js';
import { INK, type Shape } from './shapes.js';

/** What a band held when it was last painted. The picture starts black, as a band with no marks is. */
interface Painted {
  count: number;
  marks: Int32Array;
  shapes: (Shape | null)[];
}

/** For each of `size` samples along a side of the screen, the pixel under its middle. */
function samplesOf(size: number, side: number): Int32Array {
  return Int32Array.from(range(size), (index) => div((2 * index + 1) * side, 2 * size));
}

/** For each pixel along a side, and one past the last, how many samples lie before it. */
function countsBefore(samples: Int32Array, side: number): Int32Array {
  let count = 0;
  return Int32Array.from(range(side + 1), (pixel) => {
    while ((samples[count] ?? side) < pixel) count++;
    return count;
  });
}

/** Makes `old` a copy of the band, and gives the left and right edges of what can differ between them. */
function catchUp(old: Painted, { marks, shapes, count }: Band): [number, number] {
  if (old.marks.length < marks.length) old.marks = Int32Array.from(marks, (_, at) => old.marks[at] ?? 0);
  const before = old.marks;
  let left = WIDTH;
  let right = 0;
  for (let index = 0; index < Math.max(count, old.count); index++) {
    const first = index * MARK;
    let same = index < count && index < old.count && shapes[index] === old.shapes[index];
    for (let at = first; same && at < first + MARK; at++) same = marks[at] === before[at];
    if (same) continue;
    if (index < old.count) {
      left = Math.min(left, before[first] ?? 0);
      right = Math.max(right, before[first + 2] ?? 0);
    }
    if (index < count) {
      left = Math.min(left, marks[first] ?? 0);
      right = Math.max(right, marks[first + 2] ?? 0);
      for (let at = first; at < first + MARK; at++) before[at] = marks[at] ?? 0;
      old.shapes[index] = shapes[index] ?? null;
    }
  }
  old.count = count;
  return [Math.max(left, 0), Math.min(right, WIDTH)];
}

/**
 * Keeps a picture of a canvas at a size up to the screen's, in which each pixel is the screen's pixel under its middle.
 * It paints only what changed, and takes the bands' `changed` flags, so a canvas may have no other reader of those.
 */
export class Sampler {
  /** RGB24, top row first. */
  readonly rgb: Uint8Array;
  private readonly bytes: DataView;
  private readonly ys: Int32Array;
  private readonly columnsBefore: Int32Array;
  private readonly rowsBefore: Int32Array;
  /** The colours of the band that is being painted. */
  private readonly colours: Int32Array;
  private readonly painted: Painted[] = [];

  constructor(
    private readonly width: number,
    height: number,
  ) {
    this.rgb = new Uint8Array(3 * width * height);
    this.bytes = new DataView(this.rgb.buffer);
    this.ys = samplesOf(height, HEIGHT);
    this.columnsBefore = countsBefore(samplesOf(width, WIDTH), WIDTH);
    this.rowsBefore = countsBefore(this.ys, HEIGHT);
    this.colours = new Int32Array(width * BAND_ROWS);
  }

  /** Brings the picture up to date with a canvas, which may be a new one, and tells of each range of bytes that it wrote. */
  update({ bands }: Canvas, wrote: (from: number, to: number) => void): void {
    let from = 0;
    let to = 0;
    for (const [index, band] of bands.entries()) {
      if (!band.changed) continue;
      band.changed = false;
      this.painted[index] ??= { count: 0, marks: new Int32Array(), shapes: [] };
      const [left, right] = catchUp(this.painted[index], band);
      const first = this.rowsBefore[band.top] ?? 0;
      const end = this.rowsBefore[band.top + BAND_ROWS] ?? 0;
      if (left >= right) continue;
      this.repaint(band, first, end, left, right);
      if (3 * this.width * first > to) {
        if (to > from) wrote(from, to);
        from = 3 * this.width * first;
      }
      to = 3 * this.width * end;
    }
    if (to > from) wrote(from, to);
  }

  /** A bit for each of a band's rows of samples that may differ from the one above. */
  private freshSamples(band: Band, first: number, end: number): number {
    let rows = freshRows(band);
    let fresh = 0;
    for (let row = first; row < end; row++) {
      const upToHere = (2 << ((this.ys[row] ?? 0) - band.top)) - 1;
      if (rows & upToHere) fresh |= 1 << (row - first);
      rows &= ~upToHere;
    }
    return fresh;
  }

  private repaint(band: Band, first: number, end: number, left: number, right: number): void {
    const fresh = this.freshSamples(band, first, end);
    const from = this.columnsBefore[left] ?? 0;
    const to = this.columnsBefore[right] ?? 0;
    if (from === to) return;
    this.paint(band, fresh, left, right);
    for (let row = first; row < end; row++) {
      const at = 3 * (row * this.width + from);
      const above = at - 3 * this.width;
      if ((fresh >> (row - first)) & 1) this.pack((row - first) * this.width + from, to - from, at);
      else this.rgb.copyWithin(at, above, above + 3 * (to - from));
    }
  }

  private paint({ marks, shapes, count, top }: Band, fresh: number, clipLeft: number, clipRight: number): void {
    const { colours, columnsBefore, rowsBefore, width, ys } = this;
    const first = rowsBefore[top] ?? 0;
    this.fillRows(fresh, clipLeft, clipRight, 0);
    for (let index = 0; index < count; index++) {
      const left = marks[index * MARK] ?? 0;
      const right = marks[index * MARK + 2] ?? 0;
      if (left >= clipRight || right <= clipLeft) continue;
      const y = marks[index * MARK + 1] ?? 0;
      const start = (rowsBefore[Math.max(y, top)] ?? 0) - first;
      const end = (rowsBefore[Math.min(marks[index * MARK + 3] ?? 0, top + BAND_ROWS)] ?? 0) - first;
      const rows = fresh & ((1 << end) - (1 << start));
      const ink = marks[index * MARK + 4] ?? 0;
      const shape = shapes[index];
      if (!shape) {
        this.fillRows(rows, Math.max(left, clipLeft), Math.min(right, clipRight), ink);
        continue;
      }
      const { spans } = shape;
      for (let todo = rows; todo !== 0; todo &= todo - 1) {
        const row = lowestBit(todo);
        const entry = shape.rows[(ys[first + row] ?? 0) - y] ?? 0;
        for (let at = entry + 1, stop = spans[entry] ?? 0; at < stop; at += 3) {
          const from = Math.max(left + (spans[at] ?? 0), clipLeft);
          const to = Math.min(left + (spans[at + 1] ?? 0), clipRight);
          if (from >= to) continue;
          const colour = spans[at + 2] === INK ? ink : (spans[at + 2] ?? 0);
          fill(colours, row * width + (columnsBefore[from] ?? 0), row * width + (columnsBefore[to] ?? 0), colour);
        }
      }
    }
  }

  /** `rows` has a bit for each row of the band's samples, and the edges are in the screen's pixels. */
  private fillRows(rows: number, left: number, right: number, colour: number): void {
    const { colours, width } = this;
    const from = this.columnsBefore[left] ?? 0;
    const to = this.columnsBefore[right] ?? 0;
    for (let todo = rows; todo !== 0; todo &= todo - 1) {
      const origin = lowestBit(todo) * width;
      fill(colours, origin + from, origin + to, colour);
    }
  }

  /** Writes so many of the band's colours into the picture. */
  private pack(start: number, count: number, at: number): void {
    const { colours, bytes } = this;
    const whole = count & ~3;
    packFours(colours, start, start + whole, bytes, at);
    for (let pixel = whole; pixel < count; pixel++) {
      bytes.setUint16(at + 3 * pixel, (colours[start + pixel] ?? 0) >> 8);
      bytes.setUint8(at + 3 * pixel + 2, colours[start + pixel] ?? 0);
    }
  }
}
