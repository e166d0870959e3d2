import { type Prices, validate } from '../model/generated/prices.js';
import { readUserJson } from '../system/user-file.js';

/** A price table from a file of its own. @throws UsageError with its path and the cause. */
export function readPrices(file: string): Prices {
  return readUserJson(file, validate);
}
