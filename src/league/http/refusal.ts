import type { FastifyInstance } from 'fastify';
import { type ErrorCode, UsageError } from '../../model/errors.js';

const STATUS = {
  invalid: 400,
  unsigned: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  'too-large': 413,
  'too-many': 429,
  unavailable: 503,
} as const;

export type RefusalCode = keyof typeof STATUS;

/** An answer of no, whose words are written for a stranger to read. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly hint?: string,
    readonly retrySeconds?: number,
  ) {
    super(message);
  }
}

const CLIENTS_FAULT = new Set<ErrorCode>(['invalid', 'not-found', 'conflict', 'too-large']);

/** For work on a client's own words, whose errors can hold nothing of the league's: they become refusals. */
export async function refusing<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof UsageError) || !CLIENTS_FAULT.has(error.code)) throw error;
    throw new Refusal(error.code as RefusalCode, error.message, error.hint);
  }
}

/** Only a refusal's words reach the client. Any other error could name a path, a seed or a held-out game. */
export function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const { statusCode = 500, message } = error as Error & { statusCode?: number };
  if (statusCode < 500) return new Refusal(statusCode === 413 ? 'too-large' : 'invalid', `${message}.`);
  return new Refusal('unavailable', 'The league cannot do that just now.', 'Try again in a moment.');
}

export function answerRefusals(app: FastifyInstance, asPage: (refusal: Refusal) => string): void {
  app.setErrorHandler((error, request, reply) => {
    const refusal = asRefusal(error);
    const { code, message, hint, retrySeconds } = refusal;
    if (code === 'unavailable' && !(error instanceof Refusal)) request.log.error({ err: error }, 'a request failed');
    // A body that was refused is not read to its end.
    if (!request.raw.complete) reply.header('connection', 'close');
    if (retrySeconds !== undefined) reply.header('retry-after', retrySeconds);
    reply.code(STATUS[code]);
    const isVisit = request.headers.accept?.startsWith('text/html') && !request.url.startsWith('/api/');
    if (isVisit) return reply.type('text/html; charset=utf-8').send(asPage(refusal));
    return reply.type('application/json').send({ code, message, hint });
  });
  app.setNotFoundHandler(async () => {
    throw new Refusal('not-found', 'The league has nothing at this address.');
  });
}
