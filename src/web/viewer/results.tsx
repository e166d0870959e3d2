import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { SightedFrame, Sighting } from '../../model/generated/audit.js';
import { type Axis, describePosition, linkTo, locate, type PositionSpan } from '../../model/position.js';
import { Section } from '../ui/layout.js';
import { Name } from '../ui/text.js';
import { Icon } from './controls.js';
import { Picture, reduced } from './picture.js';
import { clipOf, sightingLabel, stillPositions } from './sighting.js';
import type { FrameSource } from './sources.js';
import { hinted, type ViewerData } from './view.js';

const WIDEST = 800;

interface Showing {
  view: ViewerData;
  source: FrameSource;
}

function Moment({ axis, at }: { axis: Axis; at: number }) {
  return <a href={linkTo(axis, at)}>{describePosition(axis, at)}</a>;
}

/** A frame, which is fetched as it nears the window. */
function Still({ view, source, at, children }: Showing & { at: number; children?: ComponentChildren }) {
  const screen = useRef<HTMLDivElement>(null);
  const [picture, setPicture] = useState<ImageData | string>('');
  async function fetchFrame(): Promise<ImageData | string> {
    const frame = await source(at);
    if (typeof frame === 'string') return frame;
    if (at >= frame.until) return hinted(view, 'This page has no room for this frame.', 'oneFrame');
    return reduced(frame.image, WIDEST);
  }
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
        observer.disconnect();
        fetchFrame().then(setPicture);
      },
      { rootMargin: '2000px' },
    );
    if (screen.current) observer.observe(screen.current);
    return () => observer.disconnect();
  }, [at]);
  return (
    <div class="screen" ref={screen}>
      {typeof picture === 'string' ? (
        <p>{picture}</p>
      ) : (
        <div class="still">
          <Picture image={picture} />
          {children}
        </div>
      )}
    </div>
  );
}

function Reading({ reading, loss }: SightedFrame['regions'][number]) {
  const words = (
    <q>
      <Name>{reading ?? ''}</Name>
    </q>
  );
  return (
    <li>
      {reading === null ? 'not read' : reading === '' ? 'no text' : words}
      {loss !== undefined && (
        <span class="warn">
          , which is the loss <Name>{`"${loss}"`}</Name>
        </span>
      )}
    </li>
  );
}

/** A region's number stands in the margin, since anywhere on the frame it could cover what some region read. */
function ReadFrame({ frame, ...showing }: Showing & { frame: SightedFrame }) {
  const { axis } = showing.view;
  const at = locate(axis, frame) ?? 0;
  const percent = (share: number) => `${share * 100}%`;
  return (
    <figure>
      <Still {...showing} at={at}>
        {frame.regions.map(({ region: [x = 0, y = 0, width = 0, height = 0] }, n) => [
          <span
            key={`box ${n}`}
            class="region"
            style={{ left: percent(x), top: percent(y), width: percent(width), height: percent(height) }}
          />,
          <span key={`number ${n}`} class={`region-number side-${n % 2}`} style={{ top: percent(y + height / 2) }}>
            {n + 1}
          </span>,
        ])}
      </Still>
      <figcaption>
        <Moment axis={axis} at={at} /> · {Math.round(frame.likeness * 100)}% like the screenshot
        <ol>
          {frame.regions.map((region, n) => (
            <Reading key={n} {...region} />
          ))}
        </ol>
      </figcaption>
    </figure>
  );
}

interface ResultsProps extends Showing {
  onPlay(span: PositionSpan): void;
}

const TONES = { win: 'good', loss: '', doubt: 'warn', progress: 'good', discarded: 'muted', 'nearest-miss': 'muted' };

function SightingCard({ sighting, onPlay, ...showing }: ResultsProps & { sighting: Sighting }) {
  const { axis } = showing.view;
  const { kind, cause, frames } = sighting;
  const [at = 0] = stillPositions(axis, sighting);
  const read = frames.map((frame, n) => <ReadFrame key={n} {...showing} frame={frame} />);
  return (
    <div class="card padded sighting">
      <div class="row">
        <h3>
          <Moment axis={axis} at={at} />{' '}
          <span class={TONES[kind]}>
            <Name>{sightingLabel(sighting)}</Name>
          </span>
        </h3>
        <button type="button" onClick={() => onPlay(clipOf(axis, sighting))}>
          <Icon name="play" /> Play
        </button>
      </div>
      {cause && (
        <p class="muted">
          <Name>{cause}</Name>
        </p>
      )}
      <div class="frames">{frames.length > 0 ? read : <Still {...showing} at={at} />}</div>
    </div>
  );
}

const GROUPS: [title: string, kinds: Sighting['kind'][]][] = [
  ['In doubt', ['doubt']],
  ['Results', ['win', 'loss', 'progress']],
  ['Nearest miss', ['nearest-miss']],
  ['Discarded candidates', ['discarded']],
];

/** What was seen in a recording. */
export function Results(props: ResultsProps) {
  const sections = GROUPS.map(([title, kinds]) => {
    const some = props.view.sightings.filter(({ kind }) => kinds.includes(kind));
    const cards = some.map((sighting, n) => <SightingCard key={n} {...props} sighting={sighting} />);
    return (
      some.length > 0 && (
        <Section key={title} title={title}>
          {cards}
        </Section>
      )
    );
  });
  return <>{sections}</>;
}
