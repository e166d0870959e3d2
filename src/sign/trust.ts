import { existsSync } from 'node:fs';
import { UsageError } from '../model/errors.js';
import type { Signer } from '../model/generated/sheet.js';
import { type TrustedKey, type TrustFile, validate } from '../model/generated/trust.js';
import { conform, decodeText, formatJson } from '../model/json.js';
import { nameGiven, readGiven, readUserFile, readUserJson } from '../system/user-file.js';
import { rewriteWhole } from '../system/write-whole.js';
import { fingerprintOf, parsePublicKey, publicKeyPem } from './public-key.js';

export type Role = TrustedKey['roles'][number];

/** An operator's trust file, with each `publicKey` in the form that seals use. */
export interface Trust {
  keys: TrustedKey[];
  rubrics: string[];
}

/** A trust file, or its value. */
export type TrustSource = string | TrustFile;

/** @throws UsageError, naming the file and the cause. */
export function readTrust(source: TrustSource): Trust {
  const file = nameGiven(source, 'The trust list');
  const { keys, rubrics = [] } = readGiven(source, validate, file);
  return {
    rubrics,
    keys: keys.map((key) => {
      const publicKey = parsePublicKey(key.publicKey);
      if (!publicKey) throw new UsageError(`${file}: the publicKey of "${key.name}" is not an Ed25519 public key.`);
      return { ...key, publicKey };
    }),
  };
}

/** The name under which the key is listed for that role, or null. */
export function listedName(trust: Trust | null, publicKey: string, role: Role): string | null {
  return trust?.keys.find((key) => key.publicKey === publicKey && key.roles.includes(role))?.name ?? null;
}

export function describeSigner(trust: Trust | null, publicKey: string, sealed: Signer['sealed']): Signer {
  const name = listedName(trust, publicKey, sealed === 'review' ? 'reviewer' : 'recorder');
  return { sealed, fingerprint: fingerprintOf(publicKey), name };
}

/** A key's `.pub` file, or anything with its PEM or the body of that, such as a signing key. */
export type PublicKeySource = string | { publicKey: string };

function readPublicKey(source: PublicKeySource): string {
  const text = typeof source === 'string' ? decodeText(readUserFile(source), source) : source.publicKey;
  const publicKey = parsePublicKey(text);
  if (publicKey) return publicKey;
  const shown = nameGiven(source, 'The key');
  if (text.includes('PRIVATE KEY')) throw new UsageError(`${shown} is a private key.`, { hint: 'Give its .pub file.' });
  throw new UsageError(`${shown} is not an Ed25519 public key in PEM.`);
}

/** Lists a public key in a trust file, which is made if need be. A key that is there already gains the roles. */
export function addTrustedKey(file: string, source: PublicKeySource, name: string, roles: Role[]): TrustedKey {
  const publicKey = readPublicKey(source);
  const trust: TrustFile = existsSync(file) ? readUserJson(file, validate) : { keys: [], rubrics: [] };
  let entry = trust.keys.find((key) => parsePublicKey(key.publicKey) === publicKey);
  if (entry && entry.name !== name) {
    throw new UsageError(`${file} already lists this key as "${entry.name}".`, {
      code: 'conflict',
      hint: (option) => `Use that ${option('name')} to add a role.`,
    });
  }
  if (!entry) {
    entry = { name, publicKey: publicKeyPem(publicKey), roles: [] };
    trust.keys.push(entry);
  }
  entry.roles = [...new Set([...entry.roles, ...roles])];
  rewriteWhole(file, formatJson(conform(trust, validate, file)));
  return entry;
}
