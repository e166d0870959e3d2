import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { describeBytes } from '../../model/limits.js';
import { within } from '../../system/within.js';
import type { League } from '../league.js';
import { Refusal } from './refusal.js';
import { checkRoom } from './room.js';
import { entrantOf } from './signed.js';

const AT_ONCE = 2;
const LEAST_BYTES_A_SECOND = 16 * 1024;
const uploading = new Map<string, number>();
let bytesUnderWay = 0;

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

/** A file with no name, so that nothing of it outlasts a server that is killed. */
async function openNameless(): Promise<FileHandle> {
  const path = join(tmpdir(), `tickproof-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  await unlink(path);
  return file;
}

/** Hands a signed request's body to `keep`. It goes by the disk, since it is proved only once it has ended. */
export async function receiveUpload<T>(
  league: League,
  request: FastifyRequest,
  keep: (content: Readable) => Promise<T>,
): Promise<T> {
  const { id } = entrantOf(request);
  const count = (change: number) => uploading.set(id, (uploading.get(id) ?? 0) + change);
  if ((uploading.get(id) ?? 0) >= AT_ONCE) throw new Refusal('too-many', `A key may upload ${AT_ONCE} files at once.`);
  let file: FileHandle | undefined;
  const bytes = lengthOf(request);
  count(1);
  bytesUnderWay += bytes;
  try {
    await checkRoom(league, bytesUnderWay);
    file = await openNameless();
    await writeFile(file, steadily(request.body as Readable, league.settings.limits.silentSeconds * 1000));
    const content = file.createReadStream({ start: 0 });
    return await keep(content).finally(() => content.on('error', () => {}).destroy());
  } finally {
    count(-1);
    bytesUnderWay -= bytes;
    await file?.close();
  }
}
