// `desktop-agent.js FILE TAPS MILLISECONDS` taps Space through whichever connection started it. It writes to FILE when
// it sent each tap, and under MCP also when it gave each to its client.
import { subscribe } from 'node:diagnostics_channel';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const [file, taps, gap] = process.argv.slice(2);
const times = [];
const called = [];
const stamp = (list = times) => list.push(Number(process.hrtime.bigint()) / 1e6);

const CONNECTIONS = {
  async stdio() {
    const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
    console.log('{"ready":true}');
    return async () => {
      const { nonce } = JSON.parse((await lines.next()).value);
      await sleep(Number(gap));
      stamp();
      console.log(JSON.stringify({ nonce, actions: ['down SPACE', 'up SPACE'] }));
    };
  },
  async x11() {
    const { default: x11 } = await import('x11');
    const { client, screen } = await promisify(x11.createClient)();
    const xtest = await promisify(client.require.bind(client))('xtest');
    const SPACE = 65;
    return async () => {
      await sleep(Number(gap));
      stamp();
      for (const type of [xtest.KeyPress, xtest.KeyRelease]) xtest.FakeInput(type, SPACE, 0, screen[0].root, 0, 0);
    };
  },
  async mcp() {
    const { Client, StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
    const client = new Client({ name: 'bench', version: '1' });
    await client.connect(new StreamableHTTPClientTransport(new URL(process.env.TICKPROOF_MCP_URL)));
    await client.callTool({ name: 'screenshot', arguments: {} });
    // Just before a request's first byte is written.
    subscribe('undici:client:sendHeaders', () => times.length < called.length && stamp());
    return async () => {
      await sleep(Number(gap));
      stamp(called);
      await client.callTool({ name: 'key', arguments: { text: 'space' } });
    };
  },
};

const tap = await CONNECTIONS[process.env.TICKPROOF_VIA]();
while (times.length < Number(taps)) await tap();
await sleep(100);
writeFileSync(file, JSON.stringify({ times, called }));
process.exit(0);
