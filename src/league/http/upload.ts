import { createReadStream, createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { describeBytes } from '../../model/limits.js';
import { makeScratch } from '../../system/scratch.js';
import { within } from '../../system/within.js';
import type { League } from '../league.js';
import { Refusal } from './refusal.js';
import { entrantOf } from './signed.js';

const AT_ONCE = 2;
const LEAST_BYTES_A_SECOND = 16 * 1024;
const uploading = new Map<string, number>();

/** Has the routes of this scope get their bodies as streams. */
export function streamBodies(scope: FastifyInstance): void {
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser('*', (_, body, done) => done(null, body));
}

export function checkSize(bytes: number, most: number): void {
  if (bytes > most) throw new Refusal('too-large', `The league takes such a file up to ${describeBytes(most)}.`);
}

/** How many bytes an upload has. The HTTP parser holds its body to that. */
export function lengthOf({ headers, body }: FastifyRequest): number {
  const bytes = Number(headers['content-length']);
  if (bytes > 0 && body instanceof Readable) return bytes;
  throw new Refusal('invalid', 'An upload needs a body, a Content-Type and a Content-Length.');
}

/** Only time spent waiting for the client is held against it. */
async function* steadily(body: Readable, silentMs: number): AsyncGenerator<Buffer> {
  const pieces = body[Symbol.asyncIterator]();
  for (let creditMs = silentMs; ; ) {
    const askedAt = performance.now();
    const next = await within(creditMs, pieces.next());
    if (!next) throw new Refusal('invalid', `The upload fell below ${describeBytes(LEAST_BYTES_A_SECOND)} a second.`);
    if (next.done) return;
    const earnedMs = (1000 * next.value.length) / LEAST_BYTES_A_SECOND;
    creditMs = Math.max(1, Math.min(silentMs, creditMs - (performance.now() - askedAt) + earnedMs));
    yield next.value;
  }
}

/** Stores a signed request's body. It goes by the disk, since it is proved only once it has ended. */
export async function storeUpload({ store, settings }: League, request: FastifyRequest, key: string): Promise<void> {
  const { id } = entrantOf(request);
  const count = (change: number) => uploading.set(id, (uploading.get(id) ?? 0) + change);
  if ((uploading.get(id) ?? 0) >= AT_ONCE) throw new Refusal('too-many', `A key may upload ${AT_ONCE} files at once.`);
  const scratch = makeScratch();
  count(1);
  try {
    const file = join(scratch.path, 'upload');
    await pipeline(steadily(request.body as Readable, settings.limits.silentSeconds * 1000), createWriteStream(file));
    const content = createReadStream(file);
    await store.put(key, content, lengthOf(request)).finally(() => content.on('error', () => {}).destroy());
  } finally {
    count(-1);
    scratch.remove();
  }
}
