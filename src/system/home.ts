import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

export const VERSION: string = require('tickproof/package.json').version;

/** A path inside the installed package, such as `('rubrics')` or `('dist', 'episode.worker.js')`. */
export function packagePath(...parts: string[]): string {
  return join(dirname(require.resolve('tickproof/package.json')), ...parts);
}
