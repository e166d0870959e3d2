import type { Frame } from '../../model/engine.js';
import { countEarlier, inSpans, type PlacedInput } from '../../model/position.js';
import { arcadeFrames, digestInPage } from './arcade.js';
import { DIGITS, hinted, type PackedFrame, type ViewerData, type ViewTrack } from './view.js';

/** A frame that is on screen from `at` to just before `until`, which may be before the position asked for. */
export interface DrawnFrame {
  image: ImageData;
  at: number;
  until: number;
  /** Whether it has every pixel of its source. */
  exact: boolean;
  /** For a frame that the page drew: whether its digest is that of the verifier's replay. */
  checked?: boolean;
}

/** Gives the frame at a position, or says why there is none. `direction` is the way that the viewer is moving. */
export type FrameSource = (position: number, direction?: number) => Promise<DrawnFrame | string>;

export function digestAt({ digests }: ViewerData, side: ViewTrack['name'], tick: number): string {
  const place = (tick - (digests?.from ?? 0)) * DIGITS;
  const all = digests?.[side] ?? digests?.replayed;
  return (place >= 0 && all?.slice(place, place + DIGITS).trim()) || '';
}

function toImageData({ width, height, rgb }: Frame): ImageData {
  const image = new ImageData(width, height);
  const { data } = image;
  for (let from = 0, to = 0; from < rgb.length; from += 3, to += 4) {
    data[to] = rgb[from] ?? 0;
    data[to + 1] = rgb[from + 1] ?? 0;
    data[to + 2] = rgb[from + 2] ?? 0;
    data[to + 3] = 255;
  }
  return image;
}

async function decode(base64: string): Promise<ImageData> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const bitmap = await createImageBitmap(new Blob([bytes]), { colorSpaceConversion: 'none' });
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d', { willReadFrequently: true });
  if (!context) throw new Error('This browser cannot draw the frame.');
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  return context.getImageData(0, 0, context.canvas.width, context.canvas.height);
}

function packedSource(view: ViewerData, frames: PackedFrame[], none: string): FrameSource {
  const starts = frames.map(([at]) => ({ at }));
  return async (position) => {
    const [at, until = 0, picture = 0, exact = false] = frames[countEarlier(starts, position + 1) - 1] ?? [];
    const holdsAll = view.whole === null || inSpans(view.whole, position);
    if (position >= until && (holdsAll || inSpans(view.gaps, position))) return none;
    if (at === undefined) return hinted(view, 'This page does not hold that frame.', 'oneFrame');
    return { image: await decode(view.pictures[picture] ?? ''), at, until, exact };
  };
}

function servedSource(view: ViewerData, name: string, none: string): FrameSource {
  return async (position, direction = 0) => {
    const response = await fetch(`${name}/${position}?direction=${direction}`).catch(() => null);
    if (!response) return hinted(view, 'The server has stopped.', 'serveAgain');
    if (response.status !== 200) return (await response.text()) || none;
    const place: Omit<Frame, 'rgb'> & Pick<DrawnFrame, 'at' | 'until'> = JSON.parse(
      response.headers.get('x-frame') ?? '',
    );
    const image = toImageData({ ...place, rgb: new Uint8Array(await response.arrayBuffer()) });
    return { image, at: place.at, until: place.until, exact: true };
  };
}

function drawnSource(view: ViewerData, frameAt: (tick: number) => Frame | undefined, none: string): FrameSource {
  return async (at) => {
    const frame = frameAt(at);
    if (!frame) return none;
    const shown = { image: toImageData(frame), at, until: at + 1, exact: true };
    const expected = digestAt(view, 'replayed', at);
    // A browser offers SHA-256 only to files, loopback and HTTPS.
    if (!view.digests || !expected || !isSecureContext) return shown;
    return { ...shown, checked: (await digestInPage(view.digests.kind, frame)).startsWith(expected) };
  };
}

export function openSource(view: ViewerData, { name, source }: ViewTrack, inputs: readonly PlacedInput[]): FrameSource {
  const none = name === 'replayed' ? 'The replay has no frame here.' : 'The evidence has no frame here.';
  const read =
    source.kind === 'served'
      ? servedSource(view, name, none)
      : source.kind === 'packed'
        ? packedSource(view, source.frames, none)
        : drawnSource(view, arcadeFrames(source, inputs), none);
  return (position, direction) =>
    read(position, direction).catch((error: unknown) => `This frame cannot be shown: ${error}`);
}
