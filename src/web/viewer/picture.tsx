import { useLayoutEffect, useRef } from 'preact/hooks';

/** Up to this width, a frame is enlarged with square pixels. */
const SMALL = 320;

/** A frame with all its pixels. */
export function Picture({ image }: { image: ImageData }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => canvas.current?.getContext('2d')?.putImageData(image, 0, 0), [image]);
  return <canvas ref={canvas} width={image.width} height={image.height} class={image.width <= SMALL ? 'small' : ''} />;
}

/** A frame at no more than `widest`, as a page may have hundreds. */
export function reduced(image: ImageData, widest: number): ImageData {
  if (image.width <= widest) return image;
  const height = Math.max(1, Math.round((image.height * widest) / image.width));
  const whole = new OffscreenCanvas(image.width, image.height);
  whole.getContext('2d')?.putImageData(image, 0, 0);
  const context = new OffscreenCanvas(widest, height).getContext('2d', { willReadFrequently: true });
  if (!context) return image;
  context.imageSmoothingQuality = 'high';
  context.drawImage(whole, 0, 0, widest, height);
  return context.getImageData(0, 0, widest, height);
}
