import { createReadStream, statSync } from 'node:fs';
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { pipeline, Readable } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { digestOf, digestOfStream } from '../../model/digest.js';
import { type ErrorCode, errnoOf, messageOf, type OptionNamer, UsageError } from '../../model/errors.js';
import { signRequest } from '../../sign/request.js';
import type { SigningKey } from '../../sign/seal.js';

/** Where a league is, and who calls it. */
export interface LeagueLink {
  /** With a slash at its end. */
  url: string;
  /** The league's public key. */
  league: string;
  /** How far the league's clock is ahead of this machine's. */
  aheadMs: number;
  /** How many episodes it lets an entrant play at once. */
  openEpisodes: number;
  /** How long it lets an attempt stay open. */
  attemptSeconds: number;
  key: SigningKey;
}

interface About {
  protocol: string;
  key: string;
  time: number;
  limits: Pick<LeagueLink, 'openEpisodes' | 'attemptSeconds'>;
}

/** A value to send as JSON, or a file to stream. */
export type Body = { json: unknown } | { file: string; type: string };

/** How long a league that was reached before may stay away. */
export const PATIENCE_MS = 60_000;

const [CONNECT_MS, SILENCE_MS] = [10_000, 300_000];

const CODES: Record<number, ErrorCode> = { 404: 'not-found', 409: 'conflict', 413: 'too-large', 429: 'unavailable' };

/** A league names an option as the library does, and this interface may spell it otherwise. */
const naming = (words: string) => (option: OptionNamer) =>
  words.replace(/the option "(pace|rubric)"/g, (_, name: string) => option(name));

/** A league's answer of no, or a proxy's in its place. */
export function refusalOf(status: number, answer: string): UsageError {
  const code = status >= 500 ? 'unavailable' : (CODES[status] ?? 'invalid');
  try {
    const { message, hint } = JSON.parse(answer);
    if (typeof message === 'string')
      return new UsageError(naming(message), { code, hint: hint && naming(String(hint)) });
  } catch {
    // It is not the league that answered.
  }
  return new UsageError(`The league's address answered with the status ${status}.`, { code });
}

export function unreachable(url: string, error: unknown): UsageError {
  // A name with several addresses fails for each.
  const first = error instanceof AggregateError ? error.errors[0] : error;
  const cause = errnoOf(first) === 'EPROTO' ? 'it does not answer in TLS' : messageOf(first);
  return new UsageError(`Cannot reach the league at ${url}: ${cause}.`, { code: 'unavailable', cause: error });
}

interface Sending {
  method?: string;
  headers?: OutgoingHttpHeaders;
  /** Gives the body afresh for each try. */
  content?: () => Readable;
}

/** Loading `fetch` takes longer than all else that a short command does. */
async function send(url: string, path: string, { method, headers, content }: Sending = {}): Promise<IncomingMessage> {
  const { request: open } = await (url.startsWith('https:') ? import('node:https') : import('node:http'));
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const sending = open(new URL(path.slice(1), url), { method, headers, timeout: CONNECT_MS }, resolve);
    sending.on('error', (error) => reject(unreachable(url, error)));
    sending.setTimeout(SILENCE_MS, () => sending.destroy(new Error('it does not answer')));
    if (content) pipeline(content(), sending, () => {});
    else sending.end();
  });
  const { statusCode = 500 } = response;
  if (statusCode < 300) return response;
  throw refusalOf(statusCode, await text(response).catch(() => ''));
}

/** Tries again for as long as the league is away or busy, up to `PATIENCE_MS`. */
export async function patiently<T>(work: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + PATIENCE_MS;
  for (let waitMs = 50; ; waitMs = Math.min(2 * waitMs, 1000)) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof UsageError && error.code === 'unavailable') || performance.now() > deadline) throw error;
      await sleep(waitMs);
    }
  }
}

/** @throws UsageError unless a league answers there. */
export async function findLeague(address: string, key: SigningKey): Promise<LeagueLink> {
  if (!URL.canParse(address) || !/^https?:\/\//.test(address)) {
    throw new UsageError((option) => `${option('league')} takes an http:// or https:// URL.`);
  }
  const url = address.replace(/\/*$/, '/');
  const about = await readAnswer<About>(url, await send(url, '/api/league')).catch(() => null);
  if (about?.protocol !== 'tickproof-league/1') throw new UsageError(`${url} is not a league that this version knows.`);
  const { openEpisodes, attemptSeconds } = about.limits;
  return { url, league: about.key, aheadMs: about.time - Date.now(), openEpisodes, attemptSeconds, key };
}

/** The `Authorization` header of one request. */
export function authorization(link: LeagueLink, method: string, path: string, body = digestOf('')): string {
  const facts = { league: link.league, host: new URL(link.url).host, method, path, body };
  return signRequest(facts, link.key, Date.now() + link.aheadMs);
}

async function prepare(body?: Body): Promise<Sending & { digest: string }> {
  if (!body) return { digest: digestOf('') };
  if ('file' in body) {
    const content = () => createReadStream(body.file);
    const digest = await digestOfStream(content());
    return { digest, content, headers: { 'content-type': body.type, 'content-length': statSync(body.file).size } };
  }
  const bytes = Buffer.from(JSON.stringify(body.json));
  const headers = { 'content-type': 'application/json', 'content-length': bytes.length };
  return { digest: digestOf(bytes), content: () => Readable.from([bytes]), headers };
}

/**
 * Sends a signed request, and signs it afresh while the league is away. So each route must be safe to call twice.
 * @throws UsageError with the league's refusal.
 */
export async function request(link: LeagueLink, method: string, path: string, body?: Body): Promise<Readable> {
  const { digest, content, headers } = await prepare(body);
  const signed = () => ({ ...headers, authorization: authorization(link, method, path, digest) });
  return patiently(() => send(link.url, path, { method, content, headers: signed() }));
}

function readAnswer<T>(url: string, response: Readable): Promise<T> {
  return (json(response) as Promise<T>).catch((error: unknown) => Promise.reject(unreachable(url, error)));
}

/** `request`, for an answer in JSON. */
export function call<T>(link: LeagueLink, method: string, path: string, body?: Body): Promise<T> {
  return patiently(async () => readAnswer(link.url, await request(link, method, path, body)));
}

/** A signed `GET` that does not wait for a league that is away. */
export async function callOnce<T>(link: LeagueLink, path: string): Promise<T> {
  return readAnswer(
    link.url,
    await send(link.url, path, { headers: { authorization: authorization(link, 'GET', path) } }),
  );
}
