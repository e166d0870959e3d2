import type { ClientRequest, IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { createUnzip } from 'node:zlib';
import { errnoOf } from '../../model/errors.js';
import { isHopHeader, type Refusal } from './admit.js';
import { answerReader, type Billing } from './answer.js';
import { keyMask } from './mask.js';
import { holdsKey, type Upstream } from './upstream.js';

/** How one request went. */
export interface Exchange {
  /** Whether a connection to the API was made. Without one, nothing was billed. */
  reached: boolean;
  status?: number;
  billing?: Billing;
  /** Why no answer came, or not all of one. */
  failure?: Error;
}

/** Answers in the form in which all three providers' SDKs show an error. */
export function refuse(response: ServerResponse, { status, message }: Refusal): void {
  const error = { type: 'meter_error', code: status, message: `The tickproof meter: ${message}` };
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ type: 'error', error }));
}

function headersFor(answer: IncomingMessage, upstream: Upstream): OutgoingHttpHeaders {
  const passes = ([name, value]: [string, unknown]) => !isHopHeader(name) && !holdsKey(upstream, String(value));
  return Object.fromEntries(Object.entries(answer.headers).filter(passes));
}

/** Passes each piece on as it comes. The body is read to its end even if the agent has gone, for its usage. */
async function passOn(body: Readable, response: ServerResponse, upstream: Upstream, onPiece: (piece: Buffer) => void) {
  const mask = keyMask(upstream.secrets);
  const resume = () => body.resume();
  response.on('drain', resume).on('close', resume);
  body.on('data', (piece: Buffer) => {
    const shown = mask.pass(piece);
    if (!response.destroyed && !response.write(shown)) body.pause();
    onPiece(shown);
  });
  await finished(body);
  response.end(mask.rest());
  onPiece(mask.rest());
}

async function passAnswer(answer: IncomingMessage, response: ServerResponse, upstream: Upstream): Promise<Exchange> {
  const { statusCode: status = 502 } = answer;
  const headers = headersFor(answer, upstream);
  let body: Readable = answer;
  if (/^(gzip|deflate)$/i.test(answer.headers['content-encoding'] ?? '')) {
    body = pipeline(answer, createUnzip(), () => {});
    delete headers['content-encoding'];
    delete headers['content-length'];
  }
  const reader = answerReader(answer.headers['content-type']);
  try {
    response.writeHead(status, headers);
    // An SDK's timeout runs until the headers come, and a stream's first event may be long after them.
    if (headers['content-length'] === undefined) response.flushHeaders();
    await passOn(body, response, upstream, reader.add);
    return { reached: true, status, billing: reader.finish() };
  } catch (failure) {
    // The agent must not take a broken answer for a whole one.
    answer.destroy();
    response.destroy();
    return { reached: true, status, billing: reader.finish(), failure: failure as Error };
  }
}

/** Sends the agent's request as `outgoing`, and the answer back. It never rejects. */
export function relay(
  request: IncomingMessage,
  outgoing: ClientRequest,
  response: ServerResponse,
  upstream: Upstream,
): Promise<Exchange> {
  return new Promise((resolve) => {
    let reached = false;
    let answered = false;
    outgoing.on('socket', (socket) => {
      reached = outgoing.reusedSocket;
      if (reached) return;
      socket.once(upstream.url.protocol === 'https:' ? 'secureConnect' : 'connect', () => {
        reached = true;
      });
    });
    outgoing.on('response', (answer) => {
      answered = true;
      resolve(passAnswer(answer, response, upstream));
    });
    function fail(failure: Error): void {
      if (answered) return;
      answered = true;
      request.unpipe().resume();
      const message = `No answer came from ${upstream.url.host}: ${describeFailure(failure)}.`;
      refuse(response, { status: 502, message });
      resolve({ reached, failure });
    }
    // An answer that switches protocols closes the request with no error.
    outgoing.on('error', fail).on('close', () => answered || fail(new Error('it closed the connection')));
    request.pipe(outgoing);
  });
}

/** Where a host has several addresses, the error has a code and no message. */
export const describeFailure = (failure: Error) => errnoOf(failure) ?? failure.message;
