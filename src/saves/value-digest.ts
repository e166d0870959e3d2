import { createHash } from 'node:crypto';
import type { Json } from '../model/json.js';
import { compilePath } from './path.js';

type Place = (string | number)[];

/**
 * A digest of every value in a save file, less those at the `incidental` paths. It does not depend on the layout, the
 * compression or the order of keys. Undefined where no value is left, as for a file that is not there.
 */
export function digestValues(document: Json, incidental: readonly string[]): string | undefined {
  const skipped = skippedPlaces(
    incidental.flatMap((path) => Array.from(compilePath(path).find(document), ({ location }) => location)),
  );
  const sha = createHash('sha256');
  /** The steps down from the last value hashed. They wait for a value, so that an empty object leaves no trace. */
  const pending: string[] = [];
  let found = false;

  function walk(value: Json, skip: Skipped | undefined, depth: number): void {
    if (skip?.whole) return;
    if (typeof value !== 'object' || value === null) {
      sha.update(`${pending.splice(0).join('')}=${typeof value === 'string' ? JSON.stringify(value) : value}\n`);
      found = true;
      return;
    }
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value).sort()) {
      pending.push(`/${depth}:${JSON.stringify(key)}`);
      walk(Reflect.get(value, key), skip?.within.get(key), depth + 1);
      pending.pop();
    }
  }

  walk(document, skipped, 0);
  return found ? sha.digest('hex') : undefined;
}

/** Places as a tree, to be walked beside the file. */
interface Skipped {
  whole: boolean;
  within: Map<string | number, Skipped>;
}

function skippedPlaces(places: Place[]): Skipped {
  const root: Skipped = { whole: false, within: new Map() };
  for (const place of places) {
    let at = root;
    for (const step of place) {
      const next = at.within.get(step) ?? { whole: false, within: new Map() };
      at.within.set(step, next);
      at = next;
    }
    at.whole = true;
  }
  return root;
}
