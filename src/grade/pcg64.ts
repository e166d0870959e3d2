const MULTIPLIER = 0x2360ed051fc65da44385df649fccf645n;
// Where NumPy's `default_rng(2026)` starts.
const STATE = 0x8b4e2f84ea4132eb2d429278cd96cb05n;
const INCREMENT = 0xbec6782ecb0472d8dd766bd09854840bn;
const WORD = 2 ** 32;

/** Each 64-bit output, as its low word and then its high one. */
function* words(): Generator<number, never> {
  const folded = new DataView(new ArrayBuffer(8));
  for (let state = STATE; ; ) {
    state = BigInt.asUintN(128, state * MULTIPLIER + INCREMENT);
    folded.setBigUint64(0, state ^ (state >> 64n));
    const turn = Number(state >> 122n);
    const [low, high] = [folded.getUint32(turn < 32 ? 4 : 0), folded.getUint32(turn < 32 ? 0 : 4)];
    const shift = turn % 32;
    yield shift === 0 ? low : ((low >>> shift) | (high << (32 - shift))) >>> 0;
    yield shift === 0 ? high : ((high >>> shift) | (low << (32 - shift))) >>> 0;
  }
}

/** The indices that NumPy's `default_rng(2026).integers` draws below `count`, which is at most 2^21. One a call. */
export function indexDrawer(count: number): () => number {
  const source = words();
  const biased = WORD % count;
  return () => {
    for (;;) {
      const product = source.next().value * count;
      if (product >>> 0 >= biased) return Math.floor(product / WORD);
    }
  };
}
