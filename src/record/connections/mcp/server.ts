import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { type CallToolResult, createMcpHandler, Server } from '@modelcontextprotocol/server';
import { UsageError } from '../../../model/errors.js';
import { causeOf } from '../../../system/user-file.js';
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

/** Serves tools over Streamable HTTP, on a free port and under a secret path. @throws UsageError */
export async function serveTools(host: string, { tools, instructions, onRequest, call }: ToolService) {
  const listed = [...tools].map(([name, { description, inputSchema }]) => ({
    name,
    description,
    inputSchema,
    annotations: HARMLESS,
  }));
  // The SDK asks for a server for each request, and its `McpServer` would register every tool anew each time.
  const handler = createMcpHandler(() => {
    const server = new Server(INFO, { capabilities: { tools: {} }, instructions });
    server.setRequestHandler('tools/list', () => ({ tools: listed }));
    server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
      call(params.name, params.arguments ?? {}, mcpReq.signal),
    );
    return server;
  });
  const handle = toNodeHandler(handler);
  const path = `/${randomBytes(24).toString('hex')}/mcp`;
  const http = createServer((request, response) => {
    if (request.url?.replace(/\/?(\?.*)?$/, '') !== path) {
      return void response.writeHead(404).end('Use the whole URL in TICKPROOF_MCP_URL.\n');
    }
    onRequest();
    void handle(request, response);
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
