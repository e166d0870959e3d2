import { isIP } from 'node:net';
import { Redis } from 'ioredis';
import { messageOf, UsageError } from '../../model/errors.js';
import { VERSION } from '../../system/home.js';
import { loadQueueKey, type QueueKeySource } from './key.js';
import { messageSealer } from './messages.js';

export interface QueueOptions {
  /** The URL of the Redis server. */
  queue: string;
  /** The secret that `verify` and its workers share. The default is the user's own, which is made on first use. */
  queueKey?: QueueKeySource;
  onNotice?(notice: string): void;
}

/** How long Redis keeps a job that its `verify` has stopped renewing. */
export const LEASE_MS = 30_000;

const FIRST_CONNECTION_MS = 5000;

const REFUSALS: [reply: RegExp, cause: string, hint: string][] = [
  [/^(CROSSSLOT|CLUSTERDOWN|MOVED)/, 'it is part of a cluster', 'Use a server with cluster mode off.'],
  [/READONLY/, 'it is a read-only replica', 'Give the URL of its primary.'],
  [/^NOPERM|can't run this command/, 'its ACL forbids it', 'Allow the user "~bull:tickproof-* +@all -@dangerous".'],
  [/^(NOAUTH|WRONGPASS)/, 'the password is missing or wrong', 'Give it as redis://USER:PASSWORD@HOST.'],
];

/** Whether Redis itself said no, as opposed to being away. */
export const isRefusal = (error: unknown) => error instanceof Error && error.name === 'ReplyError';

function unusable(shown: string, error: unknown): UsageError {
  const said = messageOf(error).replace(/\.$/, '');
  const [, cause = said, hint] = REFUSALS.find(([reply]) => reply.test(said)) ?? [];
  const details = { code: 'unavailable', cause: error } as const;
  if (isRefusal(error)) return new UsageError(`Cannot queue on Redis at ${shown}: ${cause}.`, { ...details, hint });
  return new UsageError(`Cannot reach Redis at ${shown}: ${said}.`, {
    ...details,
    hint: (option) => `Start it, or leave out ${option('queue')} to verify here.`,
  });
}

function parseAddress(url: string): URL {
  const address = URL.canParse(url) ? new URL(url) : null;
  if (address && ['redis:', 'rediss:'].includes(address.protocol) && address.host !== '') return address;
  throw new UsageError(
    (option) => `${option('queue')} takes the URL of a Redis server, such as redis://127.0.0.1:6379.`,
  );
}

/** Hosts that serve many customers on one address choose among them by this name, which ioredis does not send. */
function serverName({ protocol, hostname }: URL) {
  const isName = !isIP(hostname.replace(/^\[|\]$/g, ''));
  return protocol === 'rediss:' && isName ? { tls: { servername: hostname } } : {};
}

/** Connects, and from then on reconnects for ever. @throws UsageError unless Redis can hold a queue at first. */
export async function connect({ queue: url, queueKey, onNotice }: QueueOptions) {
  const address = parseAddress(url);
  const sealer = messageSealer(loadQueueKey(queueKey, onNotice));
  // Only the same version gives the same sheet, and only the same key opens a job, so each pair has its own queue.
  const name = `tickproof-${VERSION}-${sealer.keyId}`;
  // Without the password.
  const shown = `${address.protocol}//${address.host}${address.pathname}`;
  let state: 'new' | 'up' | 'down' = 'new';
  let fault: unknown;
  const redis = new Redis(url, {
    ...serverName(address),
    lazyConnect: true,
    // This check, and BullMQ's of the version, ask for INFO, which ACLs count as dangerous.
    enableReadyCheck: false,
    maxRetriesPerRequest: null,
    disconnectTimeout: 100,
    retryStrategy: (times) => (state === 'new' ? null : Math.min(100 * times, 1000)),
  });
  redis.on('error', (error) => {
    if (messageOf(error)) fault = error;
  });
  redis.on('reconnecting', () => {
    if (state === 'up') onNotice?.(`Lost Redis at ${shown}. Waiting for it to come back.`);
    state = 'down';
  });
  redis.on('ready', () => {
    if (state !== 'down') return;
    onNotice?.(`Redis at ${shown} is back.`);
    state = 'up';
  });

  const timer = setTimeout(() => redis.disconnect(), FIRST_CONNECTION_MS);
  try {
    await redis.connect();
    // As each step of the queue does, this writes to several of its keys from a script.
    await redis.eval("return redis.call('del', unpack(KEYS))", 2, `bull:${name}:probe-1`, `bull:${name}:probe-2`);
    state = 'up';
    return { redis, shown, sealer, name, bullOptions: { connection: redis, skipVersionCheck: true } };
  } catch (error) {
    redis.disconnect();
    throw unusable(shown, isRefusal(error) ? error : (fault ?? new Error('it did not answer')));
  } finally {
    clearTimeout(timer);
  }
}
