// Fixed point, with enough bits that the final conversion to a double is the only rounding that shows.
const BITS = 256n;
const ONE = 1n << BITS;
const SCALE = 2 ** Number(BITS);

const fixed = (value: number) => BigInt(Math.trunc(value * SCALE));

/** ln((1 + z) / (1 - z)), for z from 0 to 1/3. */
function logSeries(z: bigint): bigint {
  let sum = 0n;
  for (let term = z, n = 1n; term > 0n; term = (term * z * z) >> (2n * BITS), n += 2n) sum += term / n;
  return 2n * sum;
}

/**
 * `base ** exponent`, correctly rounded, for both from 0 to 1. The last bit of `Math.pow` depends on the version of
 * Node and on the machine, and a sheet may not.
 */
export function power(base: number, exponent: number): number {
  if (base === 0) return 0;
  const ln2 = logSeries(ONE / 3n);
  let mantissa = base;
  let halvings = 0n;
  for (; mantissa < 1; mantissa *= 2) halvings++;
  const m = fixed(mantissa);
  const minusLog = ((halvings * ln2 - logSeries(((m - ONE) << BITS) / (m + ONE))) * fixed(exponent)) >> BITS;

  const shift = minusLog / ln2 + 1n;
  const rest = shift * ln2 - minusLog;
  let sum = 0n;
  for (let term = ONE, n = 1n; term > 0n; term = ((term * rest) >> BITS) / n++) sum += term;
  return Number(sum) / SCALE / Number(1n << shift);
}
