import { Redis } from 'ioredis';
import { messageOf, UsageError } from '../../model/errors.js';
import { VERSION } from '../../system/home.js';

/** Each version has its own queue, since the same evidence gives the same sheet only under the same version. */
export const QUEUE = `tickproof-${VERSION}`;

const FIRST_CONNECTION_MS = 5000;

/** Connects, and from then on reconnects for ever. @throws UsageError when Redis does not answer at first. */
export async function connect(url: string, onNotice: (notice: string) => void = () => {}) {
  const address = URL.canParse(url) ? new URL(url) : null;
  if (!address || !['redis:', 'rediss:'].includes(address.protocol) || address.host === '') {
    throw new UsageError(
      (option) => `${option('queue')} takes the URL of a Redis server, such as redis://127.0.0.1:6379.`,
    );
  }
  // Without the password.
  const shown = `${address.protocol}//${address.host}${address.pathname}`;
  let state: 'new' | 'up' | 'down' = 'new';
  let cause = 'it did not answer';
  const redis = new Redis(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    disconnectTimeout: 100,
    retryStrategy: (times) => (state === 'new' ? null : Math.min(100 * times, 1000)),
  });
  redis.on('error', (error) => {
    cause = messageOf(error) || cause;
  });
  redis.on('reconnecting', () => {
    if (state === 'up') onNotice(`Lost Redis at ${shown}. Waiting for it to come back.`);
    state = 'down';
  });
  redis.on('ready', () => {
    if (state === 'down') onNotice(`Redis at ${shown} is back.`);
    state = 'up';
  });

  const timer = setTimeout(() => redis.disconnect(), FIRST_CONNECTION_MS);
  try {
    await redis.connect();
    return { redis, shown };
  } catch (error) {
    redis.disconnect();
    throw new UsageError(`Cannot reach Redis at ${shown}: ${cause.replace(/\.$/, '')}.`, {
      code: 'unavailable',
      hint: (option) => `Start it, or leave out ${option('queue')} to verify here.`,
      cause: error,
    });
  } finally {
    clearTimeout(timer);
  }
}
