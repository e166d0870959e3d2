import { isScalar, LineCounter, parseAllDocuments, visit } from 'yaml';
import type { Json } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import { checkDepth, SaveDamage, SaveTooLarge } from '../damage.js';
import type { SaveFile } from './format.js';
import { plainValues } from './typed.js';

/** The library searches the whole document for each alias. */
const MOST_ALIASES = 1000;

function build(text: string): unknown {
  const lineCounter = new LineCounter();
  // The library's own search for a repeated key takes quadratic time.
  const options = { lineCounter, intAsBigInt: true, merge: true, uniqueKeys: false, prettyErrors: false };
  const [document, ...others] = parseAllDocuments(text, { ...options, logLevel: 'error' });
  if (!document || others.length > 0) throw new SaveDamage('it does not have exactly one YAML document');
  const [error] = document.errors;
  if (error?.code === 'RESOURCE_EXHAUSTION') throw new RangeError(error.message);
  if (error) throw new SaveDamage(`it is not valid YAML at line ${lineCounter.linePos(error.pos[0]).line}`);
  let aliases = 0;
  visit(document, {
    Alias() {
      if (++aliases > MOST_ALIASES) throw new SaveTooLarge(`it has more than ${MOST_ALIASES} aliases`);
    },
    Map(_, { items }) {
      const keys = new Set(items.map(({ key }) => (isScalar(key) ? String(key.value) : key)));
      if (keys.size < items.length) throw new SaveDamage('it has a key twice in one mapping');
    },
  });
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
