import { parse as parseIni } from 'ini';
import { decodeText, type Json } from '../../model/json.js';
import { describeBytes, LIMITS } from '../../model/limits.js';
import { SaveDamage } from '../damage.js';
import { withTypes } from './typed.js';

function parseSections(text: string): Record<string, Record<string, Json>> {
  try {
    return parseIni(text.replace(/^[ \t]+/gm, ''));
  } catch {
    throw new SaveDamage('its sections and keys do not nest');
  }
}

/** Keys by section. A dot in a section's name nests it. @throws SaveDamage */
export function parse(bytes: Buffer): Json {
  const text = decodeText(bytes, 'it');
  // Any text is some INI file, so this is the one sign of damage.
  if (text.includes('\0')) throw new SaveDamage('it has NUL bytes, so it is not UTF-8 text');
  if (Buffer.byteLength(text) > LIMITS.iniBytes)
    throw new SaveDamage(`it is over the limit of ${describeBytes(LIMITS.iniBytes)}`);
  // The keys before any section get one of their own, or the library would drop a section that is named as one is.
  const { '\0': loose = {}, ...sections } = parseSections(`[\0]\n${text}`);
  if (Object.keys(loose).some((key) => Object.hasOwn(sections, key))) {
    throw new SaveDamage('it has a section and a key of the same name');
  }
  return withTypes({ ...loose, ...sections });
}
