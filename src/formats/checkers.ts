import type { Checker } from './checker.js';

/** The checks of each evidence format, by its name. */
const CHECKERS = new Map<string, () => Promise<Checker>>([
  ['native', async () => (await import('./native/check/checker.js')).nativeChecker],
  ['ggbench', async () => (await import('./ggbench/check/checker.js')).ggbenchChecker],
  ['minigames', async () => (await import('./minigames/check/checker.js')).minigamesChecker],
  ['gymnasium', async () => (await import('./gymnasium/check/checker.js')).gymnasiumChecker],
]);

export function checkerFor(format: string): Promise<Checker> {
  const load = CHECKERS.get(format);
  if (!load) throw new Error(`There are no checks for the format ${format}.`);
  return load();
}
