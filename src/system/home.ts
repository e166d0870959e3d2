import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = dirname(fileURLToPath(import.meta.url));
/** This file is in `dist/` once it is built, and in `src/system/` before. */
const ROOT = join(here, existsSync(join(here, '..', 'package.json')) ? '..' : '../..');

/** A path inside the installed package, such as `('rubrics')` or `('dist', 'episode.worker.js')`. */
export function packagePath(...parts: string[]): string {
  return join(ROOT, ...parts);
}

export const VERSION: string = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;
