// A usage object is whatever some API sent, so each field is read on its own terms.

export type Fields = { readonly [name: string]: unknown };

const NO_FIELDS: Fields = {};
const MOST_TOKENS = 1e9;

export const isFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null;

export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : NO_FIELDS);

export const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fieldsOf) : []);

/** Zero where it is absent. Anything but a count gives NaN, which spoils each sum that it is part of. */
export function countOf(value: unknown): number {
  if (value === undefined || value === null) return 0;
  const isCount = typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= MOST_TOKENS;
  return isCount ? value : Number.NaN;
}
