// Writes a PNG's zlib stream (RFC 1950 and 1951) straight from a picture's runs. zlib would have to be given every
// pixel, and find the runs again. Each band is compressed by itself, so one that has not changed costs nothing.

/** A band's rows, each after the filter byte 0, as deflate blocks that end on a whole byte. */
interface Piece {
  bytes: Uint8Array;
  /** How many bytes they inflate to. */
  length: number;
  /** The two sums of Adler-32, each started from 0. */
  sum: number;
  weighted: number;
}

/** Bits to write, lowest first, times 32, plus how many they are. */
type Code = number;

const [SHORTEST_COPY, LONGEST_COPY] = [3, 258];
const ADLER_BASE = 65_521;

/** A Huffman code, which goes highest bit first, and the extra bits that follow it. */
function codeOf(huffman: number, bits: number, extra = 0, extraBits = 0): Code {
  let reversed = 0;
  for (let bit = 0; bit < bits; bit++) reversed |= ((huffman >> bit) & 1) << (bits - 1 - bit);
  return ((reversed | (extra << bits)) << 5) | (bits + extraBits);
}

function lengthCode(length: number): Code {
  if (length === LONGEST_COPY) return codeOf(0b1100_0101, 8);
  const over = Math.max(length - SHORTEST_COPY, 0);
  const extraBits = Math.max(29 - Math.clz32(over), 0);
  const symbol = 257 + 4 * extraBits + (over >> extraBits);
  const extra = over & ((1 << extraBits) - 1);
  return symbol < 280 ? codeOf(symbol - 256, 7, extra, extraBits) : codeOf(symbol - 88, 8, extra, extraBits);
}

function distanceCode(distance: number): Code {
  const over = distance - 1;
  const extraBits = Math.max(30 - Math.clz32(over), 0);
  return codeOf(2 * extraBits + (over >> extraBits), 5, over & ((1 << extraBits) - 1), extraBits);
}

// The codes are deflate's fixed ones.
const LITERALS = Int32Array.from({ length: 256 }, (_, byte) =>
  byte < 144 ? codeOf(byte + 48, 8) : codeOf(byte + 256, 9),
);
const LENGTHS = Int32Array.from({ length: LONGEST_COPY + 1 }, (_, length) => lengthCode(length));
const ONE_PIXEL_BACK = distanceCode(3);
const FIXED_BLOCK = codeOf(0b010, 3);
const END_OF_BLOCK = codeOf(0, 7);
const STORED_BLOCK = codeOf(0, 3);
const NO_BYTES = [0, 0, 0xff, 0xff];
const ZLIB_HEADER = Uint8Array.of(0x78, 0x01);
const EMPTY_LAST_BLOCK = [0x03, 0x00];

class Bits {
  private bytes = new Uint8Array(0);
  private length = 0;
  private held = 0;
  private count = 0;

  begin(mostBytes: number): void {
    if (this.bytes.length < mostBytes) this.bytes = new Uint8Array(mostBytes);
    this.put(FIXED_BLOCK);
  }

  put(code: Code): void {
    this.held |= (code >> 5) << this.count;
    for (this.count += code & 31; this.count >= 8; this.count -= 8) {
      this.bytes[this.length++] = this.held;
      this.held >>= 8;
    }
  }

  literal(byte: number): void {
    this.put(LITERALS[byte] as Code);
  }

  copy(length: number, distance: Code): void {
    for (let left = length; left > 0; ) {
      const part = left <= LONGEST_COPY ? left : Math.min(LONGEST_COPY, left - SHORTEST_COPY);
      this.put(LENGTHS[part] as Code);
      this.put(distance);
      left -= part;
    }
  }

  /** An empty stored block is deflate's way to reach a whole byte. */
  end(): Uint8Array {
    this.put(END_OF_BLOCK);
    this.put(STORED_BLOCK);
    if (this.count > 0) this.put(codeOf(0, 8 - this.count));
    this.bytes.set(NO_BYTES, this.length);
    const written = this.bytes.slice(0, this.length + NO_BYTES.length);
    this.length = 0;
    return written;
  }
}

