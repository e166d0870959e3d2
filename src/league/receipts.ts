import { makeSeal } from '../sign/seal.js';
import type { Entrant } from './database/tables.js';
import type { League } from './league.js';

/**
 * The league's signed word that it took something from an entrant now. `subject` names it and gives its digest, and
 * `facts` may hold nothing that the entrant may not know.
 */
export function makeReceipt(
  { key }: League,
  { id, name }: Pick<Entrant, 'id' | 'name'>,
  subject: [name: string, digest: string],
  facts: { kind: 'attempt' | 'submission' } & Record<string, unknown>,
): string {
  const receipt = { ...facts, entrant: { name, key: id }, at: new Date().toISOString() };
  return makeSeal('receipt', [subject], { receipt }, key);
}
