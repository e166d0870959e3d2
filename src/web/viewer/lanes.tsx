import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Axis, PositionSpan } from '../../model/position.js';
import type { ViewerData } from './view.js';

type Layer = [colour: string, marked: readonly (PositionSpan | number)[]];

export interface LaneData {
  label: string;
  /** Each is drawn over those before it. */
  layers: Layer[];
}

/** The least width at which anything is drawn, in CSS pixels. */
const THIN = 3;

export function lanesOf({ tracks, inputs, decisions, compared, whole, clips, gaps }: ViewerData): LaneData[] {
  const frames: Layer[] = [
    ['--good', compared?.same ?? []],
    ['--bad', compared?.different ?? []],
  ];
  const lanes: LaneData[] = [
    { label: tracks.some(({ lossy }) => lossy) ? 'Digests' : 'Frames', layers: frames },
    { label: 'Inputs', layers: [['--accent', inputs.map(([at]) => at)]] },
    { label: 'Decisions', layers: [['--edge', decisions.map(({ at }) => at)]] },
    { label: 'No video', layers: [['--warn', gaps]] },
    { label: 'In this file', layers: [['--ink', whole ?? []]] },
    { label: 'Clips', layers: [['--accent', clips]] },
  ];
  return lanes.filter(({ layers }) => layers.some(([, marked]) => marked.length > 0));
}

/** Every position has an equal share of the width, for drawing and for pointing alike. */
function extentOf([from, to]: PositionSpan, { last }: Axis, width: number): [left: number, right: number] {
  const left = Math.min(width - THIN, (from / (last + 1)) * width);
  return [left, Math.max(left + THIN, ((to + 1) / (last + 1)) * width)];
}

/** The middle of a position's share, for CSS. */
export const middleOf = (position: number, { last }: Axis) => `${((position + 0.5) / (last + 1)) * 100}%`;

/** The position that is drawn at `x`. A frame that differs may be drawn wider than its share, and is hit there too. */
export function positionUnder({ axis, compared }: ViewerData, x: number, width: number): number {
  const position = Math.floor((x / width) * (axis.last + 1));
  const hit = compared?.different.findLast((span) => {
    const [left, right] = extentOf(span, axis, width);
    return left <= x && x < right;
  });
  return hit ? Math.max(hit[0], Math.min(hit[1], position)) : position;
}

function draw(canvas: HTMLCanvasElement, layers: readonly Layer[], axis: Axis): void {
  const width = canvas.clientWidth;
  [canvas.width, canvas.height] = [Math.round(width * devicePixelRatio), 1];
  const context = canvas.getContext('2d');
  if (!context) return;
  context.scale(devicePixelRatio, 1);
  for (const [colour, marked] of layers) {
    context.fillStyle = getComputedStyle(canvas).getPropertyValue(colour);
    for (const each of marked) {
      const isMoment = typeof each === 'number';
      const [left, right] = extentOf(isMoment ? [each, each] : each, axis, width);
      // Moments are thinner, so that those which follow each other closely can be told apart.
      if (isMoment) context.fillRect((left + right - 1.5) / 2, 0, 1.5, 1);
      else context.fillRect(left, 0, right - left, 1);
    }
  }
}

/** On a canvas, since a lane may have a hundred thousand marks. */
export function Lane({ layers, axis }: { layers: readonly Layer[]; axis: Axis }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const element = canvas.current;
    if (!element) return;
    const redraw = () => draw(element, layers, axis);
    const resizes = new ResizeObserver(redraw);
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    resizes.observe(element);
    scheme.addEventListener('change', redraw);
    return () => {
      resizes.disconnect();
      scheme.removeEventListener('change', redraw);
    };
  }, [layers, axis]);
  return <canvas class="lane" ref={canvas} />;
}
