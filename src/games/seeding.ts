import { hash } from 'node:crypto';
import type { Random } from './random.js';

/** Starts from a SHA-256, so every character of `name` matters, and one stream tells nothing about another. */
export function randomFrom(name: string): Random {
  const bytes = hash('sha256', name, 'buffer');
  return [bytes.readInt32BE(0), bytes.readInt32BE(4), bytes.readInt32BE(8), bytes.readInt32BE(12)];
}
