// An agent on the MCP SDK's client: `mcp.mjs 1|2|2-modern CONFIG balloons`, or with a file of calls in place of `balloons`.
// The line `plain` makes the same requests without the SDK, which takes far longer to load than a test's calls do.
// It writes what each call of a file gave to FILE.out, and `["sleep", MS]` there is no call.
import { appendFileSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { inflateSync } from 'node:zlib';

const [line, config, plan] = process.argv.slice(2);
const RED = Buffer.from([230, 57, 70]);

const { url } = JSON.parse(readFileSync(config, 'utf8')).mcpServers.game;

async function post(method, params) {
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
  const response = await new Promise((resolve) => request(url, { method: 'POST', headers }, resolve).end(body));
  return JSON.parse(/{.*/.exec(await text(response))[0]).result;
}

async function connect() {
  if (line === 'plain')
    return { listTools: () => post('tools/list'), callTool: (params) => post('tools/call', params) };
  const { Client, StreamableHTTPClientTransport } =
    line === '1'
      ? {
          ...(await import('@modelcontextprotocol/sdk/client/index.js')),
          ...(await import('@modelcontextprotocol/sdk/client/streamableHttp.js')),
        }
      : await import('@modelcontextprotocol/client');
  const client = new Client(
    { name: 'test', version: '1' },
    line === '2-modern' ? { versionNegotiation: { mode: { pin: '2026-07-28' } } } : {},
  );
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  return client;
}

function middleOfRed(png) {
  const stride = 1 + 3 * png.readUInt32BE(16);
  const rows = inflateSync(png.subarray(41, 41 + png.readUInt32BE(33)));
  const y = (Math.floor(rows.indexOf(RED) / stride) + Math.floor(rows.lastIndexOf(RED) / stride)) >> 1;
  const row = rows.subarray(y * stride + 1, (y + 1) * stride);
  return y >= 0 && row.includes(RED) ? [Math.floor((row.indexOf(RED) + row.lastIndexOf(RED)) / 6), y] : undefined;
}

const client = await connect();
await client.listTools();
const call = (name, given) => client.callTool({ name, arguments: given });
if (plan === 'balloons') {
  for (let [{ data }] = (await call('screenshot')).content; data; ) {
    const coordinate = middleOfRed(Buffer.from(data, 'base64'));
    [{ data }] = (await (coordinate ? call('left_click', { coordinate }) : call('wait', { duration: 0.1 }))).content;
  }
} else {
  for (const [name, given] of JSON.parse(readFileSync(plan, 'utf8'))) {
    const { content = [], isError = false } = name === 'sleep' ? await sleep(given, {}) : await call(name, given);
    const said = content.find((each) => each.text)?.text;
    appendFileSync(
      `${plan}.out`,
      `${JSON.stringify({ isError, hasPicture: content[0]?.type === 'image', text: said })}\n`,
    );
  }
}
await client.close?.();
