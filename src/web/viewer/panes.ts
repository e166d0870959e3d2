import { VIEWER_HINTS } from '../../model/hints.js';
import { describePosition } from '../../model/position.js';
import { count } from '../../model/wording.js';
import { make, paint } from './dom.js';
import type { DrawnFrame } from './sources.js';
import type { ViewerData } from './view.js';

/** Up to this width, a frame is enlarged with square pixels. */
const SMALL = 320;

export const TITLES = { recorded: 'Recorded', replayed: 'Replayed' };

function makePane(parent: HTMLElement, title: string) {
  const canvas = make('canvas');
  const absence = make('p');
  const remark = make('span');
  const figure = make(
    'figure',
    '',
    make('figcaption', '', make('b', '', title), ' ', remark),
    make('div', 'screen', canvas, absence),
  );
  figure.dataset.pane = title.toLowerCase();
  parent.append(figure);
  return (content: ImageData | string, text = '', tone = '', standIn = false) => {
    absence.hidden = typeof content !== 'string';
    if (typeof content === 'string') absence.replaceChildren(make('span', '', content));
    else paint(canvas, content);
    canvas.classList.toggle('small', canvas.width <= SMALL);
    figure.classList.toggle('stand-in', standIn);
    remark.textContent = text;
    remark.className = tone;
  };
}

function remarkOn(
  view: ViewerData,
  { at, until, exact, checked }: DrawnFrame,
  position: number,
): [text: string, tone: string] {
  const where = describePosition(view.axis, at);
  if (position >= until) return [`A sample from ${where}, not this frame. ${VIEWER_HINTS.sample}`, 'warn'];
  if (checked === false)
    return [`This browser drew it differently from the verifier's replay. ${VIEWER_HINTS.drawnWrong}`, 'bad'];
  if (!exact) return [`${where}, reduced in quality`, 'warn'];
  return [checked ? `${where}, drawn here and checked against its digest` : where, ''];
}

/** In a video, a channel may be this far off through compression alone. */
const VIDEO_TOLERANCE = 48;
const MAGENTA = [255, 40, 200, 255];

/** The second picture, faded, with each pixel that differs from the first in magenta, and a box around them all. */
function diffImages(a: ImageData, b: ImageData, lossy: boolean): { image: ImageData; pixels: number } {
  const { width, height } = b;
  const image = new ImageData(width, height);
  const [one, other, out] = [a.data, b.data, image.data];
  const tolerance = lossy ? VIDEO_TOLERANCE : 0;
  const apart = (at: number) => Math.abs((one[at] ?? 0) - (other[at] ?? 0)) > tolerance;
  let pixels = 0;
  let [left, top, right, bottom] = [width, height, 0, 0];
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at += 4) {
      if (apart(at) || apart(at + 1) || apart(at + 2)) {
        out.set(MAGENTA, at);
        pixels++;
        left = Math.min(left, x);
        right = Math.max(right, x);
        top = Math.min(top, y);
        bottom = y;
        continue;
      }
      const grey = 14 + ((other[at] ?? 0) + (other[at + 1] ?? 0) + (other[at + 2] ?? 0)) / 9;
      out[at] = out[at + 1] = out[at + 2] = grey;
      out[at + 3] = 255;
    }
  }
  // One pixel is easy to miss without it.
  const outline = (x: number, y: number) => {
    if (x >= 0 && x < width && y >= 0 && y < height) out.set([255, 255, 255], (y * width + x) * 4);
  };
  if (pixels > 0) {
    for (let x = left - 4; x <= right + 4; x++) for (const y of [top - 4, bottom + 4]) outline(x, y);
    for (let y = top - 4; y <= bottom + 4; y++) for (const x of [left - 4, right + 4]) outline(x, y);
  }
  return { image, pixels };
}

function compare(
  recorded: DrawnFrame | string,
  replayed: DrawnFrame | string,
  position: number,
  lossy: boolean,
): [ImageData | string, string?, string?] {
  if (typeof recorded === 'string' || typeof replayed === 'string') return ['There are not two frames to compare.'];
  if ([recorded, replayed].some(({ exact, until }) => !exact || position >= until))
    return [`Samples are not compared. ${VIEWER_HINTS.compare}`];
  const [ours, theirs] = [recorded, replayed].map(({ image }) => `${image.width} by ${image.height}`);
  if (ours !== theirs)
    return [`The recorded frame is ${ours}, and the replayed one ${theirs}.`, 'The sizes differ', 'bad'];
  const { image, pixels } = diffImages(recorded.image, replayed.image, lossy);
  // A codec blurs sharp edges a long way, so a count is no verdict on a video.
  if (lossy) return [image, `${count(pixels, 'pixel')} far apart; some are compression`];
  return pixels === 0 ? [image, 'None', 'good'] : [image, count(pixels, 'pixel'), 'bad'];
}

/** A pane for each track, and for their difference where there are two. Gives the function that fills them. */
export function makePanes(
  parent: HTMLElement,
  view: ViewerData,
): (frames: (DrawnFrame | string)[], position: number) => void {
  const panes = view.tracks.map(({ name }) => makePane(parent, TITLES[name]));
  const difference = panes.length === 2 && makePane(parent, 'Difference');
  const lossy = view.tracks.some((track) => track.lossy);
  if (panes.length === 0) parent.append(make('span', 'muted', 'There are no frames to show.'));
  return (frames, position) => {
    for (const [n, frame] of frames.entries()) {
      if (typeof frame === 'string') panes[n]?.(frame);
      else panes[n]?.(frame.image, ...remarkOn(view, frame, position), position >= frame.until);
    }
    const [recorded = '', replayed = ''] = frames;
    if (difference) difference(...compare(recorded, replayed, position, lossy));
  };
}
