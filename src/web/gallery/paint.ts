import type { Frame } from '../../model/engine.js';

/** Shared by all of a page's games, which have one size. */
let image: ImageData | undefined;

export function paintFrame(canvas: HTMLCanvasElement, { width, height, rgb }: Frame): void {
  image ??= new ImageData(new Uint8ClampedArray(width * height * 4).fill(255), width, height);
  const { data } = image;
  for (let from = 0, to = 0; from < rgb.length; from += 3, to += 4) {
    data[to] = rgb[from] as number;
    data[to + 1] = rgb[from + 1] as number;
    data[to + 2] = rgb[from + 2] as number;
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext('2d')?.putImageData(image, 0, 0);
}
