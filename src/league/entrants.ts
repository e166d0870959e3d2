import { UsageError } from '../model/errors.js';
import { fingerprintOf } from '../sign/public-key.js';
import { addTrustedKey, type PublicKeySource, readPublicKey } from '../sign/trust.js';
import type { Database, Entrant } from './database/tables.js';
import type { League } from './league.js';

const NAME = /^(?! )[\p{L}\p{M}\p{N}\p{P}\p{S} ]{1,100}(?<! )$/u;

/** Lets a key write to the league. A reviewer's is also listed in the trust file. @throws UsageError */
export async function admit(league: League, source: PublicKeySource, name: string, role: Entrant['role']) {
  if (!NAME.test(name)) throw new UsageError((option) => `${option('name')} takes 1 to 100 printable characters.`);
  const publicKey = readPublicKey(source);
  if (publicKey === league.key.publicKey) throw new UsageError("That is the league's own key.", { code: 'conflict' });
  const entrant: Entrant = {
    id: fingerprintOf(publicKey),
    publicKey,
    name,
    role,
    admittedAt: Date.now(),
    suspendedAt: null,
    revoked: null,
    revokedAt: null,
  };
  const { db } = league;
  await db
    .insertInto('entrants')
    .values(entrant)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  const stored = await db.selectFrom('entrants').selectAll().where('id', '=', entrant.id).executeTakeFirst();
  if (!stored) {
    throw new UsageError(`Another key was admitted as "${name}".`, {
      code: 'conflict',
      hint: (option) => `Choose another ${option('name')}.`,
    });
  }
  if (stored.revoked)
    throw new UsageError(`This key was ${stored.revoked}.`, { code: 'conflict', hint: 'Admit a new one.' });
  if (stored.name !== name || stored.role !== role) {
    throw new UsageError(`This key was admitted as the ${stored.role} "${stored.name}".`, { code: 'conflict' });
  }
  if (role === 'reviewer') addTrustedKey(league.trustFile, { publicKey }, name, ['reviewer']);
  return stored;
}

/** @throws UsageError */
export async function findEntrant(db: Database, nameOrId: string): Promise<Entrant> {
  const all = db.selectFrom('entrants').selectAll();
  const entrant = await all
    .where((row) => row.or([row('name', '=', nameOrId), row('id', '=', nameOrId)]))
    .executeTakeFirst();
  if (entrant) return entrant;
  const hint = 'Give the name that they were admitted under, or the fingerprint of their key.';
  throw new UsageError(`The league has not admitted ${nameOrId}.`, { code: 'not-found', hint });
}

/** Refuses an entrant's requests from now on, or takes them again. Their runs stay. @throws UsageError */
export async function setSuspended({ db }: League, nameOrId: string, suspended: boolean): Promise<Entrant> {
  const entrant = await findEntrant(db, nameOrId);
  if (entrant.revoked)
    throw new UsageError(`${entrant.name} was ${entrant.revoked}, which is for good.`, { code: 'conflict' });
  const suspendedAt = suspended ? Date.now() : null;
  await db.updateTable('entrants').set({ suspendedAt }).where('id', '=', entrant.id).execute();
  return { ...entrant, suspendedAt };
}
