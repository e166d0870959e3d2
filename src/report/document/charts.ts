import { html } from '../html.js';
import type { Block } from './blocks.js';

export interface Bar {
  label: string;
  value: number;
  interval: number[] | null;
}

/** A bar for each value, with whiskers for its interval. */
export function barChart(bars: readonly Bar[], outOf: number): Block {
  const percent = (value: number) => Math.max(0, Math.min(100, (100 * value) / outOf)).toFixed(2);
  const row = ({ label, value, interval }: Bar) => {
    const [low = 0, high = 0] = interval ?? [];
    const whiskers = interval && html`<i style="left:${percent(low)}%;width:${percent(high - low)}%"></i>`;
    return html`<span>${label}</span><div class="track"><b style="width:${percent(value)}%"></b>${whiskers}</div><span class="numeric">${value}</span>`;
  };
  return {
    kind: 'chart',
    markup: () => html`<div class="card bars" role="img" aria-label="Scores out of ${outOf}">${bars.map(row)}</div>`,
  };
}

export interface Series {
  label: string;
  /** One for each step, or null. */
  values: (number | null)[];
}

const COLOURS = ['#2f6fe4', '#e0762a', '#2a9d6a', '#c9418a', '#8a63d2', '#1aa3b8', '#a8901c', '#7b8494'];
const PLOT = { left: 44, right: 460, top: 12, bottom: 212 };

/** A line for each of the first few series, across named steps. */
export function lineChart(steps: readonly string[], series: readonly Series[], outOf: number): Block {
  const x = (step: number) => (PLOT.left + ((step + 0.5) * (PLOT.right - PLOT.left)) / steps.length).toFixed(1);
  const y = (value: number) => (PLOT.bottom - (value / outOf) * (PLOT.bottom - PLOT.top)).toFixed(1);
  const shown = series.slice(0, COLOURS.length);
  const rule = (value: number) =>
    html`<line class="rule" x1="${PLOT.left}" x2="${PLOT.right}" y1="${y(value)}" y2="${y(value)}"/><text x="${PLOT.left - 8}" y="${y(value)}" dy="4" text-anchor="end">${value}</text>`;
  const line = ({ values }: Series, index: number) => {
    const points = values.flatMap((value, step) => (value === null ? [] : [[x(step), y(value)]]));
    const dots = points.map(([cx, cy]) => html`<circle cx="${cx}" cy="${cy}" r="4" fill="${COLOURS[index]}"/>`);
    return html`<polyline points="${points.join(' ')}" fill="none" stroke="${COLOURS[index]}" stroke-width="2"/>${dots}`;
  };
  const markup = () => {
    const names = steps.map(
      (name, step) => html`<text x="${x(step)}" y="${PLOT.bottom + 22}" text-anchor="middle">${name}</text>`,
    );
    const legend = shown.map(
      ({ label }, index) => html`<span><i style="background:${COLOURS[index]}"></i>${label}</span>`,
    );
    const plot = html`<svg viewBox="0 0 470 244" role="img" aria-label="Score at each pace">${[0, outOf / 2, outOf].map(rule)}${names}${shown.map(line)}</svg>`;
    return html`<div class="card lines">${plot}<div class="legend">${legend}</div></div>`;
  };
  return { kind: 'chart', markup };
}
