const MULTIPLIER = 0x2360ed051fc65da44385df649fccf645n;
// Where NumPy's `default_rng(2026)` starts.
const STATE = 0x8b4e2f84ea4132eb2d429278cd96cb05n;
const INCREMENT = 0xbec6782ecb0472d8dd766bd09854840bn;
const WORD = 2 ** 32;

/** Every interval draws from the start of the same stream, so that many of its words are kept. */
const KEPT_WORDS = 2 ** 18;
const BLOCK_WORDS = 2 ** 10;

interface Block {
  /** Each 64-bit output, as its low word and then its high one. */
  words: Uint32Array;
  /** The generator's state after them. */
  state: bigint;
}

function blockAfter(start: bigint): Block {
  const words = new Uint32Array(BLOCK_WORDS);
  const folded = new DataView(new ArrayBuffer(8));
  let state = start;
  for (let at = 0; at < BLOCK_WORDS; at += 2) {
    state = BigInt.asUintN(128, state * MULTIPLIER + INCREMENT);
    folded.setBigUint64(0, state ^ (state >> 64n));
    const turn = Number(state >> 122n);
    const low = folded.getUint32(turn < 32 ? 4 : 0);
    const high = folded.getUint32(turn < 32 ? 0 : 4);
    const shift = turn % 32;
    words[at] = shift === 0 ? low : (low >>> shift) | (high << (32 - shift));
    words[at + 1] = shift === 0 ? high : (high >>> shift) | (low << (32 - shift));
  }
  return { words, state };
}

const kept: Block[] = [];

/** The indices that NumPy's `default_rng(2026).integers` draws below `count`, which is at most 2^21. One a call. */
export function indexDrawer(count: number): () => number {
  const biased = WORD % count;
  let block: Block = { words: new Uint32Array(), state: STATE };
  let [blocks, at] = [0, 0];
  return () => {
    for (;;) {
      if (at === block.words.length) {
        block = kept[blocks] ?? blockAfter(block.state);
        if (blocks * BLOCK_WORDS < KEPT_WORDS) kept[blocks++] = block;
        at = 0;
      }
      const product = (block.words[at++] as number) * count;
      if (product >>> 0 >= biased) return Math.floor(product / WORD);
    }
  };
}
