import type { Json } from '../model/json.js';
import { checkDepth } from './damage.js';

/** The number that a decimal stands for. NaN for any other text. */
export function decimalOf(text: string): number {
  return /^[-+]?\d{1,40}(\.\d{1,40})?(e[-+]?\d{1,3})?$/i.test(text) ? Number(text) : Number.NaN;
}

function scalarOf(text: string): Json {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  const number = decimalOf(text);
  // `007` and a 20-digit id are names, which a number would not give back.
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER && !/^[-+]?0\d/.test(text) ? number : text;
}

/** XML and INI hold only text. This gives their numbers and booleans the types that JSON would. @throws Damage */
export function withTypes(value: Json, depth = 1): Json {
  if (typeof value === 'string') return scalarOf(value);
  if (typeof value !== 'object' || value === null) return value;
  checkDepth(depth);
  if (Array.isArray(value)) return value.map((each) => withTypes(each, Array.isArray(each) ? depth + 1 : depth));
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withTypes(each, depth + 1)]));
}
