import { isAlias, isCollection, isMap, isNode, isPair, isScalar, LineCounter, parseAllDocuments } from 'yaml';
import type { Json } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import { checkCharacters, checkDepth, checkValues, SaveDamage, SaveTooLarge } from '../damage.js';
import type { SaveFile } from './format.js';
import { plainValues } from './typed.js';

/** The library searches the whole document for each alias. */
const MOST_ALIASES = 1000;

interface Size {
  values: number;
  characters: number;
}

/** Measures the document as it would be with each alias written out, before the library copies what is merged. */
function checkNodes(root: unknown): void {
  const total: Size = { values: 0, characters: 0 };
  const anchored = new Map<string, Size>();
  let aliases = 0;

  function add({ values, characters }: Size): void {
    total.values += values;
    total.characters += characters;
    checkValues(total.values);
    checkCharacters(total.characters);
  }

  function measure(node: unknown): void {
    if (isAlias(node)) {
      if (++aliases > MOST_ALIASES) throw new SaveTooLarge(`it has more than ${MOST_ALIASES} aliases`);
      add(anchored.get(node.source) ?? { values: 1, characters: 0 });
    } else if (isPair(node)) {
      measure(node.key);
      measure(node.value);
    } else if (isNode(node)) {
      const before = { ...total };
      // An alias within its own anchor has no end.
      const size = { values: Number.POSITIVE_INFINITY, characters: 0 };
      if (node.anchor) anchored.set(node.anchor, size);
      add({ values: 1, characters: isScalar(node) ? (node.source?.length ?? 0) : 0 });
      if (isCollection(node)) node.items.forEach(measure);
      if (isMap(node)) checkKeys(node.items.map(({ key }) => key));
      Object.assign(size, { values: total.values - before.values, characters: total.characters - before.characters });
    }
  }

  measure(root);
}

function checkKeys(keys: unknown[]): void {
  const distinct = new Set(keys.map((key) => (isScalar(key) ? String(key.value) : key)));
  if (distinct.size < keys.length) throw new SaveDamage('it has a key twice in one mapping');
}

function build(text: string): unknown {
  const lineCounter = new LineCounter();
  // The library's own search for a repeated key takes quadratic time.
  const options = { lineCounter, intAsBigInt: true, merge: true, uniqueKeys: false, prettyErrors: false };
  const [document, ...others] = parseAllDocuments(text, { ...options, logLevel: 'error' });
  if (!document || others.length > 0) throw new SaveDamage('it does not have exactly one YAML document');
  const [error] = document.errors;
  if (error?.code === 'RESOURCE_EXHAUSTION') throw new RangeError(error.message);
  if (error) throw new SaveDamage(`it is not valid YAML at line ${lineCounter.linePos(error.pos[0]).line}`);
  checkNodes(document.contents);
  return document.toJS({ maxAliasCount: 10 * MOST_ALIASES });
}

/** One YAML 1.2 document. A tag that names a game's own class is passed over. @throws SaveDamage */
export function parse(file: SaveFile): Json {
  let value: unknown;
  try {
    value = build(file.text(LIMITS.iniBytes));
  } catch (error) {
    if (error instanceof RangeError) checkDepth(Number.POSITIVE_INFINITY);
    throw error instanceof SaveDamage ? error : new SaveDamage('its aliases cannot be resolved, or expand too far');
  }
  // Nearly any text is a YAML string.
  if (typeof value !== 'object' || value === null) throw new SaveDamage('it is not a YAML mapping or list');
  return plainValues(value);
}