const bits = new Bits();

const colourAt = (form: Uint8Array, at: number) =>
  ((form[at] as number) << 16) | ((form[at + 1] as number) << 8) | (form[at + 2] as number);

/** Each run is a colour and a length, and a length of 0 repeats the row above. */
function compress(form: Uint8Array, width: number): Uint8Array {
  const stride = 3 * width + 1;
  const oneRowBack = distanceCode(stride);
  // So many bytes are those of the row above, and have not been written yet. One alone is a filter byte.
  let same = 0;
  const writeSame = () => (same === 1 ? bits.literal(0) : bits.copy(same, oneRowBack));
  bits.begin(16 + (form.length / 4) * (16 + Math.ceil(stride / 64)));
  for (let at = 0, rowAbove = -1; at < form.length; ) {
    if (form[at + 3] === 0) {
      same += stride;
      at += 4;
      continue;
    }
    same++;
    let above = rowAbove;
    let aboveEnd = form[above + 3] ?? 0;
    const isFirst = rowAbove < 0;
    rowAbove = at;
    for (let x = 0; x < width; at += 4) {
      const pixels = form[at + 3] as number;
      while (!isFirst && aboveEnd <= x) {
        above += 4;
        aboveEnd += form[above + 3] as number;
      }
      x += pixels;
      if (!isFirst && aboveEnd >= x && colourAt(form, above) === colourAt(form, at)) {
        same += 3 * pixels;
        continue;
      }
      writeSame();
      same = 0;
      for (let channel = 0; channel < 3; channel++) bits.literal(form[at + channel] as number);
      bits.copy(3 * pixels - 3, ONE_PIXEL_BACK);
    }
  }
  writeSame();
  return bits.end();
}

function sumsOf(form: Uint8Array, width: number): Omit<Piece, 'bytes'> {
  const stride = 3 * width + 1;
  const band = { length: 0, sum: 0, weighted: 0 };
  let [sum, weighted] = [0, 0];
  for (let at = 0; at < form.length; ) {
    if (form[at + 3] === 0) at += 4;
    else {
      sum = weighted = 0;
      for (let x = 0; x < width; at += 4) {
        const green = form[at + 1] as number;
        const blue = form[at + 2] as number;
        const pixels = form[at + 3] as number;
        const pixel = (form[at] as number) + green + blue;
        weighted += pixels * (3 * sum + 1.5 * pixel * (pixels + 1) - green - 2 * blue);
        sum += pixels * pixel;
        x += pixels;
      }
    }
    band.weighted = (band.weighted + stride * band.sum + weighted) % ADLER_BASE;
    band.sum = (band.sum + sum) % ADLER_BASE;
    band.length += stride;
  }
  return band;
}

const pieces = new WeakMap<Uint8Array, Piece>();

function pieceOf(form: Uint8Array, width: number): Piece {
  const piece = pieces.get(form) ?? { bytes: compress(form, width), ...sumsOf(form, width) };
  pieces.set(form, piece);
  return piece;
}

/** The parts of the zlib stream of these bands' rows, one below the other, and how many rows they are. */
export function deflateBands(bands: readonly Uint8Array[], width: number): { parts: Uint8Array[]; height: number } {
  const parts: Uint8Array[] = [ZLIB_HEADER];
  let [length, sum, weighted] = [0, 1, 0];
  for (const form of bands) {
    const piece = pieceOf(form, width);
    parts.push(piece.bytes);
    weighted = (weighted + piece.length * sum + piece.weighted) % ADLER_BASE;
    sum = (sum + piece.sum) % ADLER_BASE;
    length += piece.length;
  }
  parts.push(Uint8Array.of(...EMPTY_LAST_BLOCK, weighted >> 8, weighted, sum >> 8, sum));
  return { parts, height: length / (3 * width + 1) };
}
