import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { type CallToolResult, createMcpHandler, Server } from '@modelcontextprotocol/server';
import { UsageError } from '../../../model/errors.js';
import { causeOf } from '../../../system/user-file.js';
import { within } from '../../../system/within.js';
import { readPlainCall } from './head-start.js';
import type { Tool } from './tools.js';

export interface ToolService {
  tools: ReadonlyMap<string, Tool>;
  instructions: string;
  /** Hears of each request that has the token. */
  onRequest(): void;
  call(name: string, given: unknown, signal: AbortSignal): Promise<CallToolResult>;
}

/** A version of these tools, which changes when they do. */
const INFO = { name: 'tickproof', version: '1' };
/** Some clients ask their user before each call of a tool that does not say this. */
const HARMLESS = { destructiveHint: false, openWorldHint: false };

/** No call of a tool is longer. The SDK reads any other body itself. */
const PLAIN_BYTES = 64 * 1024;
/** How long a call that has a head start is left alone, so that the game has its input before the SDK sets to work. */
const HEAD_START_MS = 5;

/** Runs the call of one request. */
type Run = (name: string, given: unknown) => Promise<CallToolResult>;

/** Undefined for a body that is left to the SDK. One that is not JSON gives null, which the SDK refuses. */
async function readBody(request: IncomingMessage): Promise<unknown> {
  if (request.method !== 'POST' || !(Number(request.headers['content-length']) <= PLAIN_BYTES)) return undefined;
  return text(request)
    .then(JSON.parse)
    .catch(() => null);
}

/** Serves tools over Streamable HTTP, on a free port and under a secret path. @throws UsageError */
export async function serveTools(host: string, { tools, instructions, onRequest, call }: ToolService) {
  const listed = [...tools].map(([name, { description, inputSchema }]) => ({
    name,
    description,
    inputSchema,
    annotations: HARMLESS,
  }));
  // The SDK asks for a server for each request, and its `McpServer` would register every tool anew each time.
  const handler = createMcpHandler(({ authInfo }) => {
    const run = authInfo?.extra?.run as Run;
    const server = new Server(INFO, { capabilities: { tools: {} }, instructions });
    server.setRequestHandler('tools/list', () => ({ tools: listed }));
    server.setRequestHandler('tools/call', ({ params }) => run(params.name, params.arguments ?? {}));
    return server;
  });
  const handle = toNodeHandler(handler);
  /** The envelope of the last call that the SDK took. */
  let accepted: string | undefined;
  /** The calls that are on their way through the SDK, which no later one may overtake. */
  const onTheirWay = new Set<ServerResponse>();

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const gone = new AbortController();
    response.once('close', () => {
      onTheirWay.delete(response);
      gone.abort();
    });
    const body = await readBody(request);
    const plain = readPlainCall(request, body);
    const isKnown = plain && plain.envelope === accepted && onTheirWay.size === 0;
    const begun = isKnown ? call(plain.name, plain.given, gone.signal) : undefined;
    if (begun) await within(HEAD_START_MS, Promise.allSettled([begun]));
    else if (plain && !gone.signal.aborted) onTheirWay.add(response);
    const run: Run = (name, given) => {
      onTheirWay.delete(response);
      accepted = plain?.envelope;
      return begun ?? call(name, given, gone.signal);
    };
    // This is the SDK's one way from a request to its server.
    const auth = { token: '', clientId: '', scopes: [], extra: { run } };
    await handle(Object.assign(request, { auth }), response, body);
  }

  const path = `/${randomBytes(24).toString('hex')}/mcp`;
  const http = createServer((request, response) => {
    if (request.url?.replace(/\/?(\?.*)?$/, '') !== path) {
      return void response.writeHead(404).end('Use the whole URL in TICKPROOF_MCP_URL.\n');
    }
    onRequest();
    void answer(request, response);
  });
  // A model may think for longer than any limit, and a client that reuses a socket just as it closes loses its call.
  http.keepAliveTimeout = 0;
  try {
    await once(http.listen(0, host), 'listening');
  } catch (error) {
    throw new UsageError(`Cannot listen for MCP on ${host}: ${causeOf(error)}.`, { code: 'unavailable', cause: error });
  }
  const { port } = http.address() as AddressInfo;
  async function close(): Promise<void> {
    http.close().closeAllConnections();
    await handler.close();
  }
  return { url: `http://${host}:${port}${path}`, port, close };
}
