import { hash } from 'node:crypto';
import { formatJson } from '../model/json.js';

/** A seal as the smallest Sigstore bundle that cosign accepts. */
export function sigstoreBundle(seal: string, publicKey: string): string {
  return formatJson({
    mediaType: 'application/vnd.dev.sigstore.bundle.v0.3+json',
    verificationMaterial: { publicKey: { hint: hash('sha256', Buffer.from(publicKey, 'base64'), 'base64') } },
    dsseEnvelope: JSON.parse(seal),
  });
}
