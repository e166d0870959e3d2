import { randomBytes } from 'node:crypto';
import { parsePublicKey, signatureHolds } from './public-key.js';
import type { SigningKey } from './seal.js';

/** What a signature on a request to a league covers, besides its time and its nonce. */
export interface RequestFacts {
  /** The league's public key, so that no other league will take the request. */
  league: string;
  /** The host and port that the client meant to reach. */
  host: string;
  method: string;
  /** From `/api/` on, with its query. */
  path: string;
  /** The digest of the body, as `sha256:HEX`. */
  body: string;
}

export interface RequestSignature extends Pick<RequestFacts, 'host' | 'body'> {
  key: string;
  /** In seconds since 1970. */
  time: number;
  nonce: string;
}

const HEADER = /^Tickproof (\S{60}) (\S{1,260}) (\d{1,12}) ([0-9a-f]{32}) (sha256:[0-9a-f]{64}) ([\w+/]{86}==)$/;

function signedText({ league, host, method, path, body }: RequestFacts, time: number, nonce: string): Buffer {
  return Buffer.from(['tickproof-request/1', league, host, method, path, time, nonce, body].join('\n'));
}

/** The value of an `Authorization` header, good for one request. */
export function signRequest(facts: RequestFacts, key: SigningKey, nowMs = Date.now()): string {
  const time = Math.floor(nowMs / 1000);
  const nonce = randomBytes(16).toString('hex');
  const signature = Buffer.from(key.sign(signedText(facts, time, nonce))).toString('base64');
  return ['Tickproof', key.publicKey, facts.host, time, nonce, facts.body, signature].join(' ');
}

/** Null unless the header is a signature on this request. Its time, nonce, host and body are the caller's to check. */
export function openRequest(header: string, request: Omit<RequestFacts, 'host' | 'body'>): RequestSignature | null {
  const [, key = '', host = '', time = '', nonce = '', body = '', signature = ''] = HEADER.exec(header) ?? [];
  if (parsePublicKey(key) !== key) return null;
  const text = signedText({ ...request, host, body }, Number(time), nonce);
  const holds = signatureHolds(key, text, Buffer.from(signature, 'base64'));
  return holds ? { key, host, time: Number(time), nonce, body } : null;
}
