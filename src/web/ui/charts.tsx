import type { ComponentChildren } from 'preact';
import { rounded } from '../../model/wording.js';
import { Name } from './text.js';

export interface MeterProps {
  value: number;
  outOf: number;
  interval?: readonly number[] | null;
}

/** A bar, with whiskers for an interval. It only pictures a number, which must stand beside it. */
export function Meter({ value, outOf, interval }: MeterProps) {
  const percent = (part: number) => rounded(Math.max(0, Math.min(100, (100 * part) / outOf || 0)), 1);
  const [from = 0, to = 0] = interval ?? [];
  return (
    <span class="meter" style={`--at:${percent(value)}`}>
      {interval && <i style={`--from:${percent(from)};--to:${percent(to)}`} />}
    </span>
  );
}

/** How many series can be told apart by colour. */
export const MOST_SERIES = 8;

const PLOT = { left: 46, right: 490, top: 24, bottom: 236 };
const colourOf = (series: number) => `color:var(--series-${series + 1})`;
const across = (share: number) => rounded(PLOT.left + share * (PLOT.right - PLOT.left), 1);
const up = (share: number) => rounded(PLOT.bottom - (share || 0) * (PLOT.bottom - PLOT.top), 1);

interface PlotProps {
  label: string;
  outOf: number;
  /** What is written along the bottom, at a share of the width. */
  marks: readonly (readonly [share: number, text: string])[];
  axis: string;
  legend: readonly string[];
  caption?: ComponentChildren;
  children: ComponentChildren;
}

/** Axes for scores, which go up from 0. */
function Plot({ label, outOf, marks, axis, legend, caption, children }: PlotProps) {
  return (
    <figure class="card padded chart">
      <svg viewBox="0 0 500 284" role="img" aria-label={label}>
        <text y="10">Score</text>
        {[0, 0.25, 0.5, 0.75, 1].map((share) => (
          <g key={share}>
            <line x1={PLOT.left} x2={PLOT.right} y1={up(share)} y2={up(share)} />
            <text x={PLOT.left - 8} y={up(share)} dy="4" text-anchor="end">
              {rounded(share * outOf, 2)}
            </text>
          </g>
        ))}
        {marks.map(([share, text]) => (
          <text key={share} x={across(share)} y={PLOT.bottom + 22} text-anchor="middle">
            {text}
          </text>
        ))}
        <text x={across(0.5)} y={PLOT.bottom + 44} text-anchor="middle">
          {axis}
        </text>
        {children}
      </svg>
      <figcaption>
        <ul class="legend">
          {legend.map((name, at) => (
            <li key={at}>
              <i style={colourOf(at)} />
              <Name>{name}</Name>
            </li>
          ))}
        </ul>
        {caption}
      </figcaption>
    </figure>
  );
}

export interface LineChartProps {
  label: string;
  axis: string;
  steps: readonly string[];
  /** Each has a value, or null, for each step. */
  series: readonly { label: string; values: readonly (number | null)[] }[];
  outOf: number;
}

/** A line for each of the first few series, across named steps. It says so where it leaves some out. */
export function LineChart({ label, axis, steps, series, outOf }: LineChartProps) {
  const shown = series.slice(0, MOST_SERIES);
  const shareOf = (step: number) => (step + 0.5) / steps.length;
  return (
    <Plot
      {...{ label, axis, outOf }}
      marks={steps.map((name, step) => [shareOf(step), name])}
      legend={shown.map((each) => each.label)}
      caption={series.length > shown.length && `The chart has the first ${shown.length} of ${series.length}.`}
    >
      {shown.map(({ values }, at) => {
        const points = values.flatMap((value, step) =>
          value === null ? [] : [[across(shareOf(step)), up(value / outOf)]],
        );
        return (
          <g key={at} style={colourOf(at)}>
            <polyline points={points.join(' ')} />
            {points.map(([x, y]) => (
              <circle key={x} cx={x} cy={y} r="4.5" />
            ))}
          </g>
        );
      })}
    </Plot>
  );
}

export interface Point {
  label: string;
  /** Above 0, since the scale is logarithmic. */
  x: number;
  y: number;
}

interface ScatterChartProps {
  label: string;
  axis: string;
  points: readonly Point[];
  outOf: number;
}

/** Scores against something of which less is better. A line joins the points that no other beats at both. */
export function ScatterChart({ label, axis, points, outOf }: ScatterChartProps) {
  const sorted = points.toSorted((a, b) => a.x - b.x || b.y - a.y);
  const frontier: Point[] = [];
  for (const point of sorted) if (point.y > (frontier.at(-1)?.y ?? -1)) frontier.push(point);
  // The last colour is for the points that have no name.
  const named = points.length < MOST_SERIES ? points : frontier.toReversed().slice(0, MOST_SERIES - 1);

  const least = Math.floor(Math.log10(sorted[0]?.x ?? 1));
  const decades = Math.max(1, Math.ceil(Math.log10(sorted.at(-1)?.x ?? 1)) - least);
  const shareOf = (power: number) => 0.04 + (0.92 * (power - least)) / decades;
  const place = ({ x, y }: Point) => ({ cx: across(shareOf(Math.log10(x))), cy: up(y / outOf) });
  const stride = Math.ceil(decades / 5);
  const powers = Array.from({ length: Math.floor(decades / stride) + 1 }, (_, at) => least + at * stride);
  const dot = (point: Point, radius: number, style?: string) => (
    <circle {...place(point)} r={radius} style={style}>
      <title>{point.label}</title>
    </circle>
  );
  return (
    <Plot
      {...{ label, axis, outOf }}
      marks={powers.map((power) => [shareOf(power), String(Number(`1e${power}`))])}
      legend={named.map((each) => each.label)}
      caption={frontier.length > named.length && `The best ${named.length} of the line's ${frontier.length} are named.`}
    >
      <g style={`${colourOf(MOST_SERIES - 1)};opacity:.55`}>
        <polyline points={frontier.map((point) => Object.values(place(point))).join(' ')} />
        {sorted.filter((point) => !named.includes(point)).map((point) => dot(point, 4))}
      </g>
      {named.map((point, at) => dot(point, 6, colourOf(at)))}
    </Plot>
  );
}
