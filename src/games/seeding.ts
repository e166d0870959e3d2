/*! Uses @noble/hashes, Copyright (c) 2022 Paul Miller, under the MIT licence. */
import { sha256 } from '@noble/hashes/sha2.js';
import type { Random } from './random.js';

/**
 * Starts from a SHA-256, so every character of `name` matters, and one stream tells nothing about another.
 * The hash is not Node's, since games also run in a browser.
 */
export function randomFrom(name: string): Random {
  const words = new DataView(sha256(new TextEncoder().encode(name)).buffer);
  return [words.getInt32(0), words.getInt32(4), words.getInt32(8), words.getInt32(12)];
}
