import canonicalize from 'canonicalize';
import { digestOf } from './digest.js';

/** Over the RFC 8785 form, so that layout and the order of keys do not matter. */
export function digestJson(value: object): string {
  return digestOf(canonicalize(value) as string);
}
