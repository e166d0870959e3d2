import type { FastifyBaseLogger } from 'fastify';
import type { Piscina } from 'piscina';
import { withheld } from '../model/withheld.js';
import { startThreads } from '../system/threads.js';

/** A thread that dies at work fails its jobs. One that dies between jobs is logged, and must not end the server. */
export async function startServerThreads(
  log: FastifyBaseLogger,
  ...[thread, count, options]: Parameters<typeof startThreads>
): Promise<Piscina> {
  const pool = await startThreads(thread, count, options);
  return pool.on('error', (error) =>
    log.error({ thread, cause: withheld('It stopped', error).message }, 'a thread failed'),
  );
}
