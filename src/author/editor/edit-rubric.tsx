import { createWriteStream } from 'node:fs';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { FastifyError, FastifyInstance, FastifyReply } from 'fastify';
import { z } from 'zod';
import { messageOf, TickproofError, UsageError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { makeScratch } from '../../system/scratch.js';
import { cannotWrite } from '../../system/write-whole.js';
import { CALL_PATH, type RecordingInfo, UPLOAD_PATH } from '../../web/editor/protocol.js';
import { type PageServer, servePages } from '../../web/serve-pages.js';
import { renderPage } from '../../web/ui/page.js';
import { type CallOptions, type Handlers, openCalls } from './calls.js';
import { openRecordings, type Recordings } from './recordings.js';
import { startingPoint } from './starting-point.js';

export interface EditOptions extends CallOptions {
  /** The paths of recordings to work from. The page can open more. */
  recordings?: readonly string[];
  /** The default is any that is free. */
  port?: number;
  onNotice?(notice: string): void;
}

/** A browser gives a page a file's bytes and never its path, so the recording is copied. */
async function receive(recordings: Recordings, bytes: Readable, name: string): Promise<RecordingInfo> {
  const scratch = makeScratch();
  const path = join(scratch.path, 'recording');
  try {
    await pipeline(bytes, createWriteStream(path)).catch((error: unknown) => Promise.reject(cannotWrite(path, error)));
    return await recordings.add(path, name);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(
      error.message.replace(path, () => name),
      { code: error.code, hint: error.hint, cause: error },
    );
  } finally {
    scratch.remove();
  }
}

/** The request's own signal fires as soon as its body has been read. */
function whenClosed({ raw }: FastifyReply): AbortSignal {
  const closed = new AbortController();
  raw.once('close', () => closed.abort());
  return closed.signal;
}

function addRoutes(server: FastifyInstance, handlers: Handlers, recordings: Recordings): void {
  server.setErrorHandler((error: FastifyError, _, reply) => {
    if (error instanceof z.ZodError) return reply.code(400).send({ message: z.prettifyError(error) });
    if (!(error instanceof TickproofError))
      return reply.code(error.statusCode ?? 500).send({ message: messageOf(error) });
    return reply.code(error.code === 'conflict' ? 409 : 422).send({ message: error.message, hint: error.hint });
  });
  const calls: [string, { takes: z.ZodType; run(given: never, signal: AbortSignal): unknown }][] =
    Object.entries(handlers);
  for (const [name, { takes, run }] of calls)
    server.post(CALL_PATH + name, { bodyLimit: LIMITS.jsonBytes }, async ({ body }, reply) =>
      run(takes.parse(body) as never, whenClosed(reply)),
    );
  server.addContentTypeParser('application/octet-stream', (_request, _bytes, done) => done(null));
  server.post(UPLOAD_PATH, ({ raw, query }) =>
    receive(recordings, raw, z.object({ name: z.string() }).parse(query).name),
  );
}

/**
 * Serves the editor of a rubric's result screens on loopback, until `close`. The file may be new, and is written only
 * when the author freezes it. @throws UsageError
 */
export async function editRubric(file: string, options: EditOptions = {}): Promise<PageServer> {
  // A file that is not a rubric is refused before a long recording is read.
  startingPoint(file, options.game);
  const recordings = openRecordings(options.onNotice);
  const calls = openCalls(file, recordings, options);
  const release = () => calls.close().then(recordings.close);
  const page = () =>
    renderPage({
      title: `${basename(file)} · tickproof`,
      style: 'editor',
      script: 'editor',
      body: <noscript>The editor needs JavaScript.</noscript>,
      policy: { 'connect-src': "'self'" },
    });
  try {
    for (const path of options.recordings ?? []) await recordings.add(path);
    const { url, close } = await servePages({
      port: options.port,
      files: new Map([['', page]]),
      routes: async (server) => addRoutes(server, calls.handlers, recordings),
    });
    return { url, close: () => close().finally(release) };
  } catch (error) {
    await release();
    throw error;
  }
}
