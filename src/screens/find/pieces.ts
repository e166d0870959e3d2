// A header that is partly outside the frame, or partly covered, is found by a piece of it that is still in view.
import { place, type Region, relativeTo } from '../../model/region.js';
import type { KnownScreen, Piece } from '../known.js';
import { makePattern } from './likeness.js';
import { resample, sumFrame } from './plane.js';

/** As fractions of a header's strokes. An end is a little under half, so that one is whole when half is hidden. */
const PARTS: [Piece['side'], Region][] = [
  ['left', [0, 0, 0.45, 1]],
  ['right', [0.55, 0, 0.45, 1]],
  ['top', [0, 0, 1, 0.5]],
  ['bottom', [0, 0.5, 1, 0.5]],
  ['tip', [0, 0, 0.28, 1]],
  ['tip', [0.72, 0, 0.28, 1]],
];
const LEAST_SIDE = 7;

/** From this likeness, a piece is in view. It has few strokes, so it must match better than a whole header. */
export const PIECE_SHOWN = 0.74;

type Header = Pick<KnownScreen, 'region' | 'strokes' | 'pattern' | 'picture' | 'channel'>;

export function cutPieces(header: Header): Piece[] {
  return PARTS.map(([side, part]) => ({ side, ...cutPiece(header, place(part, header.strokes)) }));
}

/** Any part of a header, given as a region of its screenshot, in as much detail as the whole has. */
export function cutPiece({ region: whole, pattern, picture, channel }: Header, region: Region): Omit<Piece, 'side'> {
  const [, , across, down] = relativeTo(region, whole);
  const width = Math.max(LEAST_SIDE, Math.round(across * pattern.width));
  const height = Math.max(LEAST_SIDE, Math.round(down * pattern.height));
  const patch = resample(sumFrame(picture.frame, channel), relativeTo(region, picture.window), { width, height });
  return { region, strokes: region, pattern: makePattern(patch) };
}
