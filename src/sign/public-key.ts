import { createPublicKey, hash, type KeyObject, verify } from 'node:crypto';

/** An Ed25519 public key is passed around as the base64 of its SPKI form: the body of its PEM file. */
export function publicKeyText(key: KeyObject): string {
  return key.export({ type: 'spki', format: 'der' }).toString('base64');
}

// Every Ed25519 key's SPKI form is these 12 bytes and its own 32.
const SPKI = /^MCowBQYDK2VwAyEA[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=$/;

function rawKey(publicKey: string): Buffer {
  return Buffer.from(publicKey, 'base64').subarray(-32);
}

/** OpenSSL 3 takes a key as JWK many times faster than as DER. */
function keyObject(publicKey: string): KeyObject {
  return createPublicKey({
    key: { kty: 'OKP', crv: 'Ed25519', x: rawKey(publicKey).toString('base64url') },
    format: 'jwk',
  });
}

/** Reads a PEM file's text, or its body alone. Null if that is not an Ed25519 public key. */
export function parsePublicKey(text: string): string | null {
  const body = text.replace(/-----(BEGIN|END) PUBLIC KEY-----|\s/g, '');
  return SPKI.test(body) ? body : null;
}

export function publicKeyPem(publicKey: string): string {
  return keyObject(publicKey).export({ type: 'spki', format: 'pem' }).toString();
}

/** The OpenSSH fingerprint, which is the key id that cosign expects. */
export function fingerprintOf(publicKey: string): string {
  const wire = Buffer.concat([Buffer.from('\0\0\0\x0bssh-ed25519\0\0\0\x20', 'latin1'), rawKey(publicKey)]);
  return `SHA256:${hash('sha256', wire, 'base64').replace(/=+$/, '')}`;
}

/** Uses node:crypto, since tweetnacl also accepts altered copies of a valid signature. */
export function signatureHolds(publicKey: string, message: Uint8Array, signature: Uint8Array): boolean {
  return verify(null, message, keyObject(publicKey), signature);
}
