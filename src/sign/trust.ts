import { existsSync } from 'node:fs';
import { UsageError } from '../model/errors.js';
import type { Signer } from '../model/generated/sheet.js';
import { type TrustedKey, type TrustFile, validate } from '../model/generated/trust.js';
import { conform, decodeText, formatJson } from '../model/json.js';
import { nameGiven, readGiven, readUserFile, readUserJson } from '../system/user-file.js';
import { rewriteWhole } from '../system/write-whole.js';
import { fingerprintOf, parsePublicKey, publicKeyPem } from './public-key.js';

export type Role = TrustedKey['roles'][number];

/** A key of a trust file, with its `publicKey` in the form that seals use. */
export interface ListedKey extends Omit<TrustedKey, 'retired'> {
  fingerprint: string;
  /** A retired key's holder can put any date on what they sign, so what stays good is listed by its digest. */
  retired?: { at: string; keeps: ReadonlySet<string> };
}

/** An operator's trust file. */
export interface Trust {
  keys: ListedKey[];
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
      const retired = key.retired && { at: key.retired.at, keeps: new Set(key.retired.keeps) };
      return { ...key, publicKey, fingerprint: fingerprintOf(publicKey), retired };
    }),
  };
}

/** The trust that holds for the run, review or seal with this digest: a retired key that keeps it counts again. */
export function trustOver(trust: Trust | null, digest: string): Trust | null {
  const revive = (key: ListedKey) => (key.retired?.keeps.has(digest) ? { ...key, retired: undefined } : key);
  return trust && { ...trust, keys: trust.keys.map(revive) };
}

/** The name under which a public key or a fingerprint is listed for that role, and not retired. Otherwise null. */
export function listedName(trust: Trust | null, key: string, role: Role): string | null {
  const matches = ({ publicKey, fingerprint }: ListedKey) => publicKey === key || fingerprint === key;
  return trust?.keys.find((each) => matches(each) && !each.retired && each.roles.includes(role))?.name ?? null;
}

export function describeSigner(trust: Trust | null, publicKey: string, sealed: Signer['sealed']): Signer {
  const name = listedName(trust, publicKey, sealed === 'review' ? 'reviewer' : 'recorder');
  return { sealed, fingerprint: fingerprintOf(publicKey), name };
}

/** A key's `.pub` file, or anything with its PEM or the body of that, such as a signing key. */
export type PublicKeySource = string | { publicKey: string };

export function readPublicKey(source: PublicKeySource): string {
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
  if (entry?.retired) {
    const hint = 'Make a new key, or remove this one first.';
    throw new UsageError(`${file} lists this key as retired.`, { code: 'conflict', hint });
  }
  if (!entry) {
    entry = { name, publicKey: publicKeyPem(publicKey), roles: [] };
    trust.keys.push(entry);
  }
  entry.roles = [...new Set([...entry.roles, ...roles])];
  rewriteWhole(file, formatJson(conform(trust, validate, file)));
  return entry;
}

/** Lists a rubric's digest in a trust file. */
export function addTrustedRubric(file: string, digest: string): void {
  const trust = readUserJson(file, validate);
  rewriteWhole(file, formatJson({ ...trust, rubrics: [...new Set([...(trust.rubrics ?? []), digest])] }));
}

/** One key of a trust file, by its fingerprint, its name or its `.pub` file. @throws UsageError unless there is one. */
export function findTrustedKey(file: string, wanted: PublicKeySource): ListedKey {
  const { keys } = readTrust(file);
  let found = keys.filter(({ name, fingerprint }) => name === wanted || fingerprint === wanted);
  if (found.length === 0 && (typeof wanted !== 'string' || existsSync(wanted))) {
    const publicKey = readPublicKey(wanted);
    found = keys.filter((key) => key.publicKey === publicKey);
  }
  const [first] = found;
  if (!first) {
    const hint = "Give a listed key's name, fingerprint or .pub file.";
    throw new UsageError(`${file} does not list ${nameGiven(wanted, 'that key')}.`, { code: 'not-found', hint });
  }
  const fingerprints = new Set(found.map(({ fingerprint }) => fingerprint));
  if (fingerprints.size === 1) return first;
  const hint = `Give one of their fingerprints: ${[...fingerprints].join(', ')}.`;
  throw new UsageError(`${file} lists several keys as "${first.name}".`, { code: 'conflict', hint });
}

/** Replaces each entry of the key, since a file that was edited by hand may have several. */
export function changeTrustedKey(file: string, key: ListedKey, change: (entry: TrustedKey) => TrustedKey[]): void {
  const trust = readUserJson(file, validate);
  const keys = trust.keys.flatMap((entry) =>
    parsePublicKey(entry.publicKey) === key.publicKey ? change(entry) : entry,
  );
  rewriteWhole(file, formatJson({ ...trust, keys }));
}

/** Takes a key out of a trust file, after which nothing that it signed is trusted. @throws UsageError */
export function removeTrustedKey(file: string, wanted: PublicKeySource): ListedKey {
  const key = findTrustedKey(file, wanted);
  changeTrustedKey(file, key, () => []);
  return key;
}
