// Looks for the pieces of a header that was not found whole.
import { overlap, place, type Region, relativeTo, type Size, WHOLE } from '../../model/region.js';
import type { Grey } from '../../system/image.js';
import type { KnownScreen, Piece } from '../known.js';
import { type Search, sweepPicture } from './anywhere.js';
import { bestMatch, CANDIDATE, CHANCE, type Match, matchAt, matchNear, PIECE_WORTH } from './match.js';
import { PIECE_SHOWN } from './pieces.js';
import { resample, type Sums, sumPlane } from './plane.js';
import { openPyramid, type Pyramid } from './pyramid.js';
import { makeTemplate } from './template.js';

/** How a piece is looked for: in the whole picture, or only in so many rows at its top or its bottom. */
export interface PieceSearch {
  piece: Piece;
  search: Search;
  band?: { top: number; height: number };
}

/** With even a quarter of it in view, a whole header is more like itself than this. */
const LEAST_LIKENESS = 0.2;

/** `picture` is the size of the one that `search` is for. */
export function planPieces(search: Search, picture: Size): PieceSearch[] {
  const { screen } = search;
  const tallest = Math.max(...search.sizes.map(({ height }) => height));
  const rows = Math.min(picture.height, Math.ceil(1.5 * screen.strokes[3] * tallest * picture.height));
  const bands = { top: { top: picture.height - rows, height: rows }, bottom: { top: 0, height: rows } };
  return screen.pieces.flatMap((piece) => {
    const { side, strokes } = piece;
    if (side === 'tip') return [];
    // Half a letter's height is too little to tell by, except at the edge of the frame that has cut off the rest.
    const band = side === 'top' || side === 'bottom' ? bands[side] : undefined;
    const sought = { ...screen, ...piece };
    const sizes = search.sizes.map(({ width, height, halvings }) => {
      const across = (strokes[2] * width * picture.width) / 2 ** halvings;
      const down = (strokes[3] * height * picture.height) / 2 ** halvings;
      const template = makeTemplate(sought, { width: across, height: down });
      return { width, height: band ? (height * picture.height) / rows : height, halvings, template };
    });
    return { piece, band, search: { ...search, screen: sought, sizes } };
  });
}

/** The best piece in a usual place, where the whole header came to this match. */
export function pieceInPlace(screen: KnownScreen, { placement, likeness, patch }: Match & { patch: Grey }) {
  if (likeness < LEAST_LIKENESS || likeness >= CANDIDATE || screen.pieces.length === 0) return undefined;
  const [sums, within] = [sumPlane(patch), relativeTo(WHOLE, screen.region)];
  const best = bestMatch(screen.pieces.map((piece) => ({ ...matchAt(sums, piece, within), piece })));
  if (best.likeness < PIECE_SHOWN) return undefined;
  return { placement, patch, piece: best.piece, likeness: best.likeness * PIECE_WORTH };
}

/** The best piece anywhere else, or the whole header where that leads to enough of it. */
export function pieceAnywhere(screen: KnownScreen, plans: PieceSearch[], picture: Grey, pyramid: Pyramid) {
  const matches = plans.flatMap((plan) =>
    sweepForPiece(plan, picture, pyramid).flatMap((near) => matchFromPiece(pyramid.sums(), screen, plan.piece, near)),
  );
  return matches.length > 0 ? bestMatch(matches) : undefined;
}

function sweepForPiece({ search, band }: PieceSearch, picture: Grey, pyramid: Pyramid): Region[] {
  if (!band) return sweepPicture(search, picture, pyramid);
  const [{ width }, { top, height }] = [picture, band];
  const rows = { width, height, values: picture.values.subarray(top * width, (top + height) * width) };
  const where: Region = [0, top / picture.height, 1, height / picture.height];
  return sweepPicture(search, rows, openPyramid(rows)).map((placement) => place(placement, where));
}

/** Each place is matched closely, since a piece is often as like some other words until its size is exact. */
function matchFromPiece(sums: Sums, screen: KnownScreen, piece: Piece, near: Region): Match[] {
  const rough = matchAt(sums, piece, near);
  if (rough.likeness < CANDIDATE) return [];
  const { placement, likeness } = matchNear(sums, piece, rough.centred, 2);
  if (likeness < PIECE_SHOWN) return [];
  const isInFrame = overlap(place(screen.strokes, placement), WHOLE) > 0.97;
  const whole = isInFrame ? matchNear(sums, screen, placement, 2) : undefined;
  if (whole && whole.likeness > likeness - CHANCE) return [whole];
  const patch = resample(sums, place(screen.region, placement), screen.pattern);
  return [{ placement, patch, piece, likeness: likeness * PIECE_WORTH, moved: true }];
}
