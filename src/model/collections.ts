/** The items that share each key, in the order in which the keys first appear. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** How many items at the start of a sorted list are `isBefore`, by binary search. */
export function countBefore<T>(sorted: ArrayLike<T>, isBefore: (item: T) => boolean): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(sorted[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The first item whose key an earlier one has. */
export function firstRepeat<T>(items: readonly T[], keyOf: (item: T) => unknown = (item) => item): T | undefined {
  const seen = new Set();
  return items.find((item, index) => seen.add(keyOf(item)).size <= index);
}

/** Splits a list wherever an item does not follow on from the one before it. */
export function splitIntoRuns<T>(items: readonly T[], followsOn: (before: T, item: T) => boolean): [T, ...T[]][] {
  const runs: [T, ...T[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && followsOn(run.at(-1) as T, item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

/** One item for each key: the last, in the place of the first. */
export function distinct<T>(items: readonly T[], keyOf: (item: T) => unknown): T[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

/** A function that does its work once for each key. With no key, it does it once. */
export function remembered<Value, Key = void>(work: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>();
  return (key) => {
    if (!values.has(key)) values.set(key, work(key));
    return values.get(key) as Value;
  };
}
