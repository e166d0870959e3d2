import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import pLimit from 'p-limit';
import { describeError, UsageError } from '../model/errors.js';
import { type Axis, positionsIn } from '../model/position.js';
import { causeOf } from '../system/user-file.js';
import type { AuditTimeline, Track, TrackFrame } from './timeline.js';

export interface AuditServer {
  /** Whoever has this address can see the episode. */
  url: string;
  close(): Promise<void>;
}

const HOST = '127.0.0.1';
/** While a viewer steps or plays, frames are read this many at a time, since each read has a cost of its own. */
const RUN_FRAMES = 48;
const KEPT_BYTES = 160 * 1024 * 1024;

const HEADERS = {
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'cross-origin-resource-policy': 'same-origin',
};

type HttpReply = [status: number, body: string | Uint8Array, headers?: OutgoingHttpHeaders];

/** A track's frames, one read at a time, with the latest kept. `direction` says which way the viewer is moving. */
function frameReader(track: Track, { step, last }: Axis) {
  const inTurn = pLimit(1);
  const kept: TrackFrame[] = [];
  const find = (position: number) => kept.find(({ at, until }) => at <= position && position < until);
  async function read(position: number, direction: number): Promise<TrackFrame | undefined> {
    let found = find(position);
    if (found) return found;
    const frames = Math.min(RUN_FRAMES, KEPT_BYTES / 2 / (kept.at(-1)?.rgb.length ?? KEPT_BYTES));
    const far = Math.max(0, Math.min(last, position + direction * Math.floor(frames * step)));
    await track.read(positionsIn(far < position ? [far, position] : [position, far]), (picture) => {
      kept.push(picture);
      found ??= find(position);
      while (kept.length > 1 && kept.length * picture.rgb.length > KEPT_BYTES) kept.shift();
    });
    return found;
  }
  return (position: number, direction: number) => inTurn(read, position, direction);
}

/** Serves one page and its frames on loopback, under a secret path. No path leads to a file. @throws UsageError */
export async function serveAudit(page: string, { tracks, axis }: AuditTimeline, port = 0): Promise<AuditServer> {
  if (!Number.isInteger(port) || port < 0 || port > 65535)
    throw new UsageError((option) => `${option('port')} must be a whole number up to 65535.`);
  const token = randomBytes(24).toString('base64url');
  const readers = new Map(tracks.map((track) => [track.name as string, frameReader(track, axis)]));
  const isToken = (given: Buffer) => given.length === token.length && timingSafeEqual(given, Buffer.from(token));

  async function answer({ method, url = '', headers, socket }: IncomingMessage): Promise<HttpReply> {
    // Another site could point its own name at this address. Its requests would carry that name.
    if (![HOST, 'localhost'].some((name) => headers.host === `${name}:${socket.localPort}`))
      return [403, 'Wrong host.'];
    const [, given = '', rest] = /^\/([^/]*)\/(.*)$/.exec(url) ?? [];
    if (!isToken(Buffer.from(given))) return [404, 'Use the whole address that tickproof printed.'];
    if (method !== 'GET' && method !== 'HEAD') return [405, 'This server only shows.', { allow: 'GET, HEAD' }];
    if (rest === '') return [200, page, { 'content-type': 'text/html; charset=utf-8' }];
    const [, name = '', position, direction = 0] = /^(\w+)\/(\d{1,9})(?:\?direction=(-1|0|1))?$/.exec(rest ?? '') ?? [];
    const read = readers.get(name);
    if (!read || Number(position) > axis.last) return [404, 'There is no such frame.'];
    const picture = await read(Number(position), Number(direction));
    if (!picture) return [204, ''];
    const { rgb, ...place } = picture;
    return [200, rgb, { 'content-type': 'application/octet-stream', 'x-frame': JSON.stringify(place) }];
  }

  const server = createServer(async (request, response) => {
    const [status, body, headers] = await answer(request).catch(
      (error: unknown): HttpReply => [500, describeError(error)],
    );
    response.writeHead(status, { ...HEADERS, 'content-type': 'text/plain; charset=utf-8', ...headers }).end(body);
  });
  await once(server.listen(port, HOST), 'listening').catch((error: unknown) => {
    throw new UsageError(`Cannot listen on ${HOST}:${port}: ${causeOf(error)}.`, {
      code: 'unavailable',
      hint: (option) => `Choose another ${option('port')}.`,
    });
  });
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}/${token}/`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
