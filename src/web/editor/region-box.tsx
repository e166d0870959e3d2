import { useRef, useState } from 'preact/hooks';
import { type Size, toPixels, toRegion } from '../../model/region.js';
import { isDrawn } from './edits.js';
import { boxStyle } from './pictures.js';

/** In pixels of the screenshot. */
type Edges = [left: number, top: number, right: number, bottom: number];
type Point = [x: number, y: number];

/** Each handle is named for the edges that it moves. */
const HANDLES = ['nw', 'n', 'ne', 'e', 'se', 's', 'sw', 'w'];
const ARROWS: Record<string, Point> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** A smaller drag is a click. */
const LEAST_PIXELS = 3;
const FIRST_REGION = [0.35, 0.45, 0.3, 0.1];

const within = (value: number, least: number, most: number) => Math.min(most, Math.max(least, value));

function edgesOf(region: readonly number[], size: Size): Edges {
  const { left, top, width, height } = toPixels(toRegion(region), size);
  return [left, top, left + width, top + height];
}

/** Four decimals name a whole pixel of any frame that is up to 5,000 wide. */
function regionOf([x1, y1, x2, y2]: Edges, { width, height }: Size): number[] | null {
  const span = (a: number, b: number, whole: number) =>
    [a, b].map((edge) => within(Math.round(edge), 0, whole)).sort((p, q) => p - q);
  const [left = 0, right = 0] = span(x1, x2, width);
  const [top = 0, bottom = 0] = span(y1, y2, height);
  if (Math.min(right - left, bottom - top) < LEAST_PIXELS) return null;
  return [left / width, top / height, (right - left) / width, (bottom - top) / height].map((part) =>
    Number(part.toFixed(4)),
  );
}

function dragged([left, top, right, bottom]: Edges, handle: string, [dx, dy]: Point, { width, height }: Size): Edges {
  if (handle === 'all') {
    const [across, down] = [within(dx, -left, width - right), within(dy, -top, height - bottom)];
    return [left + across, top + down, right + across, bottom + down];
  }
  const by = (side: string, distance: number) => (handle.includes(side) ? distance : 0);
  return [left + by('w', dx), top + by('n', dy), right + by('e', dx), bottom + by('s', dy)];
}

interface BoxProps {
  size: Size;
  region: readonly number[];
  label: string;
  onRegion(region: number[]): void;
}

/** Lies over a screenshot. A drag draws the region anew, moves it or pulls its edges, and so do the arrow keys. */
export function RegionBox({ size, region, label, onRegion }: BoxProps) {
  const drag = useRef<{ from: Point; edges: Edges; handle: string } | null>(null);
  const [moving, setMoving] = useState<number[] | null>(null);

  function pointOf({ currentTarget, clientX, clientY }: PointerEvent): Point {
    const { left, top, width, height } = (currentTarget as HTMLElement).getBoundingClientRect();
    return [((clientX - left) / width) * size.width, ((clientY - top) / height) * size.height];
  }

  function start(event: PointerEvent): void {
    if (event.button !== 0) return;
    (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    const from = pointOf(event);
    const { handle } = (event.target as HTMLElement).dataset;
    drag.current = handle
      ? { from, handle, edges: edgesOf(region, size) }
      : { from, handle: 'se', edges: [...from, ...from] };
  }

  function regionAt(event: PointerEvent): number[] | null {
    if (!drag.current) return null;
    const { from, edges, handle } = drag.current;
    const [x, y] = pointOf(event);
    return regionOf(dragged(edges, handle, [x - from[0], y - from[1]], size), size);
  }

  function end(next: number[] | null): void {
    drag.current = null;
    setMoving(null);
    if (next) onRegion(next);
  }

  function nudge(event: KeyboardEvent): void {
    const step = ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    const edges = edgesOf(moving ?? (isDrawn(region) ? region : FIRST_REGION), size);
    const pixels = event.repeat ? 4 : 1;
    setMoving(
      regionOf(dragged(edges, event.shiftKey ? 'se' : 'all', [step[0] * pixels, step[1] * pixels], size), size) ??
        moving,
    );
  }

  const shown = moving ?? region;
  return (
    <div
      class="drawing"
      role="application"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys move the region
      tabIndex={0}
      aria-label={`${label}. Arrow keys move it, and with Shift they resize it.`}
      onPointerDown={start}
      onPointerMove={(event) => drag.current && setMoving(regionAt(event))}
      onPointerUp={(event) => end(regionAt(event))}
      onPointerCancel={() => end(null)}
      onKeyDown={nudge}
      onKeyUp={({ key }) => key in ARROWS && end(moving)}
    >
      {isDrawn(shown) && (
        <div class="region" data-handle="all" style={boxStyle(shown)}>
          {HANDLES.map((handle) => (
            <i key={handle} data-handle={handle} />
          ))}
        </div>
      )}
    </div>
  );
}
