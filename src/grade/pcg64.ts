const MULTIPLIER = 0x2360ed051fc65da44385df649fccf645n;
// Where NumPy's `default_rng(2026)` starts.
const STATE = 0x8b4e2f84ea4132eb2d429278cd96cb05n;
const INCREMENT = 0xbec6782ecb0472d8dd766bd09854840bn;

function* words(): Generator<bigint, never> {
  for (let state = STATE; ; ) {
    state = BigInt.asUintN(128, state * MULTIPLIER + INCREMENT);
    const folded = BigInt.asUintN(64, state ^ (state >> 64n));
    const turn = state >> 122n;
    const output = BigInt.asUintN(64, (folded >> turn) | (folded << (64n - turn)));
    yield output & 0xffffffffn;
    yield output >> 32n;
  }
}

/** The indices below `count` that NumPy's `default_rng(2026).integers` draws, one for each call. */
export function indexDrawer(count: number): () => number {
  const source = words();
  const range = BigInt(count);
  const biased = 2n ** 32n % range;
  return () => {
    for (;;) {
      const product = source.next().value * range;
      if ((product & 0xffffffffn) >= biased) return Number(product >> 32n);
    }
  };
}
