import type { Json } from '../../model/json.js';
import { checkDepth, checkValues, SaveDamage } from '../damage.js';
import type { SaveFile } from './format.js';
import { exactInteger } from './typed.js';

const [END, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, BYTES, STRING, LIST, COMPOUND, INTS, LONGS] = Array(13).keys();

/** The shortest decimal that gives the same 32-bit float, so that the game's 0.1 equals a rubric's. */
function shortest(float: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const rounded = Number(float.toPrecision(digits));
    if (Math.fround(rounded) === float) return rounded;
  }
  return float;
}

/** Java's modified UTF-8, which writes NUL in two bytes and each half of a surrogate pair in three. */
function javaText(bytes: Buffer): string {
  return bytes.toString('latin1').replace(/[\xc0-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}/g, (unit) => {
    let code = unit.charCodeAt(0) & (unit.length === 2 ? 0x1f : 0x0f);
    for (let at = 1; at < unit.length; at++) code = (code << 6) | (unit.charCodeAt(at) & 0x3f);
    return String.fromCharCode(code);
  });
}

/**
 * Big-endian NBT as plain values. A long that a double cannot hold becomes its decimal text. Each length is checked
 * against the bytes that are left before anything is allocated, which the NBT libraries do not do.
 * @throws SaveDamage
 */
export function parse({ bytes }: SaveFile): Json {
  let at = 0;
  let values = 0;

  function take(size: number): number {
    if (size > bytes.length - at) throw new SaveDamage('its NBT data is cut short');
    at += size;
    return at - size;
  }

  const tag = () => bytes.readUInt8(take(1));

  function text(): string {
    const from = take(bytes.readUInt16BE(take(2)));
    return javaText(bytes.subarray(from, at));
  }

  function list(type: number | undefined, depth: number): Json[] {
    checkDepth(depth);
    const length = bytes.readInt32BE(take(4));
    if (length < 0 || length > bytes.length - at) {
      throw new SaveDamage(`an NBT list claims ${length} items, and ${bytes.length - at} bytes are left`);
    }
    checkValues(values + length);
    return Array.from({ length }, () => value(type, depth));
  }

  function compound(depth: number): Json {
    checkDepth(depth);
    const entries: [string, Json][] = [];
    for (let type = tag(); type !== END; type = tag()) entries.push([text(), value(type, depth)]);
    return Object.fromEntries(entries);
  }

  function value(type: number | undefined, depth: number): Json {
    checkValues(++values);
    switch (type) {
      case BYTE:
        return bytes.readInt8(take(1));
      case SHORT:
        return bytes.readInt16BE(take(2));
      case INT:
        return bytes.readInt32BE(take(4));
      case LONG:
        return exactInteger(bytes.readBigInt64BE(take(8)));
      case FLOAT:
        return shortest(bytes.readFloatBE(take(4)));
      case DOUBLE:
        return bytes.readDoubleBE(take(8));
      case STRING:
        return text();
      case COMPOUND:
        return compound(depth + 1);
      case LIST:
        return list(tag(), depth + 1);
      case BYTES:
        return list(BYTE, depth + 1);
      case INTS:
        return list(INT, depth + 1);
      case LONGS:
        return list(LONG, depth + 1);
      default:
        throw new SaveDamage(`it has an NBT value of unknown type ${type}`);
    }
  }

  if (tag() !== COMPOUND) throw new SaveDamage('it is not NBT, which starts with a compound');
  text();
  const root = compound(1);
  if (at < bytes.length) throw new SaveDamage('it has bytes after the end of its NBT data');
  return root;
}
