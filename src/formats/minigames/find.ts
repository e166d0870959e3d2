import type { Files } from '../../model/files.js';
import { LIMITS } from '../../model/limits.js';
import { CONFIG, INPUTS, RESULT, SUMMARY } from './layout.js';

function mentionsRunner(files: Files, file: string): boolean {
  try {
    return files.read(file, LIMITS.lineBytes).includes('"--run-a');
  } catch {
    return false;
  }
}

/** Many programs write a `config.json`. This one has a played game beside it, or the runner's own flag in it. */
export function findRuns(files: Files): string[] {
  const roots = new Set<string>();
  for (const file of files.sizes.keys()) {
    const folder = file.slice(0, file.lastIndexOf('/') + 1);
    if (file === folder + CONFIG && mentionsRunner(files, file)) roots.add(folder);
    if (folder === '' || file !== folder + INPUTS || !files.sizes.has(folder + RESULT)) continue;
    const root = folder.replace(/[^/]+\/$/, '');
    if (files.sizes.has(root + CONFIG) || files.sizes.has(root + SUMMARY)) roots.add(root);
  }
  return [...roots];
}
