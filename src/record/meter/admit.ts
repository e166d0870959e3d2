import { timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Upstream } from './upstream.js';

/** A request that may go upstream. */
export interface Admitted {
  /** Its path and query there. */
  target: string;
  headers: IncomingHttpHeaders;
  /** Its path under the base URL. */
  endpoint: string;
  isFree: boolean;
}

export interface Refusal {
  status: number;
  message: string;
}

const KEY_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key', 'api-key'];
/** These describe one connection, and end with it. */
const HOP_HEADERS = ['connection', 'keep-alive', 'proxy-authorization', 'proxy-connection', 'te', 'trailer', 'upgrade'];
const NOT_FORWARDED = new Set([...KEY_HEADERS, ...HOP_HEADERS, 'host', 'expect']);
const READS = ['GET', 'HEAD', 'DELETE'];
/** TRACE is not among them, since its answer is the request, with the real key. */
const METHODS = [...READS, 'POST', 'PUT', 'PATCH'];
/** What is left of a way up once a URL is normalised, which some servers would still follow. */
const HIDDEN_PARENT = /(\/|%2f|%5c)(\.|%2e){2}(\/|%2f|%5c|;|$)/i;

export const isHopHeader = (name: string) => HOP_HEADERS.includes(name) || name === 'transfer-encoding';

function isToken(given: unknown, token: string): boolean {
  if (typeof given !== 'string') return false;
  const bytes = Buffer.from(given.replace(/^Bearer +/i, ''));
  return bytes.length === token.length && timingSafeEqual(bytes, Buffer.from(token));
}

/** Whatever is not known to be free is taken to be billed, so an endpoint that reports no usage makes a floor. */
function isFree({ method = '', headers }: IncomingMessage, endpoint: string, { provider }: Upstream): boolean {
  if (provider.freePaths.test(endpoint)) return true;
  const hasBody = Number(headers['content-length'] ?? 0) > 0 || 'transfer-encoding' in headers;
  // A colon marks one of Google's custom methods, which any verb can be made to call.
  return READS.includes(method) && !hasBody && !/:|%3a/i.test(endpoint);
}

/** Checks a request's token and path, and puts the real key in the token's place. */
export function admit(request: IncomingMessage, upstream: Upstream, token: string): Admitted | Refusal {
  const { url: asked = '', method = '', headers } = request;
  if (!asked.startsWith('/')) return { status: 400, message: 'It takes a path, and reaches no other host.' };
  const url = new URL(upstream.url.origin + asked);
  const offered = [...KEY_HEADERS.map((name) => headers[name]), url.searchParams.get('key')];
  if (!offered.some((given) => isToken(given, token))) {
    const message = `It takes only the key that this episode's agent has in ${upstream.tokenVariables[0]}.`;
    return { status: 401, message };
  }
  // Codex takes this status as the sign to use HTTP.
  if (headers.upgrade?.toLowerCase() === 'websocket') return { status: 426, message: 'It carries no WebSocket.' };
  if (!METHODS.includes(method)) return { status: 405, message: `It does not carry ${method}.` };
  if (!`${url.pathname}/`.startsWith(`${upstream.basePath}/`) || HIDDEN_PARENT.test(url.pathname)) {
    return { status: 404, message: `It carries only paths under ${upstream.basePath}/.` };
  }
  if (url.searchParams.has('key')) url.searchParams.delete('key');
  const endpoint = url.pathname.slice(upstream.basePath.length);
  const forwarded = Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_FORWARDED.has(name)));
  return {
    target: url.pathname + url.search,
    // The answer is read on its way, so the agent does not get to choose a coding that hides it.
    headers: { ...forwarded, 'accept-encoding': 'identity', ...upstream.credentials },
    endpoint,
    isFree: isFree(request, endpoint, upstream),
  };
}
