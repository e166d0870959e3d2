import { readdirSync } from 'node:fs';
import { basename } from 'node:path';

/** The names in a folder of sources, without the `.DS_Store` and `._*` that macOS leaves among them. */
export function sourceNames(folder, options) {
  return readdirSync(folder, options).filter((name) => !basename(name).startsWith('.'));
}
