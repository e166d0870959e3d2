import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import nacl from 'tweetnacl';
import { UsageError } from '../model/errors.js';
import { decodeText } from '../model/json.js';
import { readUserFile } from '../system/user-file.js';
import { cannotWrite, makeFolder, writeAllWhole } from '../system/write-whole.js';
import { publicKeyPem, publicKeyText } from './public-key.js';
import type { SigningKey } from './seal.js';

// Every Ed25519 key's PKCS #8 form is these 16 bytes and its own 32.
const PKCS8_START = Buffer.from('302e020100300506032b657004220420', 'hex');

function privateKeyObject(seed: Uint8Array): KeyObject {
  if (seed.length !== nacl.sign.seedLength) throw new RangeError(`A key's seed has ${nacl.sign.seedLength} bytes.`);
  return createPrivateKey({ key: Buffer.concat([PKCS8_START, seed]), format: 'der', type: 'pkcs8' });
}

/** Node has worked out the public half already, which would take tweetnacl as long as a signature. */
function signingKey(key: KeyObject): SigningKey {
  const { d = '', x = '' } = key.export({ format: 'jwk' });
  const secretKey = Buffer.concat([d, x].map((half) => Buffer.from(half, 'base64url')));
  return {
    publicKey: publicKeyText(createPublicKey(key)),
    sign: (message) => nacl.sign.detached(message, secretKey),
  };
}

/** The key that 32 secret bytes stand for. */
export function keyFromSeed(seed: Uint8Array): SigningKey {
  return signingKey(privateKeyObject(seed));
}

/** Writes a new key to `file`, for its owner alone, and its public half to `file.pub`. It replaces neither. */
export function generateKey(file: string): SigningKey {
  const taken = [file, `${file}.pub`].find((path) => existsSync(path));
  if (taken)
    throw new UsageError(`${taken} already exists, and a key is never replaced.`, {
      code: 'conflict',
      hint: (option) => `Choose another ${option('out')}.`,
    });
  const secret = privateKeyObject(nacl.randomBytes(nacl.sign.seedLength));
  const key = signingKey(secret);
  const pem = secret.export({ type: 'pkcs8', format: 'pem' });
  writeAllWhole(
    [
      [file, pem, 0o600],
      [`${file}.pub`, publicKeyPem(key.publicKey)],
    ],
    { exclusive: true },
  );
  return key;
}

/** @throws UsageError unless the file is an unencrypted Ed25519 private key in PEM. */
export function readKey(file: string): SigningKey {
  const pem = decodeText(readUserFile(file), file);
  const refuse = (cause: string) =>
    new UsageError(`${file} ${cause}.`, { hint: '`tickproof keygen` makes a key that will do.' });
  if (pem.includes('PUBLIC KEY')) throw refuse('is a public key, and signing needs the private one');
  if (pem.includes('ENCRYPTED')) throw refuse('is protected by a passphrase');
  let key: KeyObject;
  try {
    key = createPrivateKey(pem);
  } catch {
    throw refuse('is not a private key in PKCS #8 PEM');
  }
  if (key.asymmetricKeyType !== 'ed25519') throw refuse(`is a key of type ${key.asymmetricKeyType}, not Ed25519`);
  return signingKey(key);
}

export function defaultKeyPath(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'tickproof', 'key.pem');
}

/** Makes the user's own key, in a folder that only they may enter. */
export function generateDefaultKey(): SigningKey {
  const file = defaultKeyPath();
  try {
    makeFolder(dirname(file), 0o700);
  } catch (error) {
    throw cannotWrite(file, error);
  }
  return generateKey(file);
}

/** A key, or its file. */
export type KeySource = SigningKey | string;

/** The key that is given, or else the user's own, which is made on first use. */
export function loadKey(source?: KeySource, onNotice?: (notice: string) => void): SigningKey {
  if (source !== undefined) return typeof source === 'string' ? readKey(source) : source;
  const own = defaultKeyPath();
  if (existsSync(own)) return readKey(own);
  try {
    const key = generateDefaultKey();
    onNotice?.(`Made a signing key in ${own}.`);
    return key;
  } catch (error) {
    // Another command may have made it at the same moment.
    if (existsSync(own)) return readKey(own);
    throw error;
  }
}
