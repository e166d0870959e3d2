import { type Region, relativeTo, type Size } from '../../model/region.js';
import type { KnownScreen } from '../known.js';
import { resample, sumFrame, sumOfSquares } from './plane.js';

/** The ways in which a pixel can be an edge: it gets lighter or darker to the right, or lighter or darker downwards. */
export const EDGE_KINDS = 4;

export interface Edge {
  x: number;
  y: number;
  kind: number;
  /** The least difference, in levels, between the pixels on its two sides. */
  strength: number;
}

/** A header's strokes at one size, a few pixels high. */
export interface Template extends Size {
  /** Edges that it has however it falls on the pixels. Any first few of them are spread all over it. */
  edges: Edge[];
  /** Each pixel less the mean of its row, scaled to a length of 1. Any line of text has much the same rows. */
  detail: Float32Array;
}

const MOST_EDGES = 32;
/** Shifts, in pixels, that cover the ways in which a header can fall on them. */
const PHASES = [
  [-0.4, -0.4],
  [0.4, -0.4],
  [-0.4, 0.4],
  [0.4, 0.4],
] as const;

/** `exact` is the size of the strokes in pixels. The template has a border of one pixel round them. */
export function makeTemplate(screen: KnownScreen, exact: Size): Template {
  const sums = sumFrame(screen.picture.frame, screen.channel);
  const [left, top, across, down] = relativeTo(screen.strokes, screen.picture.window);
  const size = { width: Math.round(exact.width) + 2, height: Math.round(exact.height) + 2 };
  const [pixelWidth, pixelHeight] = [across / exact.width, down / exact.height];
  const draw = (x: number, y: number) => {
    const corner = [left + (x - 1) * pixelWidth, top + (y - 1) * pixelHeight] as const;
    const region: Region = [...corner, size.width * pixelWidth, size.height * pixelHeight];
    return resample(sums, region, size).values as Float32Array;
  };
  const edges = steadyEdges(
    PHASES.map(([x, y]) => draw(x, y)),
    size,
  );
  return { ...size, edges: spreadOut(edges, size), detail: lessRows(draw(0, 0), size) };
}

function steadyEdges(drawings: Float32Array[], { width, height }: Size): Edge[] {
  const edges: Edge[] = [];
  for (let y = 1; y < height - 1; y++) {
    for (let x = 1; x < width - 1; x++) {
      const at = y * width + x;
      for (const [axis, step] of [1, width].entries()) {
        const rises = drawings.map((values) => (values[at + step] as number) - (values[at - step] as number));
        const [rise, fall] = [Math.min(...rises), -Math.max(...rises)];
        if (rise > 0) edges.push({ x, y, kind: 2 * axis, strength: rise });
        if (fall > 0) edges.push({ x, y, kind: 2 * axis + 1, strength: fall });
      }
    }
  }
  return edges;
}

/** Takes edges of each kind in turn: each time one that is strong, and far from those of its kind that were taken. */
function spreadOut(all: Edge[], { width, height }: Size): Edge[] {
  const strongest = all.reduce((most, { strength }) => Math.max(most, strength), 0);
  const far = Math.sqrt(width * height) / 2;
  const left = all.filter(({ strength }) => strength > strongest / 6).map((edge) => ({ edge, apart: far }));
  const worth = ({ edge, apart }: (typeof left)[number]) => edge.strength * Math.sqrt(apart);
  const taken: Edge[] = [];
  for (let turn = 0; turn < MOST_EDGES; turn++) {
    const ofKind = left.filter(({ edge, apart }) => edge.kind === turn % EDGE_KINDS && apart > 0);
    if (ofKind.length === 0) continue;
    const { edge } = ofKind.reduce((best, each) => (worth(each) > worth(best) ? each : best));
    taken.push(edge);
    for (const each of ofKind)
      each.apart = Math.min(each.apart, Math.hypot(each.edge.x - edge.x, each.edge.y - edge.y));
  }
  return taken;
}

function lessRows(values: Float32Array, { width, height }: Size): Float32Array {
  for (let y = 0; y < height; y++) {
    const row = values.subarray(y * width, (y + 1) * width);
    const mean = row.reduce((sum, value) => sum + value, 0) / width;
    row.set(row.map((value) => value - mean));
  }
  const length = Math.sqrt(sumOfSquares(values)) || 1;
  return values.map((value) => value / length);
}
