import { cycle, mod } from './integer.js';

/** Angles are whole numbers, with this many to a full turn. 0 points right, and they grow clockwise on the screen. */
export const TURN = 256;

/** The length of the sine and cosine of a right angle. */
export const UNIT = 1024;

// biome-ignore format: a table
const QUARTER_WAVE = [
  0, 25, 50, 75, 100, 125, 150, 175, 200, 224, 249, 273, 297, 321, 345, 369, 392,
  415, 438, 460, 483, 505, 526, 548, 569, 590, 610, 630, 650, 669, 688, 706, 724, 742,
  759, 775, 792, 807, 822, 837, 851, 865, 878, 891, 903, 915, 926, 936, 946, 955, 964,
  972, 980, 987, 993, 999, 1004, 1009, 1013, 1016, 1019, 1021, 1023, 1024, 1024,
];

export function sine(angle: number): number {
  const within = mod(angle, TURN >> 1);
  const size = cycle(QUARTER_WAVE, Math.min(within, (TURN >> 1) - within));
  return mod(angle, TURN) < TURN >> 1 ? size : 0 - size;
}

export function cosine(angle: number): number {
  return sine(angle + (TURN >> 2));
}

/** The square root, rounded down. */
export function root(square: number): number {
  let result = 0;
  for (let bit = 1 << 23; bit > 0; bit >>= 1) {
    if ((result + bit) * (result + bit) <= square) result += bit;
  }
  return result;
}
