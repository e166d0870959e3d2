import { EvidenceError } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import { decodeText, hasMoreValues } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';

/**
 * A JSON value with each scalar spelled as Python writes it. It keeps what `JSON.parse` loses and the hash chain
 * covers: whether a number is a float, and every digit of a large integer.
 */
export type PythonJson = string | PythonJson[] | Map<string, PythonJson>;

const SCALAR = /[\w.+-]+/y;
const PLAIN = /^[ !#-[\]-~]*$/;
const SURROGATE = /[\ud800-\udfff]/;
const NOT_PRINTABLE = /[^ -~]/g;

/**
 * The text of a file that is to be spelled. A spelled value can take a hundred times its size, so they are counted
 * before anything is parsed.
 * @throws EvidenceError
 */
export function readCounted(files: Files, file: string, limit: number): string {
  const text = decodeText(files.read(file, limit), file);
  if (!hasMoreValues(text, LIMITS.saveValues)) return text;
  throw new EvidenceError('too-large', `${file} cannot be read: it holds more than ${LIMITS.saveValues} values.`, {
    file,
  });
}

/**
 * Reads text that `parseJson` has accepted. `where` names it in messages.
 * @throws EvidenceError for a repeated key, which readers take in different ways, and for an infinite number.
 */
export function spell(text: string, file: string, where = file): PythonJson {
  const malformed = (cause: string) => new EvidenceError('malformed', `${where} ${cause}.`, { file });
  let at = 0;

  function token(): string {
    while (isGap(text.charCodeAt(at))) at++;
    const first = text[at];
    if (first === '"' || first === '{' || first === '}' || first === '[' || first === ']') return text.charAt(at++);
    SCALAR.lastIndex = at;
    if (!SCALAR.test(text)) throw malformed('ends early');
    const start = at;
    at = SCALAR.lastIndex;
    return text.slice(start, at);
  }

  function restOfString(): string {
    const start = at;
    at = text.indexOf('"', start) + 1;
    const upToQuote = text.slice(start, at - 1);
    if (!upToQuote.includes('\\')) return upToQuote;
    for (at = start; at < text.length && text[at] !== '"'; ) at += text[at] === '\\' ? 2 : 1;
    return JSON.parse(text.slice(start - 1, ++at));
  }

  function value(first: string): PythonJson {
    if (first === '"') return quote(restOfString());
    if (first === '[') {
      const items: PythonJson[] = [];
      for (let next = token(); next !== ']'; next = token()) items.push(value(next));
      return items;
    }
    if (first === '{') {
      const members = new Map<string, PythonJson>();
      while (token() !== '}') {
        const key = restOfString();
        if (members.has(key)) throw malformed(`has the key ${quote(key.slice(0, 100))} twice`);
        members.set(key, value(token()));
      }
      return members;
    }
    if (!/^-?\d+[.eE]/.test(first)) return first === '-0' ? '0' : first;
    if (!Number.isFinite(Number(first))) throw malformed('has a number too large for a float');
    return spellFloat(Number(first));
  }

  return value(token());
}

/**
 * As `spell`, given the `value` that the text was parsed to. Where that is written back as the same text, parsing lost
 * nothing, and the text need not be read again.
 */
export function spellParsed(value: unknown, text: string, file: string, where = file): PythonJson {
  return JSON.stringify(value) === text ? spellValue(value) : spell(text, file, where);
}

function spellValue(value: unknown): PythonJson {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'number' && !(Number.isInteger(value) && Math.abs(value) < 1e21)) return spellFloat(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return value.map(spellValue);
  const members = new Map<string, PythonJson>();
  for (const key in value) members.set(key, spellValue((value as Record<string, unknown>)[key]));
  return members;
}

/** What Python's `json.dumps` gives with sorted keys and no spaces. */
export function canonical(value: PythonJson): string {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  const keys = [...value.keys()];
  // JavaScript's own order is by UTF-16 unit, which is Python's unless there is a surrogate.
  keys.sort(SURROGATE.test(keys.join('')) ? compareCodePoints : undefined);
  return `{${keys.map((key) => `${quote(key)}:${canonical(value.get(key) as PythonJson)}`).join(',')}}`;
}

export function memberOf(value: PythonJson | undefined, key: string): PythonJson | undefined {
  return value instanceof Map ? value.get(key) : undefined;
}

/** Undefined unless it was written as an integer, of no more digits than Python reads. Millions would take minutes. */
export function integerOf(value: PythonJson | undefined): bigint | undefined {
  return typeof value === 'string' && /^-?\d{1,4300}$/.test(value) ? BigInt(value) : undefined;
}

export function spellFloat(value: number): string {
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(value);
  if (size < 1e-4 || size >= 1e16) return value.toExponential().replace(/(e.)(\d)$/, '$10$2');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** White space, a comma or a colon, none of which means anything in text that is known to be JSON. */
function isGap(code: number): boolean {
  return code <= 0x20 || code === 0x2c || code === 0x3a;
}

function quote(text: string): string {
  if (PLAIN.test(text)) return `"${text}"`;
  return JSON.stringify(text).replace(
    NOT_PRINTABLE,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function compareCodePoints(a: string, b: string): number {
  for (let i = 0; i < a.length && i < b.length; i++) {
    const difference = (a.codePointAt(i) as number) - (b.codePointAt(i) as number);
    if (difference !== 0) return difference;
  }
  return a.length - b.length;
}
