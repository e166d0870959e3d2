import { BAND_ROWS, type Band, freshRows, MARK } from '../games/band.js';
import { WIDTH } from '../games/screen.js';
import { INK } from '../games/shapes.js';
import { LONGEST_RUN } from './flat-form.js';

/** The build turns a file's constants into variables. Within a function they stay, and V8 compiles them in. */
function bandEncoder(): (band: Band) => Uint8Array<ArrayBuffer> {
  // A row is held as a bit for each x at which a span starts, and that span's colour. So painting a span costs about
  // the same however long it is. Rows are a power of two apart, with room for a start at x = WIDTH.
  const ROW = 1024;
  const starts = new Int32Array((BAND_ROWS * ROW) >> 5);
  // For each row, a bit for each of its words that has a start. The other words hold litter, so none is ever cleared.
  const usedWords = new Int32Array(BAND_ROWS);
  const colours = new Int32Array(BAND_ROWS * ROW);
  const bytes = new ArrayBuffer(4 * WIDTH * BAND_ROWS);
  const form = new DataView(bytes);

  /** Writes the band's canonical form, and returns its length. */
  function encodeBand(band: Band): number {
    const fresh = freshRows(band);
    paintRows(band, fresh);
    let length = 0;
    let above = 0;
    let aboveEnd = 0;
    for (let row = 0; row < BAND_ROWS; row++) {
      if ((fresh >> row) & 1) {
        const end = encodeRow(row, length);
        // Different marks can still give the same pixels as the row above.
        if (end - length !== aboveEnd - above || !sameRuns(above, length, end)) {
          above = length;
          aboveEnd = end;
          length = end;
          continue;
        }
      }
      form.setInt32(length, 0);
      length += 4;
    }
    return length;
  }

  function paintRows({ marks, shapes, count, top }: Band, fresh: number): void {
    for (let row = 0; row < BAND_ROWS; row++) fillRow(row, 0);
    for (let index = 0; index < count; index++) {
      const left = marks[index * MARK] as number;
      const y = (marks[index * MARK + 1] as number) - top;
      const right = marks[index * MARK + 2] as number;
      const end = Math.min((marks[index * MARK + 3] as number) - top, BAND_ROWS);
      const ink = marks[index * MARK + 4] as number;
      const shape = shapes[index];
      for (let todo = fresh & ((1 << end) - (1 << Math.max(y, 0))); todo !== 0; todo &= todo - 1) {
        const row = 31 - Math.clz32(todo & -todo);
        if (!shape && right - left === WIDTH) {
          fillRow(row, ink);
          continue;
        }
        if (!shape) {
          paintSpan(row, left, right, ink);
          continue;
        }
        const { spans } = shape;
        const entry = shape.rows[row - y] as number;
        for (let at = entry + 1, stop = spans[entry] as number; at < stop; at += 3) {
          const from = Math.max(left + (spans[at] as number), 0);
          const to = Math.min(left + (spans[at + 1] as number), WIDTH);
          const colour = spans[at + 2] as number;
          if (from < to) paintSpan(row, from, to, colour === INK ? ink : colour);
        }
      }
    }
  }

  function fillRow(row: number, colour: number): void {
    usedWords[row] = 1;
    starts[(row * ROW) >> 5] = 1;
    colours[row * ROW] = colour;
  }

  function paintSpan(row: number, from: number, to: number, colour: number): void {
    const origin = row * ROW;
    const firstWord = origin >> 5;
    const used = usedWords[row] as number;
    const first = from >> 5;
    const last = to >> 5;
    const firstBits = (starts[firstWord + first] as number) & -((used >> first) & 1);
    const lastBits = (starts[firstWord + last] as number) & -((used >> last) & 1);

    // Whatever showed at `to` must go on from there. The start of each row is always set, so something does.
    const upToEnd = ~(-2 << (to & 31));
    let word = last;
    let bits = lastBits & upToEnd;
    if (bits === 0) {
      word = 31 - Math.clz32(used & ((1 << last) - 1));
      bits = starts[firstWord + word] as number;
    }
    colours[origin + to] = colours[origin + (word << 5) + 31 - Math.clz32(bits)] as number;
    colours[origin + from] = colour;

    const upToFrom = (firstBits & ~(-1 << (from & 31))) | (1 << (from & 31));
    const fromTo = (lastBits & ~upToEnd) | (1 << (to & 31));
    starts[firstWord + first] = upToFrom;
    starts[firstWord + last] = first === last ? upToFrom | fromTo : fromTo;
    usedWords[row] = (used & ~((1 << last) - (1 << first))) | (1 << first) | (1 << last);
  }

  /** Writes a row's runs from `length` on, and returns the new length. */
  function encodeRow(row: number, length: number): number {
    const origin = row * ROW;
    let end = length;
    let from = origin;
    let colour = colours[origin] as number;
    for (let used = (usedWords[row] as number) & ((1 << (WIDTH >> 5)) - 1); used !== 0; used &= used - 1) {
      const word = (origin >> 5) + 31 - Math.clz32(used & -used);
      for (let bits = starts[word] as number; bits !== 0; bits &= bits - 1) {
        const at = (word << 5) + 31 - Math.clz32(bits & -bits);
        const next = colours[at] as number;
        if (next === colour) continue;
        end = encodeRun(colour, at - from, end);
        from = at;
        colour = next;
      }
    }
    return encodeRun(colour, origin + WIDTH - from, end);
  }

  function encodeRun(colour: number, pixels: number, length: number): number {
    let end = length;
    let left = pixels;
    for (; left > LONGEST_RUN; left -= LONGEST_RUN, end += 4) form.setInt32(end, (colour << 8) | LONGEST_RUN);
    form.setInt32(end, (colour << 8) | left);
    return end + 4;
  }

  function sameRuns(other: number, from: number, end: number): boolean {
    for (let at = from; at < end; at += 4) {
      if (form.getInt32(at) !== form.getInt32(other + at - from)) return false;
    }
    return true;
  }

  // One view for each length, which spares each band an allocation.
  const views = new Array<Uint8Array<ArrayBuffer> | undefined>(WIDTH * BAND_ROWS + 1).fill(undefined);
  return (band) => {
    const runs = encodeBand(band) >> 2;
    views[runs] ??= new Uint8Array(bytes, 0, 4 * runs);
    return views[runs];
  };
}

/** A band's canonical form, straight from its marks. The next call writes over it. */
export const bandForm = bandEncoder();
