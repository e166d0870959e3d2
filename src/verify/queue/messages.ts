import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import type { Findings } from '../../model/findings.js';
import { VERSION } from '../../system/home.js';
import type { EpisodeJob } from '../job.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

interface Messages {
  job: EpisodeJob;
  findings: Findings;
}

/** Encrypts and authenticates what `verify` and its workers say to each other, whatever carries it. */
export interface MessageSealer {
  /** Tells keys apart, and gives nothing of one away. */
  keyId: string;
  seal<Kind extends keyof Messages>(kind: Kind, jobId: string, message: Messages[Kind]): string;
  /** Undefined unless a holder of the key sealed it, under this version, as this kind and for this job. */
  open<Kind extends keyof Messages>(kind: Kind, jobId: string, sealed: unknown): Messages[Kind] | undefined;
}

export function messageSealer(secret: string): MessageSealer {
  const derive = (purpose: string[], bytes: number) =>
    Buffer.from(hkdfSync('sha256', secret, 'tickproof queue', JSON.stringify(purpose), bytes));
  // With a key for each job and direction, no message can stand in for another.
  const keyFor = (kind: string, jobId: string) => derive([VERSION, kind, jobId], 32);
  return {
    keyId: derive(['id'], 4).toString('hex'),
    seal(kind, jobId, message) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(CIPHER, keyFor(kind, jobId), nonce);
      const body = [cipher.update(JSON.stringify(message), 'utf8'), cipher.final()];
      return Buffer.concat([nonce, ...body, cipher.getAuthTag()]).toString('base64');
    },
    open(kind, jobId, sealed) {
      if (typeof sealed !== 'string') return undefined;
      const bytes = Buffer.from(sealed, 'base64');
      try {
        const nonce = bytes.subarray(0, NONCE_BYTES);
        const cipher = createDecipheriv(CIPHER, keyFor(kind, jobId), nonce, { authTagLength: TAG_BYTES });
        cipher.setAuthTag(bytes.subarray(-TAG_BYTES));
        const body = [cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()];
        return JSON.parse(Buffer.concat(body).toString());
      } catch {
        return undefined;
      }
    },
  };
}
