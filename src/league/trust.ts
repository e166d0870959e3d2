import { type TrustFile, validate } from '../model/generated/trust.js';
import { parsePublicKey, publicKeyPem } from '../sign/public-key.js';
import { readUserJson } from '../system/user-file.js';
import type { League } from './league.js';

/**
 * The folder's trust file, with the rubrics and reviewers that were added through another server's copy of it.
 * A suspended reviewer stays, as in the file, so that every server gives a run the same sheet.
 */
export async function trustOf({ db, trustFile }: League): Promise<TrustFile> {
  const { keys, rubrics = [] } = readUserJson(trustFile, validate);
  const listed = new Set(keys.map(({ publicKey }) => parsePublicKey(publicKey)));
  const reviewers = await db
    .selectFrom('entrants')
    .select(['name', 'publicKey'])
    .where('role', '=', 'reviewer')
    .orderBy('admittedAt')
    .execute();
  const stored = await db.selectFrom('rubrics').select('digest').orderBy('addedAt').execute();
  for (const { name, publicKey } of reviewers) {
    if (!listed.has(publicKey)) keys.push({ name, publicKey: publicKeyPem(publicKey), roles: ['reviewer'] });
  }
  return { keys, rubrics: [...new Set([...rubrics, ...stored.map(({ digest }) => digest)])] };
}
