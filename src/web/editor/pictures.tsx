import type { ComponentChildren } from 'preact';
import { toPixels, toRegion, WHOLE } from '../../model/region.js';
import { callOnce } from './call.js';
import { isDrawn } from './edits.js';
import type { Picture } from './protocol.js';
import { useAnswer } from './use-answer.js';

export const useScreenshot = (like: string) => useAnswer('screenshot', { like }, { ask: callOnce });

export function boxStyle([x = 0, y = 0, width = 0, height = 0]: readonly number[]) {
  return { left: `${x * 100}%`, top: `${y * 100}%`, width: `${width * 100}%`, height: `${height * 100}%` };
}

/** A picture as large as the stage allows. Its children are placed in fractions of it. */
export function Canvas({ picture, alt, children }: { picture: Picture; alt: string; children?: ComponentChildren }) {
  return (
    <div class="canvas" style={{ '--shape': picture.width / picture.height }}>
      <img src={picture.url} alt={alt} draggable={false} />
      {children}
    </div>
  );
}

/** One region of a screenshot, enlarged. Until the region is drawn, it shows the whole. */
export function Crop({ like, region }: { like: string; region: readonly number[] }) {
  const { answer: picture } = useScreenshot(like);
  if (!picture) return <span class="crop" />;
  const { left, top, width, height } = toPixels(isDrawn(region) ? toRegion(region) : WHOLE, picture);
  return (
    <svg class="crop" viewBox={`0 0 ${width} ${height}`} aria-hidden="true">
      <svg width={width} height={height} aria-hidden="true">
        <image href={picture.url} x={-left} y={-top} width={picture.width} height={picture.height} />
      </svg>
    </svg>
  );
}
