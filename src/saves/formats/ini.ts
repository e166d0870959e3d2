import { unsafe as unquote } from 'ini';
import type { Json } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import { checkDepth, SaveDamage } from '../damage.js';
import type { SaveFile } from './format.js';
import { parseVariant } from './godot.js';
import { plainValues, typedText } from './typed.js';

/** A key has every value that it was given, and a section inside another is a Section. */
type Section = Map<string, Section | { values: Json[]; isList: boolean }>;

const SECTION = /^\[([^\]]*)\]\s*([;#].*)?$/;
/** A key with no value is one word. Anything else with no `=` is some other format's line. */
const FLAG = /^[\w.-]+$/;
const STRUCTURE = /^([[{]|(Packed|Pool)\w+Array\(|(Array|Dictionary)\[)/;
/** XML, JSON and S-expressions may be one line, which has an `=` or is in brackets. */
const OTHER_FORMAT = /^\s*(<[?!a-z]|\{\s*"|\(\w+\s|\[\s*\{\s*"|\["[^"]*",)/i;
/** The library sees a comment only after a value with no quotes. */
const QUOTED_BEFORE_COMMENT = /^(["']).*?(?<!\\)\1(?=\s+[;#])/s;

/** Lists and tables are read as JSON and Godot write them. Taken for text, one could hide a sign of cheating. */
function parseValue(written: string, line: number): Json {
  if (STRUCTURE.test(written)) {
    try {
      return parseVariant(written.replace(/(?<=[\]})])\s+#[^"#]*$/, ''));
    } catch (error) {
      // `[clan] Ann` and `{6B29FC40-CA47}` are only text.
      if (!(error instanceof SaveDamage) || /^.$|["',=].*[\]}),]$|^\S*[[{(]$/.test(written.slice(0, 1000)))
        throw new SaveDamage(`line ${line} has a list or a table in a form that is not INI's`);
    }
  }
  // GLib's key files, which GNOME's games write, end each item of a list with a semicolon.
  const items = /^[^"']/.test(written) && !/\s[;#]|;\s/.test(written) ? written.split(/(?<!\\);/) : [];
  if (items.pop() === '' && items.length > 1 && !items.includes('')) return items.map(parseScalar);
  return parseScalar(QUOTED_BEFORE_COMMENT.exec(written)?.[0] ?? written);
}

function parseScalar(written: string): Json {
  // The library also gives whatever JSON a single-quoted value holds.
  const text: Json = unquote(written);
  return text === 'null' ? null : typeof text === 'string' ? typedText(text) : plainValues(text);
}

/** A name in single quotes is text, whatever JSON it looks like. */
function parseName(written: string): string {
  const name: unknown = unquote(written);
  return name instanceof Object ? written.trim().slice(1, -1) : String(name);
}

function enter(root: Section, name: string): Section {
  const parts = parseName(name).split(/(?<!\\)\./);
  checkDepth(parts.length);
  let section = root;
  for (const part of parts.map((each) => each.replaceAll('\\.', '.'))) {
    const inner = section.get(part) ?? new Map();
    if (!(inner instanceof Map)) throw clash(section === root);
    section.set(part, inner);
    section = inner;
  }
  return section;
}

function clash(isAtTop: boolean): SaveDamage {
  return new SaveDamage(isAtTop ? 'it has a section and a key of the same name' : 'its sections and keys do not nest');
}

function add(section: Section, key: string, value: Json): void {
  const name = key.replace(/(?<=.)\[\]$/, '');
  const entry = section.get(name) ?? { values: [], isList: name !== key };
  if (entry instanceof Map) throw clash(false);
  entry.values.push(value);
  section.set(name, entry);
}

function plain(section: Section): Json {
  return Object.fromEntries(
    [...section].map(([name, entry]) => {
      if (entry instanceof Map) return [name, plain(entry)];
      return [name, entry.isList || entry.values.length > 1 ? entry.values : (entry.values[0] ?? null)];
    }),
  );
}

/**
 * Keys by section. A dot in a section's name nests it, and a repeated key is a list. The `ini` library takes any
 * text for an INI file and keeps one value of each key, so it only unquotes here. @throws SaveDamage
 */
export function parse(file: SaveFile): Json {
  const root: Section = new Map();
  let section = root;
  const text = file.text(LIMITS.iniBytes);
  if (OTHER_FORMAT.test(text)) throw new SaveDamage('it begins as XML, JSON or an S-expression does, so it is not INI');
  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    const line = written.trim();
    if (/^($|[;#]|\/\/)/.test(line)) continue;
    const name = SECTION.exec(line)?.[1];
    const equals = line.indexOf('=');
    if (name !== undefined) section = enter(root, name);
    else if (equals > 0)
      add(section, parseName(line.slice(0, equals)), parseValue(line.slice(equals + 1).trim(), index + 1));
    else if (FLAG.test(line)) add(section, line, true);
    else throw new SaveDamage(`line ${index + 1} is not a section, a "key=value" or a comment, so it is not INI`);
  }
  return plain(root);
}
