import type { FastifyInstance } from 'fastify';
import { deferred, within } from '../system/within.js';

/**
 * Does some work again and again while a server runs. A failure is logged, and the next round tries again.
 * Gives a function that brings the next round forward.
 */
export function repeat(app: FastifyInstance, chore: string, pauseMs: number, work: () => Promise<unknown>): () => void {
  let waking = deferred();
  let isClosing = false;
  let rounds: Promise<void> | undefined;
  async function loop(): Promise<void> {
    while (!isClosing) {
      waking = deferred();
      await work().catch((err: unknown) => app.log.error({ err, chore }, 'a chore failed'));
      await within(pauseMs, waking.promise);
    }
  }
  app.addHook('onListen', async () => {
    rounds = loop();
  });
  app.addHook('onClose', async () => {
    isClosing = true;
    waking.resolve();
    await rounds;
  });
  return () => waking.resolve();
}
