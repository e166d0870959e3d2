import { EvidenceError } from '../../model/errors.js';

/**
 * A JSON value with each scalar spelled as Python writes it. It keeps what `JSON.parse` loses and the hash chain
 * covers: whether a number is a float, and every digit of a large integer.
 */
export type Spelled = string | Spelled[] | Map<string, Spelled>;

const TOKEN = /[ \t\r\n,:]*([[\]{}"]|[^ \t\r\n,\]}]+)/y;
const NOT_PRINTABLE = /[^ -~]/g;

/**
 * Reads text that `parseJson` has accepted. `where` names it in messages.
 * @throws EvidenceError for a repeated key, which readers take in different ways, and for an infinite number.
 */
export function spell(text: string, file: string, where = file): Spelled {
  const malformed = (cause: string) => new EvidenceError('malformed', `${where} ${cause}.`, { file });
  let at = 0;

  function token(): string {
    TOKEN.lastIndex = at;
    const found = TOKEN.exec(text)?.[1];
    if (found === undefined) throw malformed('ends early');
    at = TOKEN.lastIndex;
    return found;
  }

  function restOfString(): string {
    const start = at;
    let escaped = false;
    for (; at < text.length && text[at] !== '"'; at++) {
      if (text[at] !== '\\') continue;
      escaped = true;
      at++;
    }
    at++;
    return escaped ? JSON.parse(text.slice(start - 1, at)) : text.slice(start, at - 1);
  }

  function value(first: string): Spelled {
    if (first === '"') return quote(restOfString());
    if (first === '[') {
      const items: Spelled[] = [];
      for (let next = token(); next !== ']'; next = token()) items.push(value(next));
      return items;
    }
    if (first === '{') {
      const members = new Map<string, Spelled>();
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

/** What Python's `json.dumps` gives with sorted keys and no spaces. */
export function canonical(value: Spelled): string {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  const members = [...value].sort(([a], [b]) => compareCodePoints(a, b));
  return `{${members.map(([key, member]) => `${quote(key)}:${canonical(member)}`).join(',')}}`;
}

export function memberOf(value: Spelled | undefined, key: string): Spelled | undefined {
  return value instanceof Map ? value.get(key) : undefined;
}

/** Undefined unless it was written as an integer. */
export function integerOf(value: Spelled | undefined): bigint | undefined {
  return typeof value === 'string' && /^-?\d+$/.test(value) ? BigInt(value) : undefined;
}

export function spellFloat(value: number): string {
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(value);
  if (size < 1e-4 || size >= 1e16) return value.toExponential().replace(/(e.)(\d)$/, '$10$2');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

function quote(text: string): string {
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
