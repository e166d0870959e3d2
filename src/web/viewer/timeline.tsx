import type { ComponentChildren } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { type Axis, describePosition, linkTo } from '../../model/position.js';
import { exactTime, plainText } from '../../model/wording.js';
import { Lane, lanesOf, middleOf, positionUnder } from './lanes.js';
import { Picture, reduced } from './picture.js';
import type { FrameSource } from './sources.js';
import { TITLES, type ViewerData, type ViewTrack } from './view.js';

const THUMBNAIL_WIDTH = 80;
/** How far a finger moves sideways, in pixels, before it is dragging. */
const DRAG = 8;

interface StripProps {
  axis: Axis;
  source: FrameSource;
}

/** Thumbnails, which come a frame at a time. */
function Strip({ axis, source }: StripProps) {
  const [count] = useState(() => Math.max(5, Math.min(18, Math.floor(innerWidth / 72))));
  const [images, setImages] = useState<(ImageData | null)[]>([]);
  useEffect(() => {
    if (images.length === count) return;
    source(Math.round(((images.length + 0.5) / count) * axis.last)).then((frame) =>
      setImages([
        ...images,
        typeof frame === 'string' ? null : reduced(frame.image, Math.round(THUMBNAIL_WIDTH * devicePixelRatio)),
      ]),
    );
  }, [images]);
  return (
    <div class="strip" aria-busy={images.length < count}>
      {Array.from({ length: count }, (_, n) => (
        <div key={n}>{images[n] && <Picture image={images[n]} />}</div>
      ))}
    </div>
  );
}

function Marks({ view: { marks, axis } }: { view: ViewerData }) {
  return (
    <div class="marks">
      {marks.map(({ at, kind, label }, n) => {
        const title = plainText(`${label}, at ${describePosition(axis, at)}`);
        return (
          <a
            key={n}
            class={kind}
            href={linkTo(axis, at)}
            title={title}
            tabIndex={-1}
            style={{ left: middleOf(at, axis) }}
          >
            <span class="for-readers">{title}</span>
          </a>
        );
      })}
    </div>
  );
}

/** A slider may hold no link, and the marks are links. So to a screen reader the scale is the slider. */
function Scale({ axis, position }: { axis: Axis; position: number }) {
  const { last } = axis;
  const shortTime = (at: number) => exactTime(at).slice(last < 3_600_000 ? 2 : 0, last < 10_000 ? -2 : -4);
  const stops = [0, 0.25, 0.5, 0.75, 1].map((part) => Math.round(part * last));
  return (
    <div
      class="scale"
      role="slider"
      tabIndex={0}
      aria-label="Timeline"
      aria-valuemin={0}
      aria-valuemax={last}
      aria-valuenow={position}
      aria-valuetext={describePosition(axis, position)}
    >
      {stops.map((at, n) => (
        <span key={n}>{axis.unit === 'tick' ? at : shortTime(at)}</span>
      ))}
    </div>
  );
}

/** A mouse seeks as soon as it is pressed. A finger may be starting a scroll, so it seeks by a tap or a sideways drag. */
function useSeeking(view: ViewerData, seek: (position: number) => void) {
  const press = useRef<{ x: number; y: number; isDragging: boolean } | null>(null);
  type Pointing = PointerEvent & { currentTarget: HTMLElement };
  function follow({ clientX, currentTarget }: Pointing): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    seek(positionUnder(view, clientX - left, width));
  }
  return {
    onPointerDown(event: Pointing) {
      if (event.target instanceof HTMLAnchorElement || event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      press.current = { x: event.clientX, y: event.clientY, isDragging: event.pointerType === 'mouse' };
      if (press.current.isDragging) follow(event);
    },
    onPointerMove(event: Pointing) {
      if (!press.current) return;
      const { x, y } = press.current;
      press.current.isDragging ||= Math.abs(event.clientX - x) > Math.max(DRAG, Math.abs(event.clientY - y));
      if (press.current.isDragging) follow(event);
    },
    onPointerUp(event: Pointing) {
      if (press.current && Math.abs(event.clientY - press.current.y) <= DRAG) follow(event);
      press.current = null;
    },
    onPointerCancel() {
      press.current = null;
    },
  };
}

interface TimelineProps {
  view: ViewerData;
  position: number;
  openTrack(track: ViewTrack): FrameSource;
  onSeek(position: number): void;
}

function rowsOf({ view, openTrack }: TimelineProps): [label: string, row: ComponentChildren][] {
  const { axis, tracks, marks } = view;
  // A track that the page draws has every frame, where a packed one may not.
  const track = tracks.find(({ source }) => source.kind === 'played') ?? tracks[0];
  const rows: [string, ComponentChildren][] = [];
  if (track) rows.push([TITLES[track.name], <Strip key="strip" axis={axis} source={openTrack(track)} />]);
  for (const { label, layers } of lanesOf(view)) rows.push([label, <Lane key={label} layers={layers} axis={axis} />]);
  if (marks.length > 0) rows.push(['Results', <Marks key="marks" view={view} />]);
  return rows;
}

/** The strip of thumbnails and the lanes under it. */
export function Timeline(props: TimelineProps) {
  const { view, position, onSeek } = props;
  const rows = useMemo(() => rowsOf(props), [view]);
  return (
    <div class="timeline" id="timeline" style={{ '--rows': rows.length + 1 }}>
      <div class="lanes" {...useSeeking(view, onSeek)}>
        {rows.map(([, row]) => row)}
        <Scale axis={view.axis} position={position} />
        <div class="playhead" style={{ left: middleOf(position, view.axis) }} />
      </div>
      {rows.map(([label]) => (
        <span key={label}>{label}</span>
      ))}
    </div>
  );
}
