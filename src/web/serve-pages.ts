import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import helmet from '@fastify/helmet';
import websocket, { type WebSocket } from '@fastify/websocket';
import fastify, { type FastifyInstance, type FastifyRequest } from 'fastify';
import { UsageError } from '../model/errors.js';
import { causeOf } from '../system/user-file.js';
import { SOCKET_PATH } from './play/protocol.js';

const HOST = '127.0.0.1';
const MESSAGE_BYTES = 16 * 1024;
const TYPES: Record<string, string> = { '.js': 'text/javascript', '.css': 'text/css' };

export interface Served {
  port?: number;
  /** What makes each file, by its path. It is read at each request, and no path leads to the disk. */
  files: ReadonlyMap<string, () => string>;
  onSocket?(socket: WebSocket): void;
  /** Adds routes under the secret path, which get the same checks as the pages. */
  routes?(server: FastifyInstance): Promise<void>;
}

export interface PageServer {
  /** Of the root, with its token. */
  url: string;
  close(): Promise<void>;
}

function refusalOf({ hostname, headers, url, ws }: FastifyRequest, root: Buffer): [number, string] | undefined {
  // Another site could point its own name at this address. Its requests would carry that name.
  if (hostname !== HOST && hostname !== 'localhost') return [403, 'Wrong host.'];
  // A browser lets any page open a WebSocket to any address, and only says which page it was.
  const isForeign = headers.origin !== `http://${headers.host}`;
  if (isForeign && (ws || headers.origin !== undefined)) return [403, 'Wrong origin.'];
  const given = Buffer.from(url).subarray(0, root.length);
  if (given.length === root.length && timingSafeEqual(given, root)) return undefined;
  return [404, 'Use the whole address that tickproof printed.'];
}

/** Serves pages on loopback, under a secret path. @throws UsageError */
export async function servePages({ port = 0, files, onSocket, routes }: Served): Promise<PageServer> {
  if (!Number.isInteger(port) || port < 0 || port > 65535) {
    throw new UsageError((option) => `${option('port')} must be a whole number up to 65535.`);
  }
  const root = `/${randomBytes(24).toString('base64url')}/`;
  const server = fastify({ forceCloseConnections: true });
  // Each page carries its own policy.
  await server.register(helmet, { contentSecurityPolicy: false, hsts: false, frameguard: { action: 'deny' } });
  await server.register(websocket, { options: { maxPayload: MESSAGE_BYTES } });
  server.addHook('onRequest', async (request, reply) => {
    const refusal = refusalOf(request, Buffer.from(root));
    reply.header('cache-control', 'no-store');
    if (refusal) return reply.code(refusal[0]).send(refusal[1]);
  });
  if (onSocket) server.get(root + SOCKET_PATH, { websocket: true }, onSocket);
  if (routes) await server.register(routes, { prefix: root });
  server.get<{ Params: { '*': string } }>(`${root}*`, async ({ params: { '*': path } }, reply) => {
    const make = files.get(path);
    if (!make) return reply.code(404).send('There is no such page.');
    return reply.type(`${TYPES[extname(path)] ?? 'text/html'}; charset=utf-8`).send(make());
  });
  await server.listen({ port, host: HOST }).catch((error: unknown) => {
    throw new UsageError(`Cannot listen on ${HOST}:${port}: ${causeOf(error)}.`, {
      code: 'unavailable',
      hint: (option) => `Choose another ${option('port')}.`,
    });
  });
  return { url: `http://${HOST}:${(server.server.address() as AddressInfo).port}${root}`, close: () => server.close() };
}
