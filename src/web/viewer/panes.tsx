import { describePosition, inSpans } from '../../model/position.js';
import { count } from '../../model/wording.js';
import type { Tone } from '../ui/tones.js';
import { differenceOf } from './difference.js';
import { Picture } from './picture.js';
import type { DrawnFrame } from './sources.js';
import type { Playhead } from './transport.js';
import { hinted, TITLES, type ViewerData } from './view.js';

interface PaneContent {
  /** A frame, or why there is none. */
  picture: ImageData | string;
  remark?: string;
  tone?: Tone;
  /** It is a frame from some other moment. */
  isStandIn?: boolean;
  outline?: string;
}

function Pane({ title, picture, remark, tone, isStandIn, outline }: PaneContent & { title: string }) {
  return (
    <figure data-pane={title.toLowerCase()}>
      <figcaption>
        <b>{title}</b> <span class={tone}>{remark}</span>
      </figcaption>
      <div class={isStandIn ? 'screen stand-in' : 'screen'}>
        {typeof picture === 'string' ? <p>{picture}</p> : <Picture image={picture} />}
        {outline && typeof picture !== 'string' && (
          <svg class="outline" viewBox={`0 0 ${picture.width} ${picture.height}`} aria-hidden="true">
            <path d={outline} />
          </svg>
        )}
      </div>
    </figure>
  );
}

function trackContent(view: ViewerData, frame: DrawnFrame | string, position: number): PaneContent {
  if (typeof frame === 'string') return { picture: frame };
  const { image: picture, at, until, exact, checked } = frame;
  const where = describePosition(view.axis, at);
  if (position >= until && !inSpans(view.clips, position)) {
    const remark = hinted(view, `A sample from ${where}, not this frame.`, 'sample');
    return { picture, remark, tone: 'warn', isStandIn: true };
  }
  if (checked === false) {
    const remark = hinted(view, "This browser drew it differently from the verifier's replay.", 'drawnWrong');
    return { picture, remark, tone: 'bad' };
  }
  if (!exact) return { picture, remark: `${where}, reduced in quality` };
  return { picture, remark: checked ? `${where}, drawn here and checked against its digest` : where };
}

function differenceContent(view: ViewerData, { frames, position }: NonNullable<Playhead['shown']>): PaneContent {
  const [recorded = '', replayed = ''] = frames;
  if (typeof recorded === 'string' || typeof replayed === 'string')
    return { picture: 'There are not two frames to compare.' };
  if ([recorded, replayed].some(({ exact, until }) => !exact || position >= until))
    return { picture: hinted(view, 'Samples are not compared.', 'compare') };
  const [ours, theirs] = [recorded, replayed].map(({ image }) => `${image.width} by ${image.height}`);
  if (ours !== theirs) {
    const picture = `The recorded frame is ${ours}, and the replayed one ${theirs}.`;
    return { picture, remark: 'The sizes differ', tone: 'bad' };
  }
  const lossy = view.tracks.some((track) => track.lossy);
  const { image: picture, pixels, outline } = differenceOf(recorded.image, replayed.image, lossy);
  // A codec blurs sharp edges a long way, so a count is no verdict on a video.
  if (lossy) return { picture, outline, remark: `${count(pixels, 'pixel')} far apart; some are compression` };
  if (pixels === 0) return { picture, remark: 'None', tone: 'good' };
  return { picture, outline, remark: count(pixels, 'pixel'), tone: 'bad' };
}

/** A pane for each track, and for their difference where there are two. */
export function Panes({ view, shown }: { view: ViewerData; shown: Playhead['shown'] }) {
  const { tracks } = view;
  return (
    <div class="panes" id="panes">
      {tracks.length === 0 && <p class="muted">There are no frames to show.</p>}
      {tracks.map(({ name }, n) => (
        <Pane key={name} title={TITLES[name]} {...trackContent(view, shown?.frames[n] ?? '', shown?.position ?? 0)} />
      ))}
      {tracks.length === 2 && shown && <Pane title="Difference" {...differenceContent(view, shown)} />}
    </div>
  );
}
