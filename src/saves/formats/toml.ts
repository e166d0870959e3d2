import { parse as parseToml, TomlError } from 'smol-toml';
import type { Json } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import { checkDepth, SaveDamage } from '../damage.js';
import type { SaveFile } from './format.js';
import { plainValues } from './typed.js';

export function parse(file: SaveFile): Json {
  try {
    const options = { integersAsBigInt: 'asNeeded', maxDepth: LIMITS.nesting } as const;
    return plainValues(parseToml(file.text(LIMITS.iniBytes), options));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    if (error.message.includes('nested')) checkDepth(Number.POSITIVE_INFINITY);
    throw new SaveDamage(`it is not valid TOML at line ${error.line}`);
  }
}
