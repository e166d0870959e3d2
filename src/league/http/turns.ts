// Play stops its clocks when a write is kept waiting, so no crowd of requests may queue for the database before it.
import type { FastifyInstance, FastifyRequest } from 'fastify';
import pLimit, { type LimitFunction } from 'p-limit';
import { deferred, within } from '../../system/within.js';
import { Refusal } from './refusal.js';

const MOST_WAITING = 500;
const OPEN_AT_ONCE = 4;
/** A request that is never answered gives up its turn after this long. */
const LONGEST_TURN_MS = 30_000;

/** Gives a function that does a few pieces of work at once under each name, and refuses those past a short queue. */
export function takingTurns(atOnce: number) {
  const queues = new Map<string, LimitFunction>();
  return async <T>(name: string, work: () => Promise<T>): Promise<T> => {
    const queue = queues.get(name) ?? pLimit(atOnce);
    queues.set(name, queue);
    if (queue.pendingCount < MOST_WAITING) return queue(work);
    throw new Refusal('too-many', 'The league has too many such requests just now.', 'Try again in a moment.');
  };
}

const endings = new WeakMap<FastifyRequest, () => void>();

/** Lets the next request go on, for one that is about to wait in a queue of its own. */
export const endTurn = (request: FastifyRequest) => endings.get(request)?.();

/** Has each route that anyone may call answer a few at once. A turn ends before its answer is sent, however slowly. */
export function queueStrangers(app: FastifyInstance, isKnown: (request: FastifyRequest) => boolean): void {
  const inTurn = takingTurns(OPEN_AT_ONCE);
  app.addHook('preHandler', (request, _, go) => {
    if (isKnown(request)) return go();
    inTurn(request.routeOptions.url ?? '', () => {
      const answered = deferred();
      endings.set(request, () => answered.resolve());
      go();
      return within(LONGEST_TURN_MS, answered.promise);
    }).catch(go);
  });
  app.addHook('onSend', (request, _, payload, go) => {
    endTurn(request);
    go(null, payload);
  });
}
