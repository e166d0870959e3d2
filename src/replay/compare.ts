/** The first tick at which two lists of digests differ, as far as both go. */
export function firstDifference(recorded: readonly string[], replayed: readonly string[]): number | null {
  const shared = Math.min(recorded.length, replayed.length);
  for (let tick = 0; tick < shared; tick++) if (recorded[tick] !== replayed[tick]) return tick;
  return null;
}
