const SIZE = 624;
const SHIFT = 397;

/** The Mersenne Twister's state as CPython sets it up for a seed that fits one 32-bit word. */
function seededState(seed: number): Uint32Array {
  const state = new Uint32Array(SIZE);
  const spread = (i: number, factor: number) => {
    const word = state[i - 1] as number;
    return Math.imul(word ^ (word >>> 30), factor);
  };
  state[0] = 19650218;
  for (let i = 1; i < SIZE; i++) state[i] = spread(i, 1812433253) + i;
  for (let round = 0, i = 1; round < 2 * SIZE - 1; round++) {
    const word = state[i] as number;
    state[i] = round < SIZE ? (word ^ spread(i, 1664525)) + seed : (word ^ spread(i, 1566083941)) - i;
    if (++i === SIZE) {
      state[0] = state[SIZE - 1] as number;
      i = 1;
    }
  }
  state[0] = 0x80000000;
  return state;
}

/** Python's `random.Random(seed).randrange`, for a seed and bounds below 2^32. */
export function pythonRandrange(seed: number): (bound: number) => number {
  const state = seededState(seed);
  const at = (i: number) => state[i % SIZE] as number;
  let index = 0;

  function nextWord(): number {
    const joined = (at(index) & 0x80000000) | (at(index + 1) & 0x7fffffff);
    let word = at(index + SHIFT) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    state[index] = word;
    index = (index + 1) % SIZE;
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return word ^ (word >>> 18);
  }

  return (bound) => {
    for (;;) {
      const value = nextWord() >>> Math.clz32(bound);
      if (value < bound) return value;
    }
  };
}
