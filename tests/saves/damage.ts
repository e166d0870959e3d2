import { expect } from 'vitest';
import { SaveDamage } from '../../src/saves/damage.js';

export async function expectDamage(parsing: Promise<unknown>, cause: string) {
  const error = await parsing.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SaveDamage);
  expect(error.message).toContain(cause);
}
