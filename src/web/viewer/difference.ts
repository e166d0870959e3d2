/** In a video, a channel may be this far off through compression alone. */
const VIDEO_TOLERANCE = 48;
const MAGENTA = [255, 40, 200, 255];
/** How many squares of the outline's grid lie along a picture's longer side. */
const SQUARES = 32;

export interface Difference {
  /** The second picture, faded, with each pixel that differs from the first in magenta. */
  image: ImageData;
  pixels: number;
  /** An SVG path around every patch of them, since a lone pixel is lost when the picture is scaled. */
  outline: string;
}

/** The sides of the marked squares that no other marked square shares. They stand off, to cover no marked pixel. */
function outlineOf(rows: readonly boolean[][], side: number, { width, height }: ImageData): string {
  const gap = side / 4;
  const lines = rows.flatMap((squares, row) =>
    squares.flatMap((isMarked, column) => {
      if (!isMarked) return [];
      const [left, top] = [column * side - gap, row * side - gap];
      const [right, bottom] = [Math.min(width, (column + 1) * side) + gap, Math.min(height, (row + 1) * side) + gap];
      return [
        rows[row - 1]?.[column] ? '' : `M${left} ${top}H${right}`,
        rows[row + 1]?.[column] ? '' : `M${left} ${bottom}H${right}`,
        squares[column - 1] ? '' : `M${left} ${top}V${bottom}`,
        squares[column + 1] ? '' : `M${right} ${top}V${bottom}`,
      ];
    }),
  );
  return lines.join('');
}

/** Of two pictures of one size. */
export function differenceOf(a: ImageData, b: ImageData, lossy: boolean): Difference {
  const { width, height } = b;
  const image = new ImageData(width, height);
  const [one, other, out] = [a.data, b.data, image.data];
  const tolerance = lossy ? VIDEO_TOLERANCE : 0;
  const apart = (at: number) => Math.abs((one[at] ?? 0) - (other[at] ?? 0)) > tolerance;
  const side = Math.ceil(Math.max(width, height) / SQUARES);
  const rows = Array.from({ length: SQUARES }, () => Array<boolean>(SQUARES).fill(false));
  let pixels = 0;
  for (let y = 0, at = 0; y < height; y++) {
    const squares = rows[Math.floor(y / side)] ?? [];
    for (let x = 0; x < width; x++, at += 4) {
      if (apart(at) || apart(at + 1) || apart(at + 2)) {
        out.set(MAGENTA, at);
        squares[Math.floor(x / side)] = true;
        pixels++;
        continue;
      }
      const grey = 14 + ((other[at] ?? 0) + (other[at + 1] ?? 0) + (other[at + 2] ?? 0)) / 9;
      out[at] = out[at + 1] = out[at + 2] = grey;
      out[at + 3] = 255;
    }
  }
  return { image, pixels, outline: outlineOf(rows, side, image) };
}
