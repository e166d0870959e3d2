/** In a video, a channel may be this far off through compression alone. */
const VIDEO_TOLERANCE = 48;
const MAGENTA = [255, 40, 200, 255];

/** The second picture, faded, with each pixel that differs from the first in magenta, and a box around them all. */
export function diffImages(a: ImageData, b: ImageData, lossy: boolean): { image: ImageData; pixels: number } {
  const { width, height } = b;
  const image = new ImageData(width, height);
  const [one, other, out] = [a.data, b.data, image.data];
  const tolerance = lossy ? VIDEO_TOLERANCE : 0;
  const apart = (at: number) => Math.abs((one[at] ?? 0) - (other[at] ?? 0)) > tolerance;
  let pixels = 0;
  let [left, top, right, bottom] = [width, height, 0, 0];
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at += 4) {
      if (apart(at) || apart(at + 1) || apart(at + 2)) {
        out.set(MAGENTA, at);
        pixels++;
        left = Math.min(left, x);
        right = Math.max(right, x);
        top = Math.min(top, y);
        bottom = y;
        continue;
      }
      const grey = 14 + ((other[at] ?? 0) + (other[at + 1] ?? 0) + (other[at + 2] ?? 0)) / 9;
      out[at] = out[at + 1] = out[at + 2] = grey;
      out[at + 3] = 255;
    }
  }
  // One pixel is easy to miss without it.
  const outline = (x: number, y: number) => {
    if (x >= 0 && x < width && y >= 0 && y < height) out.set([255, 255, 255], (y * width + x) * 4);
  };
  if (pixels > 0) {
    for (let x = left - 4; x <= right + 4; x++) for (const y of [top - 4, bottom + 4]) outline(x, y);
    for (let y = top - 4; y <= bottom + 4; y++) for (const x of [left - 4, right + 4]) outline(x, y);
  }
  return { image, pixels };
}
