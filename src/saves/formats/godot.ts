import type { Json } from '../../model/json.js';
import { checkDepth, SaveDamage, SaveTooLarge, valueCounter } from '../damage.js';
import type { SaveFile } from './format.js';
import { Scanner, unescaped } from './scanner.js';
import { exactInteger } from './typed.js';

/** It ends at the first `]` that ends its line, but for a comment. */
const SECTION = /\[[^\r\n]*?(?<!\\)\](?=[ \t]*(;|\r|\n|$))/y;
const NUMBER = /-?\d{1,40}(\.\d*)?(e[-+]?\d+)?/iy;
const WORD = /-?[A-Za-z_]\w*/y;
const CONSTANTS = new Map<string, Json>([
  ['true', true],
  ['false', false],
  ['null', null],
  ['nil', null],
  ['nan', Number.NaN],
  ['inf', Number.POSITIVE_INFINITY],
  ['inf_neg', Number.NEGATIVE_INFINITY],
  ['-inf', Number.NEGATIVE_INFINITY],
]);

/** Reads Godot's values, which include all of JSON's, from a text. */
function variantReader(text: string) {
  const scanner: Scanner = new Scanner(text, 'a Godot text file');
  const count = valueCounter();
  let isInKey = false;

  function itemsUntil<Item>(end: string, read: () => Item): Item[] {
    const items: Item[] = [];
    while (!scanner.takes(end)) {
      items.push(read());
      if (scanner.takes(end)) break;
      if (!scanner.takes(',')) scanner.fail(`a comma or ${end}`);
    }
    return items;
  }

  /** Any value may be a key, and is then named by its JSON. Keys within keys would double its escapes at each level. */
  function keyName(depth: number): string {
    const wasInKey = isInKey;
    isInKey = true;
    const key = value(depth);
    isInKey = wasInKey;
    if (wasInKey && key instanceof Object) throw new SaveDamage('it has a list or a table as a key within a key');
    return typeof key === 'string' ? key : JSON.stringify(key);
  }

  function entriesUntil(end: string, depth: number): Json {
    function entry(): [string, Json] {
      const key = keyName(depth);
      if (!scanner.takes(':')) scanner.fail('a colon');
      return [key, value(depth)];
    }
    return Object.fromEntries(itemsUntil(end, entry));
  }

  /** `Vector2(1, 2)` and the like are lists. `Array[int]([1])` is its array, and `Object(...)` its properties. */
  function constructed(name: string, depth: number): Json {
    const isTyped = scanner.match(/\[[^\]]*\]/y) !== undefined;
    if (!scanner.takes('(')) scanner.fail('a value');
    if (name === 'Object' && scanner.match(/\w+,?/y)) return entriesUntil(')', depth);
    const items = itemsUntil(')', () => value(depth));
    return isTyped ? (items[0] ?? null) : items;
  }

  function value(outerDepth: number): Json {
    const depth = outerDepth + 1;
    checkDepth(depth);
    count();
    // A StringName or a NodePath is a text with a mark before it.
    scanner.match(/[&^@](?=")/y);
    const quoted = scanner.quoted();
    if (quoted !== undefined) return unescaped(quoted);
    if (scanner.takes('[')) return itemsUntil(']', () => value(depth));
    if (scanner.takes('{')) return entriesUntil('}', depth);
    const number = scanner.match(NUMBER);
    if (number) return /[.e]/i.test(number) ? Number(number) : exactInteger(BigInt(number));
    const word = scanner.match(WORD) ?? scanner.fail('a value');
    const constant = CONSTANTS.get(word);
    return constant === undefined ? constructed(word, depth) : constant;
  }

  return { scanner, value: () => value(0) };
}

/** A text that is one value. @throws SaveDamage */
export function parseVariant(text: string): Json {
  const { scanner, value } = variantReader(text);
  const whole = value();
  return scanner.isDone ? whole : scanner.fail('to end');
}

/** A ConfigFile or a text resource as keys by section, or one dictionary or array, as `var_to_str` writes it. @throws SaveDamage */
export function parse(file: SaveFile): Json {
  const text = file.text();
  const { scanner } = variantReader(text);
  if (scanner.takes('{')) return parseVariant(text);
  try {
    if (scanner.takes('[')) return parseVariant(text);
  } catch (error) {
    // What is not an array is a section.
    if (!(error instanceof SaveDamage) || error instanceof SaveTooLarge) throw error;
  }
  return parseSections(text);
}

function parseSections(text: string): Json {
  const { scanner, value } = variantReader(text);
  const loose = new Map<string, Json>();
  const sections = new Map<string, Map<string, Json>>();
  let section = loose;
  while (!scanner.isDone) {
    const name = scanner.match(SECTION)?.slice(1, -1).replaceAll('\\]', ']');
    if (name === undefined) {
      // Godot quotes such a key. If it were taken, each one on a line would search all the rest for a section's end.
      if (scanner.takes('[')) scanner.fail('a closing ] at its end');
      const key = scanner.quoted() ?? scanner.match(/[^=\r\n]+/y)?.trim() ?? scanner.fail('a key');
      if (!scanner.takes('=')) scanner.fail('a key and "="');
      section.set(unescaped(key), value());
      continue;
    }
    if (loose.has(name)) throw new SaveDamage('it has a section and a key of the same name');
    section = sections.get(name) ?? new Map();
    sections.set(name, section);
  }
  return Object.fromEntries([...loose, ...[...sections].map(([name, keys]) => [name, Object.fromEntries(keys)])]);
}
