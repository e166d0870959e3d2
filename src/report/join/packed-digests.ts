import { hash } from 'node:crypto';

// A report may cover millions of episodes. As strings of their own, their digests would not fit in its memory.

const WIDTH = 16;

/** Short digests, end to end. */
export type Packed = string;

export function shortDigest(text: string): string {
  return hash('sha256', text, 'binary').slice(0, WIDTH);
}

export function pack(texts: readonly string[]): Packed {
  return texts.map(shortDigest).join('');
}

export function unpack(packed: Packed): string[] {
  return Array.from({ length: packed.length / WIDTH }, (_, at) => packed.slice(at * WIDTH, (at + 1) * WIDTH));
}

function prefixAt(packed: Packed, start: number): number {
  let prefix = 0;
  for (let at = start; at < start + 6; at++) prefix = prefix * 256 + packed.charCodeAt(at);
  return prefix;
}

/** A test that every digest passes which occurs twice among the lists. Almost no other does, so few need be kept. */
export function repeatedAmong(lists: readonly Packed[]): (digest: string) => boolean {
  const prefixes = new Float64Array(lists.reduce((sum, { length }) => sum + length / WIDTH, 0));
  let next = 0;
  for (const list of lists) for (let at = 0; at < list.length; at += WIDTH) prefixes[next++] = prefixAt(list, at);
  const repeated = new Set(prefixes.sort().filter((prefix, at) => prefix === prefixes[at - 1]));
  return (digest) => repeated.has(prefixAt(digest, 0));
}

const startAt = (packed: Packed, at: number) => (packed.charCodeAt(at) << 8) | packed.charCodeAt(at + 1);

/** A test of whether a list has any digest of these lists. Nearly all are ruled out by their first two bytes. */
export function meetsAny(lists: readonly Packed[]): (list: Packed) => boolean {
  const digests = new Set(lists.flatMap(unpack));
  const starts = new Uint8Array(1 << 16);
  for (const digest of digests) starts[startAt(digest, 0)] = 1;
  return (list) => {
    for (let at = 0; at < list.length; at += WIDTH)
      if (starts[startAt(list, at)] && digests.has(list.slice(at, at + WIDTH))) return true;
    return false;
  };
}
