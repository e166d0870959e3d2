import type { Frame } from '../model/engine.js';

/**
 * A picture is compared by the mean colours of its tiles. The errors of lossy video mostly cancel within a tile,
 * and a thing that is missing or misplaced does not.
 */
export const TILE = 4;

export interface Tiling {
  across: number;
  down: number;
}

export function tilingOf({ width, height }: { width: number; height: number }): Tiling {
  return { across: Math.ceil(width / TILE), down: Math.ceil(height / TILE) };
}

/** The ffmpeg filters that give a frame's tiles: planes of Y, U and V as in BT.601, with black past its edges. */
export function tileFilters({ across, down }: Tiling): string {
  const whole = `pad=ceil(iw/${TILE})*${TILE}:ceil(ih/${TILE})*${TILE}`;
  return `${whole},scale=${across}:${down}:flags=area+accurate_rnd:out_color_matrix=bt601:out_range=tv,format=yuv444p`;
}

/** Makes the same of an engine's frames, which have one size. Only rows that changed are worked out again. */
export function tiler(size: { width: number; height: number }): (frame: Frame) => Uint8Array {
  const { across, down } = tilingOf(size);
  const [plane, stride] = [across * down, size.width * 3];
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

/** The worst error between two pictures' tiles, as a share of its tolerance. Above 1, they are not the same picture. */
export function differenceOf(a: Uint8Array, b: Uint8Array, { across, down }: Tiling): number {
  let worst = 0;
  for (let plane = 0; plane < 3; plane++) {
    const ofTile = TILE_TOLERANCE[plane] as number;
    const ofBlock = (BLOCK_TOLERANCE[plane] as number) * BLOCK * BLOCK;
    for (let top = 0; top < down; top += BLOCK) {
      for (let left = 0; left < across; left += BLOCK) {
        const [bottom, right] = [Math.min(top + BLOCK, down), Math.min(left + BLOCK, across)];
        let [sum, most] = [0, 0];
        for (let row = top; row < bottom; row++) {
          const line = (plane * down + row) * across;
          for (let at = line + left; at < line + right; at++) {
            const error = (a[at] as number) - (b[at] as number);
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
