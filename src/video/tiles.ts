import type { Frame } from '../model/engine.js';
import type { Size } from '../model/region.js';

/**
 * A picture is compared by the mean colours of its tiles. The errors of lossy video mostly cancel within a tile,
 * and a thing that is missing or misplaced does not.
 */
export const TILE = 4;

export interface Tiling {
  across: number;
  down: number;
}

export function tilingFor({ width, height }: Size): Tiling {
  return { across: Math.ceil(width / TILE), down: Math.ceil(height / TILE) };
}

/** The ffmpeg filters that give a frame's tiles: planes of Y, U and V as in BT.601, with black past its edges. */
export function tileFilters({ across, down }: Tiling): string {
  const whole = `pad=ceil(iw/${TILE})*${TILE}:ceil(ih/${TILE})*${TILE}`;
  return `${whole},scale=${across}:${down}:flags=area+accurate_rnd:out_color_matrix=bt601:out_range=tv,format=yuv444p`;
}

/** Makes the same of an engine's frames, which have one size. Only rows that changed are worked out again. */
export function tiler(size: Size): (frame: Frame) => Uint8Array {
  const { across, down } = tilingFor(size);
  const plane = across * down;
  const stride = size.width * 3;
  const tiles = new Uint8Array(3 * plane).fill(16, 0, plane).fill(128, plane);
  const before = Buffer.alloc(stride * size.height);
  const share = 1 / (255 * TILE * TILE);
  return ({ rgb }) => {
    for (let row = 0; row < down; row++) {
      const [top, bottom] = [row * TILE * stride, Math.min((row + 1) * TILE * stride, before.length)];
      if (before.compare(rgb, top, bottom, top, bottom) === 0) continue;
      before.set(rgb.subarray(top, bottom), top);
      for (let column = 0, tile = row * across; column < across; column++, tile++) {
        const [left, right] = [column * TILE * 3, Math.min((column + 1) * TILE * 3, stride)];
        let [r, g, b] = [0, 0, 0];
        for (let line = top; line < bottom; line += stride) {
          for (let at = line + left; at < line + right; at += 3) {
            r += rgb[at] as number;
            g += rgb[at + 1] as number;
            b += rgb[at + 2] as number;
          }
        }
        tiles[tile] = 16.5 + (65.481 * r + 128.553 * g + 24.966 * b) * share;
        tiles[plane + tile] = 128.5 + (112 * b - 37.797 * r - 74.203 * g) * share;
        tiles[2 * plane + tile] = 128.5 + (112 * r - 93.786 * g - 18.214 * b) * share;
      }
    }
    return tiles;
  };
}

/** A block is this many tiles across and down. Blocks show a faint difference over a wider area. */
const BLOCK = 4;

/** How far, in 8-bit levels of Y, U and V, a mean may be from the truth. The conformance suite measures the margins. */
const TILE_TOLERANCE = [40, 68, 68];
const BLOCK_TOLERANCE = [14, 22, 22];

/** Along a row, the error in U and V together may change by this much from one tile to the next, on average. */
const PATTERN_TOLERANCE = 26;
/** Or by this share of what the colours themselves change by, as lossy video errs most where they change most. */
const PATTERN_SHARE = 0.8;
/** In a row of fewer tiles than this, chance plays too great a part, and the average is taken as if over this many. */
const PATTERN_TILES = 160;

function meansError(shown: Uint8Array, truth: Uint8Array, { across, down }: Tiling): number {
  let worst = 0;
  for (let plane = 0; plane < 3; plane++) {
    const ofTile = TILE_TOLERANCE[plane] as number;
    const ofBlock = (BLOCK_TOLERANCE[plane] as number) * BLOCK * BLOCK;
    for (let top = 0; top < down; top += BLOCK) {
      for (let left = 0; left < across; left += BLOCK) {
        const [bottom, right] = [Math.min(top + BLOCK, down), Math.min(left + BLOCK, across)];
        let sum = 0;
        let most = 0;
        for (let row = top; row < bottom; row++) {
          const line = (plane * down + row) * across;
          for (let at = line + left; at < line + right; at++) {
            const error = (shown[at] as number) - (truth[at] as number);
            sum += error;
            most = Math.max(most, Math.abs(error));
          }
        }
        worst = Math.max(worst, most / ofTile, Math.abs(sum) / ofBlock);
      }
    }
  }
  return worst;
}

/** Finds a thin stripe in the wrong colours, such as the arcade's mark of the seed, which no one tile gives away. */
function patternError(shown: Uint8Array, truth: Uint8Array, { across, down }: Tiling): number {
  let worst = 0;
  for (let row = 0; row < down; row++) {
    let error = 0;
    let contrast = 0;
    for (let plane = 1; plane < 3; plane++) {
      const line = (plane * down + row) * across;
      for (let at = line + 1; at < line + across; at++) {
        const step = (truth[at] as number) - (truth[at - 1] as number);
        error += Math.abs((shown[at] as number) - (shown[at - 1] as number) - step);
        contrast += Math.abs(step);
      }
    }
    const tolerance = Math.max(PATTERN_TOLERANCE * Math.max(across, PATTERN_TILES), PATTERN_SHARE * contrast);
    worst = Math.max(worst, error / tolerance);
  }
  return worst;
}

/** The worst error of a picture's tiles, as a share of its tolerance. Above 1, it is not the true picture. */
export function tileError(shown: Uint8Array, truth: Uint8Array, tiling: Tiling): number {
  return Math.max(meansError(shown, truth, tiling), patternError(shown, truth, tiling));
}
