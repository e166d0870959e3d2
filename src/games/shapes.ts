import { range } from './integer.js';

/** Stands for the colour that is given when the shape is stamped. */
export const INK = -1;

/** A picture with holes, as spans of one colour. Make it once: the canvas knows a shape by its identity. */
export interface Shape {
  width: number;
  height: number;
  /** Where each row's entry starts in `spans`. Equal neighbouring rows share an entry. */
  rows: Int32Array;
  /** An entry is the index at which it ends, then a left edge, a right edge and a colour for each span. */
  spans: Int32Array;
}

/** Makes a shape from the colour of each of its cells, which are `scale` pixels square. `undefined` is a hole. */
export function shapeOf(
  columns: number,
  lines: number,
  scale: number,
  colourAt: (x: number, y: number) => number | undefined,
): Shape {
  const rows = new Int32Array(lines * scale);
  const spans: number[] = [];
  let above: number[] | undefined;
  let entry = 0;
  for (let y = 0; y < lines; y++) {
    const row: number[] = [];
    for (let x = 0, left = 0, colour: number | undefined; x <= columns; x++) {
      const next = x < columns ? colourAt(x, y) : undefined;
      if (next === colour) continue;
      if (colour !== undefined) row.push(left * scale, x * scale, colour);
      left = x;
      colour = next;
    }
    if (above?.length !== row.length || above.some((value, index) => value !== row[index])) {
      entry = spans.length;
      spans.push(entry + 1 + row.length, ...row);
    }
    rows.fill(entry, y * scale, (y + 1) * scale);
    above = row;
  }
  return { width: columns * scale, height: lines * scale, rows, spans: Int32Array.from(spans) };
}

/** Pixel art, with white space between its lines. `#` is ink, `.` is a hole, and the palette gives the rest. */
export function sprite(art: string, scale: number, palette: Record<string, number> = {}): Shape {
  const lines = art.trim().split(/\s+/);
  const colours: Record<string, number> = { '#': INK, ...palette };
  return shapeOf(lines[0]?.length ?? 0, lines.length, scale, (x, y) => colours[lines[y]?.[x] ?? '.']);
}

/** A box of ink with round corners, in cells of two pixels. All three sizes are even. */
export function rounded(width: number, height: number, radius: number): Shape {
  return shapeOf(width >> 1, height >> 1, 2, (x, y) => {
    const dx = Math.max(radius - (2 * x + 1), 2 * x + 1 - (width - radius), 0);
    const dy = Math.max(radius - (2 * y + 1), 2 * y + 1 - (height - radius), 0);
    return dx * dx + dy * dy <= radius * radius ? INK : undefined;
  });
}

export function disc(radius: number): Shape {
  return rounded(2 * radius, 2 * radius, radius);
}

/** The same art facing the other way. */
export function mirrored(art: string): string {
  return art.replace(/\S+/g, (line) => [...line].reverse().join(''));
}

/** The same art after a quarter turn clockwise. */
export function turned(art: string): string {
  const lines = art.trim().split(/\s+/).reverse();
  return range(lines[0]?.length ?? 0)
    .map((x) => lines.map((line) => line[x]).join(''))
    .join('\n');
}
