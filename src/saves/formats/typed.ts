import { parseDecimal } from '../../grade/conditions.js';
import type { Json } from '../../model/json.js';
import { checkDepth } from '../damage.js';

function parseScalar(text: string): Json {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  const number = parseDecimal(text);
  // `007` and a 20-digit id are names, which a number would not give back.
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER && !/^[-+]?0\d/.test(text) ? number : text;
}

/** XML and INI hold only text. This gives their numbers and booleans the types that JSON would. @throws SaveDamage */
export function withTypes(value: Json, depth = 1): Json {
  if (typeof value === 'string') return parseScalar(value);
  if (typeof value !== 'object' || value === null) return value;
  checkDepth(depth);
  if (Array.isArray(value)) return value.map((each) => withTypes(each, Array.isArray(each) ? depth + 1 : depth));
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withTypes(each, depth + 1)]));
}
