// A stand-in for the three providers' APIs, in the forms that their SDKs declare.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { quote } from 'shell-quote';
import { onTestFinished } from 'vitest';
import { ROOT } from '../support/cli.js';

export const KEY = 'sk-the-real-key-0123456789';
export const SAID = 'Press the left key, é.';

/** Each answer is for 100 fresh, 900 cached and 30 output tokens. */
export const TOKENS = { input: 100, cachedInput: 900, cacheWrite: 0, cacheWriteHour: 0, output: 30 };
export const CHAT_USAGE = {
  ...{ prompt_tokens: 1000, completion_tokens: 30, total_tokens: 1030 },
  prompt_tokens_details: { cached_tokens: 900 },
};
export const PRICES = {
  format: 'tickproof-prices/1',
  currency: 'USD',
  models: { 'm-2030': { input: 10, cachedInput: 1, output: 100 } },
};
export const PRICE = 0.0049;
const model = 'm-2030';

export const event = (data) => `${data.type ? `event: ${data.type}\n` : ''}data: ${JSON.stringify(data)}\n\n`;

function chat({ stream, stream_options }) {
  if (!stream) return { model, choices: [{ message: { content: SAID } }], usage: CHAT_USAGE };
  const last = stream_options?.include_usage ? [event({ model, choices: [], usage: CHAT_USAGE })] : [];
  return [event({ model, choices: [{ delta: { content: SAID } }], usage: null }), ...last, 'data: [DONE]\n\n'];
}

function responses({ stream, tools, service_tier = 'default' }) {
  const usage = { input_tokens: 1000, output_tokens: 30, input_tokens_details: { cached_tokens: 900 } };
  const message = { type: 'message', content: [{ type: 'output_text', text: SAID }] };
  const output = [...(tools ? [{ type: 'web_search_call' }] : []), message];
  const response = { object: 'response', model, status: 'completed', error: null, service_tier, output, usage };
  if (!stream) return response;
  return [
    { type: 'response.created', response: { model, status: 'in_progress', service_tier: 'auto', usage: null } },
    { type: 'response.output_text.delta', delta: SAID },
    { type: 'response.completed', response },
  ].map(event);
}

export function messages({ stream }) {
  const usage = { input_tokens: 100, cache_read_input_tokens: 900, output_tokens: 30, service_tier: 'standard' };
  const message = { type: 'message', role: 'assistant', model, content: [{ type: 'text', text: SAID }], usage };
  if (!stream) return message;
  return [
    { type: 'message_start', message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: SAID } },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { input_tokens: null, output_tokens: 30 } },
    { type: 'message_stop' },
  ].map(event);
}

export function content(text, candidatesTokenCount) {
  const input = { promptTokenCount: 1000, cachedContentTokenCount: 900, thoughtsTokenCount: 20 };
  const usageMetadata = { ...input, candidatesTokenCount, totalTokenCount: 1020 + candidatesTokenCount };
  return { candidates: [{ content: { role: 'model', parts: [{ text }] } }], usageMetadata, modelVersion: model };
}

const ROUTES = {
  '/chat/completions': chat,
  '/responses': responses,
  '/v1/messages': messages,
  '/v1/messages/count_tokens': () => ({ input_tokens: 7 }),
  ':generateContent': () => content(SAID, 10),
  ':streamGenerateContent': () => [content(SAID.slice(0, 5), 1), content(SAID.slice(5), 10)].map(event),
};

export const EVENTS = { 'content-type': 'text/event-stream' };

export function answer({ url, body }, response) {
  const route = Object.keys(ROUTES).find((end) => url.split('?')[0].endsWith(end));
  const reply = route && ROUTES[route](JSON.parse(body));
  if (Array.isArray(reply)) response.writeHead(200, EVENTS).end(reply.join(''));
  else response.writeHead(reply ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(reply ?? {}));
}

/**
 * Serves on loopback until the test ends, over TLS if it is given a key and a certificate. `seen` has each request.
 * A concurrent test gives `atEnd`, since vitest's global hook takes whichever test began last.
 */
export async function startApi(respond = answer, tls = undefined, atEnd = onTestFinished) {
  const seen = [];
  const server = tls ? createSecureServer(tls) : createServer();
  server.on('request', async (request, response) => {
    const { method, url, headers } = request;
    const asked = { method, url, headers, body: await text(request).catch(() => '{}') };
    seen.push(asked);
    respond(asked, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  atEnd(stop);
  return { url: `http${tls ? 's' : ''}://127.0.0.1:${server.address().port}`, seen, stop };
}

/** The command of an agent that uses OpenAI's SDK, with a plan. */
export const agent = (plan = {}) =>
  quote([process.execPath, join(ROOT, 'tests/meter/agent.mjs'), JSON.stringify(plan)]);
