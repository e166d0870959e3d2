import type { FastifyInstance } from 'fastify';
import type { League } from '../league.js';

/** Buffers along the way hide a slow reader's progress, so it gets this many times as long as a sender. */
const READING_GRACE = 6;

const silentMs = ({ settings }: League) => settings.limits.silentSeconds * 1000;

/** The options of Node's own server, which refuses a request whose head is slow to come. */
export const headLimits = (league: League) => ({ headersTimeout: silentMs(league), connectionsCheckingInterval: 500 });

/** Hangs up on a client whose JSON is slow to come, whose other body has stopped coming, or that has stopped reading. */
export function refuseSlowBodies(app: FastifyInstance, league: League): void {
  app.addHook('onSend', ({ socket }, _, payload, go) => {
    socket.setTimeout(READING_GRACE * silentMs(league));
    go(null, payload);
  });
  app.addHook('onRequest', async ({ raw, headers }) => {
    if (!headers['transfer-encoding'] && !Number(headers['content-length'])) return;
    const isSmall = /^(application\/json|text\/)/i.test(headers['content-type'] ?? '');
    let read = raw.socket.bytesRead;
    const watch = setInterval(() => {
      // A body that waits for this server to read on is not the client's delay.
      const isWaitingForUs = raw.readableLength > 0;
      const hasStalled = !isWaitingForUs && (isSmall || raw.socket.bytesRead === read);
      read = raw.socket.bytesRead;
      if (raw.complete || raw.socket.destroyed) clearInterval(watch);
      else if (hasStalled) raw.socket.destroy();
    }, silentMs(league)).unref();
    raw.once('close', () => clearInterval(watch));
  });
}
