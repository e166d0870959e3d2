import { parseDecimal } from '../../grade/conditions.js';
import type { Json } from '../../model/json.js';
import { checkDepth, SaveDamage, valueCounter } from '../damage.js';

/** For a format that holds only text: a number or a boolean gets the type that JSON would give it. */
export function typedText(text: string): Json {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  const number = parseDecimal(text);
  // `007` and a 20-digit id are names, which a number would not give back.
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER && !/^[-+]?0\d/.test(text) ? number : text;
}

/** A whole number beyond 2^53 is text, so that it stays exact. */
export function exactInteger(integer: bigint): number | string {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : String(integer);
}

interface Conversions {
  text?(text: string): Json;
  key?(key: string): string;
}

function named([key, value]: [unknown, unknown]): [string, unknown] {
  if (key instanceof Object) throw new SaveDamage('it has a list or a table as a key');
  return [String(key), value];
}

/** What a parser built, as plain JSON within the limits. Dates and bytes become text, and a set a list. @throws SaveDamage */
export function plainValues(root: unknown, conversions: Conversions = {}, rootDepth = 1): Json {
  const count = valueCounter();
  function convert(value: unknown, depth: number): Json {
    count();
    if (typeof value === 'string') return conversions.text?.(value) ?? value;
    if (typeof value === 'bigint') return exactInteger(value);
    if (typeof value === 'number' || typeof value === 'boolean') return value;
    if (typeof value !== 'object' || value === null) return null;
    if (value instanceof Date) return value.toISOString();
    if (value instanceof Uint8Array) return Buffer.from(value).toString();
    if (value instanceof Set) return convert([...value], depth + 1);
    checkDepth(depth);
    if (Array.isArray(value)) return value.map((each) => convert(each, Array.isArray(each) ? depth + 1 : depth));
    const entries = value instanceof Map ? Array.from(value, named) : Object.entries(value);
    return Object.fromEntries(entries.map(([key, each]) => [conversions.key?.(key) ?? key, convert(each, depth + 1)]));
  }
  return convert(root, rootDepth);
}
