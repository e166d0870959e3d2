import { type TrustedKey, type TrustFile, validate } from '../model/generated/trust.js';
import { parsePublicKey, publicKeyPem } from '../sign/public-key.js';
import { readUserJson } from '../system/user-file.js';
import { timeText } from './api.js';
import type { Database, Entrant } from './database/tables.js';
import type { League } from './league.js';

type Reviewer = Pick<Entrant, 'id' | 'name' | 'publicKey' | 'revoked' | 'revokedAt'>;

async function entryOf(db: Database, { id, name, publicKey, revokedAt }: Reviewer): Promise<TrustedKey> {
  const entry: TrustedKey = { name, publicKey: publicKeyPem(publicKey), roles: ['reviewer'] };
  if (revokedAt === null) return entry;
  const reviews = await db.selectFrom('reviews').select('digest').where('reviewer', '=', id).execute();
  return { ...entry, retired: { at: timeText(revokedAt), keeps: reviews.map(({ digest }) => digest).sort() } };
}

/**
 * The folder's trust file, with the rubrics and reviewers that were added or revoked through another server's copy of
 * it. A suspended reviewer stays, as in the file, so that every server gives a run the same sheet.
 */
export async function trustOf({ db, trustFile }: League): Promise<TrustFile> {
  const { keys: filed, rubrics = [] } = readUserJson(trustFile, validate);
  const reviewers = await db
    .selectFrom('entrants')
    .select(['id', 'name', 'publicKey', 'revoked', 'revokedAt'])
    .where('role', '=', 'reviewer')
    .orderBy('admittedAt')
    .execute();
  const stored = await db.selectFrom('rubrics').select('digest').orderBy('addedAt').execute();
  const revoked = new Set(reviewers.filter((each) => each.revoked).map(({ publicKey }) => publicKey));
  const keys = filed.filter(({ publicKey }) => !revoked.has(parsePublicKey(publicKey) ?? ''));
  const listed = new Set(keys.map(({ publicKey }) => parsePublicKey(publicKey)));
  for (const reviewer of reviewers)
    if (reviewer.revoked !== 'removed' && !listed.has(reviewer.publicKey)) keys.push(await entryOf(db, reviewer));
  return { keys, rubrics: [...new Set([...rubrics, ...stored.map(({ digest }) => digest)])] };
}
