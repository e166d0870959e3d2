import { existsSync } from 'node:fs';
import { UsageError } from '../model/errors.js';
import type { Signer } from '../model/generated/sheet.js';
import { type TrustedKey, type TrustFile, validate } from '../model/generated/trust.js';
import { conform, decodeText, formatJson } from '../model/json.js';
import { readUserFile, readUserJson } from '../system/user-file.js';
import { rewriteWhole } from '../system/write-whole.js';
import { fingerprintOf, parsePublicKey, publicKeyPem } from './public-key.js';

export type Role = TrustedKey['roles'][number];

/** An operator's trust file, with each `publicKey` in the form that seals use. */
export interface Trust {
  keys: TrustedKey[];
  rubrics: string[];
}

/** @throws UsageError, naming the file and the cause. */
export function readTrust(file: string): Trust {
  const { keys, rubrics = [] } = readUserJson(file, validate);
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

/** Lists a public key in a trust file, which is made if need be. A key that is there already gains the roles. */
export function addTrustedKey(file: string, keyFile: string, name: string, roles: Role[]): TrustedKey {
  const text = decodeText(readUserFile(keyFile), keyFile);
  const publicKey = parsePublicKey(text);
  if (!publicKey) {
    const cause = text.includes('PRIVATE KEY')
      ? 'a private key. Give its .pub file'
      : 'not an Ed25519 public key in PEM';
    throw new UsageError(`${keyFile} is ${cause}.`);
  }
  const trust: TrustFile = existsSync(file) ? readUserJson(file, validate) : { keys: [], rubrics: [] };
  let entry = trust.keys.find((key) => parsePublicKey(key.publicKey) === publicKey);
  if (entry && entry.name !== name) {
    throw new UsageError(`${file} already lists this key as "${entry.name}". Use that --name to add a role.`);
  }
  if (!entry) {
    entry = { name, publicKey: publicKeyPem(publicKey), roles: [] };
    trust.keys.push(entry);
  }
  entry.roles = [...new Set([...entry.roles, ...roles])];
  rewriteWhole(file, formatJson(conform(trust, validate, file)));
  return entry;
}
