import { describePosition, linkTo, type PositionSpan } from '../../model/position.js';
import { exactTime, plainText } from '../../model/wording.js';
import { make, paintSmall } from './dom.js';
import { TITLES } from './panes.js';
import type { FrameSource } from './sources.js';
import type { ViewerData, ViewTrack } from './view.js';

const THUMBNAIL = 192;

/** A span is drawn up to the position after it, and a moment as a thin line. */
type Layer = [colour: string, marked: readonly (PositionSpan | number)[]];

function buildLanes(view: ViewerData): [label: string, layers: Layer[]][] {
  const { tracks, inputs, decisions, compared, whole, gaps } = view;
  const same: Layer = ['--good', compared?.same ?? []];
  const acted = inputs.map(([at]) => at);
  const decided = decisions.map(({ at }) => at);
  const lanes: [string, Layer[]][] = [
    [tracks.some(({ lossy }) => lossy) ? 'Digests' : 'Frames', [same, ['--bad', compared?.different ?? []]]],
    ['Inputs', [['--accent', acted]]],
    ['Decisions', [['--muted', decided]]],
    ['No video', [['--warn', gaps]]],
    ['In this file', [['--ink', whole ?? []]]],
  ];
  return lanes.filter(([, layers]) => layers.some(([, marked]) => marked.length > 0));
}

function drawLane(canvas: HTMLCanvasElement, layers: Layer[], last: number): void {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const thin = 2 * devicePixelRatio;
  [canvas.width, canvas.height] = [width, 1];
  const context = canvas.getContext('2d');
  if (!context) return;
  for (const [colour, marked] of layers) {
    context.fillStyle = getComputedStyle(document.body).getPropertyValue(colour);
    for (const each of marked) {
      const [from, until] = typeof each === 'number' ? [each, each] : [each[0], each[1] + 1];
      const left = Math.min(width - thin, (from / last) * width);
      context.fillRect(left, 0, Math.max(thin, (until / last) * width - left), 1);
    }
  }
}

/** The track that the strip of thumbnails shows. One that the page draws has every frame, where a packed one may not. */
export function stripTrack({ tracks }: ViewerData): ViewTrack | undefined {
  return tracks.find(({ source }) => source.kind === 'played') ?? tracks[0];
}

/** The strip of thumbnails and the lanes under it. A press or a drag anywhere on them calls `seek`. */
export function makeScrubber(parent: HTMLElement, view: ViewerData, seek: (position: number) => void) {
  const { axis } = view;
  const last = Math.max(1, axis.last);
  const share = (position: number) => `${(position / last) * 100}%`;
  const thumbnails = Array.from({ length: Math.max(4, Math.min(14, Math.floor(parent.clientWidth / 90))) }, () =>
    make('canvas'),
  );
  const lanes = buildLanes(view).map(([label, layers]) => ({ label, layers, canvas: make('canvas') }));
  const draw = () => {
    for (const { canvas, layers } of lanes) drawLane(canvas, layers, last);
  };
  new ResizeObserver(draw).observe(parent);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);

  const marks = view.marks.map(({ at, kind, label }) => {
    const mark = make('a', kind);
    mark.href = linkTo(axis, at);
    mark.title = plainText(`${label}, at ${describePosition(axis, at)}`);
    mark.tabIndex = -1;
    mark.style.left = share(at);
    return mark;
  });
  const scale = [0, 0.25, 0.5, 0.75, 1].map((part) => Math.round(part * axis.last));
  const shortTime = (at: number) => exactTime(at).slice(axis.last < 3_600_000 ? 2 : 0, axis.last < 10_000 ? -2 : -4);
  const markRow = make('div', 'marks');
  for (const mark of marks) markRow.append(mark);
  const strip = stripTrack(view);
  const scaleRow = make(
    'div',
    'scale',
    ...scale.map((at) => make('span', '', axis.unit === 'tick' ? `${at}` : shortTime(at))),
  );
  const rows: (readonly [string, HTMLElement])[] = [
    ...(strip ? [[TITLES[strip.name], make('div', 'strip', ...thumbnails)] as const] : []),
    ...lanes.map(({ label, canvas }) => [label, canvas] as const),
    ...(marks.length > 0 ? [['Results', markRow] as const] : []),
    ['', scaleRow],
  ];
  const playhead = make('div', 'playhead');
  const slider = make('div', 'lanes', ...rows.map(([, row]) => row), playhead);
  // A slider may hold no link, and the marks are links. So to a screen reader the scale is the slider.
  Object.assign(scaleRow, {
    role: 'slider',
    tabIndex: 0,
    ariaLabel: 'Timeline',
    ariaValueMin: '0',
    ariaValueMax: `${axis.last}`,
  });
  parent.style.setProperty('--rows', `${rows.length}`);
  parent.append(slider, ...rows.map(([label]) => make('span', '', label)));

  const follow = ({ clientX }: PointerEvent) => {
    const { left, width } = slider.getBoundingClientRect();
    seek(Math.round(((clientX - left) / width) * axis.last));
  };
  slider.addEventListener('pointerdown', (event) => {
    if (event.target instanceof HTMLAnchorElement || event.button !== 0) return;
    slider.setPointerCapture(event.pointerId);
    follow(event);
  });
  slider.addEventListener('pointermove', (event) => slider.hasPointerCapture(event.pointerId) && follow(event));

  return {
    show(position: number) {
      playhead.style.left = share(position);
      Object.assign(scaleRow, { ariaValueNow: `${position}`, ariaValueText: describePosition(axis, position) });
    },
    /** Draws the strip of thumbnails, a frame at a time. */
    async fill(source: FrameSource) {
      for (const [n, canvas] of thumbnails.entries()) {
        const shown = await source(Math.round(((n + 0.5) / thumbnails.length) * axis.last));
        if (typeof shown !== 'string') paintSmall(canvas, shown.image, THUMBNAIL);
      }
    },
  };
}
