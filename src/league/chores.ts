import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyInstance } from 'fastify';

/** Does some work again and again while a server runs. A failure is logged, and the next round tries again. */
export function repeat(app: FastifyInstance, chore: string, pauseMs: number, work: () => Promise<unknown>): void {
  const closing = new AbortController();
  const { signal } = closing;
  let rounds: Promise<void> | undefined;
  async function loop(): Promise<void> {
    while (!signal.aborted) {
      await work().catch((err: unknown) => app.log.error({ err, chore }, 'a chore failed'));
      await sleep(pauseMs, undefined, { signal }).catch(() => {});
    }
  }
  app.addHook('onListen', async () => {
    rounds = loop();
  });
  app.addHook('onClose', async () => {
    closing.abort();
    await rounds;
  });
}
