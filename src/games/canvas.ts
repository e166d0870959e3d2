import { BAND_ROWS, type Band, MARK } from './band.js';
import { div } from './integer.js';
import { HEIGHT, WIDTH } from './screen.js';
import type { Shape } from './shapes.js';

/**
 * Notes what is drawn, band by band, over black, and touches no pixel. Each picture is written over the last,
 * which shows at no extra cost which bands are the same as before.
 */
export class Canvas {
  readonly bands: Band[] = [];

  constructor() {
    for (let top = 0; top < HEIGHT; top += BAND_ROWS) {
      this.bands.push({ top, count: 0, marks: new Int32Array(16 * MARK), shapes: [], countBefore: 0, changed: true });
    }
  }

  /** Replaces the picture with what `draw` draws. */
  redraw(draw: () => void): void {
    for (const band of this.bands) {
      band.countBefore = band.count;
      band.count = 0;
    }
    draw();
    for (const band of this.bands) {
      if (band.count !== band.countBefore) band.changed = true;
    }
  }

  rect(x: number, y: number, width: number, height: number, colour: number): void {
    this.note(null, x, y, x + width, y + height, colour);
  }

  /** Draws a shape with its top left corner at x, y. */
  stamp(shape: Shape, x: number, y: number, ink = 0): void {
    this.note(shape, x, y, x + shape.width, y + shape.height, ink);
  }

  /** Draws a shape with its middle at x, y. */
  centre(shape: Shape, x: number, y: number, ink = 0): void {
    this.stamp(shape, x - (shape.width >> 1), y - (shape.height >> 1), ink);
  }

  /**
   * Adds a mark to each band that it touches. It is one long function so that V8 compiles it once. Smaller ones are
   * copied into every game's `draw`, and compiling those copies takes longer than a short replay.
   */
  private note(shape: Shape | null, x: number, y: number, xEnd: number, yEnd: number, ink: number): void {
    // `| 0` keeps a game's -0 from turning all that follows into floating point.
    let left = x | 0;
    let right = xEnd | 0;
    const first = y | 0;
    const end = yEnd | 0;
    const colour = ink | 0;
    if (right <= 0 || left >= WIDTH || end <= 0) return;
    if (shape === null) {
      left = Math.max(left, 0);
      right = Math.min(right, WIDTH);
      if (left >= right || first >= end) return;
    }
    const { bands } = this;
    for (let place = div(Math.max(first, 0), BAND_ROWS); place < bands.length; place++) {
      const band = bands[place] as Band;
      if (band.top >= end) return;
      const top = shape === null ? Math.max(first, band.top) : first;
      const bottom = shape === null ? Math.min(end, band.top + BAND_ROWS) : end;
      const index = band.count++;
      const at = index * MARK;
      if (at === band.marks.length) {
        const larger = new Int32Array(2 * at);
        larger.set(band.marks);
        band.marks = larger;
      }
      const { marks, shapes } = band;
      if (
        index < shapes.length &&
        marks[at] === left &&
        marks[at + 1] === top &&
        marks[at + 2] === right &&
        marks[at + 3] === bottom &&
        marks[at + 4] === colour &&
        shapes[index] === shape
      ) {
        continue;
      }
      marks[at] = left;
      marks[at + 1] = top;
      marks[at + 2] = right;
      marks[at + 3] = bottom;
      marks[at + 4] = colour;
      shapes[index] = shape;
      band.changed = true;
    }
  }
}
