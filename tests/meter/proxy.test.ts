import { once } from 'node:events';
import { request, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import fc from 'fast-check';
import OpenAI from 'openai';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { costOf } from '../../src/grade/cost.js';
import { startTally } from '../../src/grade/usage/tally.js';
import { answerReader } from '../../src/record/meter/answer.js';
import { keyMask } from '../../src/record/meter/mask.js';
import { startMeter } from '../../src/record/meter/meter.js';
import { startProxy } from '../../src/record/meter/proxy.js';
import { chooseUpstream, meterVariables } from '../../src/record/meter/upstream.js';
import { until } from '../support/cli.js';
import {
  answer,
  CHAT_USAGE,
  content,
  EVENTS,
  event,
  KEY,
  messages,
  PRICE,
  PRICES,
  SAID,
  startApi,
  TOKENS,
} from './api.js';

const PROMPT = 'What is my next move?';
const host = '127.0.0.1';
const KEYS = { OPENAI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY, GEMINI_API_KEY: KEY };
afterEach(() => vi.unstubAllEnvs());

/** A meter before a stand-in API, with this process as its agent. */
async function metered(provider, respond?) {
  const api = await startApi(respond);
  const upstream = chooseUpstream(`${provider}=${api.url}${provider === 'openai' ? '/v1' : ''}`, KEYS);
  const kept = [];
  const notices = [];
  const meter = await startMeter(upstream, {
    host,
    resumed: false,
    keep: (line) => kept.push(line),
    tell: (n) => notices.push(n),
  });
  onTestFinished(() => meter.close());
  const env = meter.shared.env;
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const [url, token] = [env[upstream.provider.urlVariables[0]], env[upstream.tokenVariables[0]]];
  const headers = { authorization: `Bearer ${token}` };
  const post = (path, body = {}, more = {}) =>
    fetch(url + path, { method: 'POST', headers, body: JSON.stringify({ model: 'm', ...body }), ...more });
  async function finish() {
    await meter.close();
    const { usage, add } = startTally();
    for (const line of kept) add(JSON.parse(line));
    return { ...costOf([usage], PRICES), ledger: kept.join('') };
  }
  return { api, meter, url, token, headers, post, finish, notices };
}

async function joined(stream, textOf) {
  let all = '';
  for await (const each of await stream) all += textOf(each) ?? '';
  return all;
}

const asked = { model: 'm', messages: [{ role: 'user', content: PROMPT }] };
const chatStream = (more) =>
  joined(new OpenAI().chat.completions.create({ ...asked, stream: true, ...more }), (c) => c.choices[0]?.delta.content);

describe("the providers' own SDKs, set up by the environment alone", () => {
  const claude = () => new Anthropic().messages;
  const gemini = () => new GoogleGenAI({}).models;
  const input = { model: 'm', input: PROMPT };
  const contents = { model: 'm', contents: PROMPT };
  test.each([
    ['openai', 'a chat', async () => (await new OpenAI().chat.completions.create(asked)).choices[0].message.content],
    ['openai', 'a streamed chat', () => chatStream({ stream_options: { include_usage: true } })],
    ['openai', 'a response', async () => (await new OpenAI().responses.create(input)).output_text],
    [
      'openai',
      'a streamed response',
      () => joined(new OpenAI().responses.create({ ...input, stream: true }), (e) => e.delta),
    ],
    ['anthropic', 'a message', async () => (await claude().create({ ...asked, max_tokens: 50 })).content[0].text],
    [
      'anthropic',
      'a streamed message',
      () =>
        claude()
          .stream({ ...asked, max_tokens: 50 })
          .finalText(),
    ],
    ['gemini', 'content', async () => (await gemini().generateContent(contents)).text],
    ['gemini', 'streamed content', () => joined(gemini().generateContentStream(contents), (chunk) => chunk.text)],
  ])('%s: %s is answered and priced', async (provider, _, ask) => {
    const { api, token, finish, notices } = await metered(provider);
    expect(await ask()).toBe(SAID);
    const { ledger, ...cost } = await finish();
    expect(cost).toMatchObject({ requests: 1, amount: PRICE, floor: false, tokens: TOKENS });
    for (const secret of [PROMPT, SAID, KEY, token]) expect(ledger).not.toContain(secret);
    const header = { openai: 'authorization', anthropic: 'x-api-key', gemini: 'x-goog-api-key' }[provider];
    expect(api.seen[0].headers[header]).toBe(provider === 'openai' ? `Bearer ${KEY}` : KEY);
    expect(JSON.stringify(api.seen)).not.toContain(token);
    expect(notices).toEqual([]);
  });

  test('a streamed chat that asks for no usage is sent as it is, and is not free', async () => {
    const { api, finish, notices } = await metered('openai');
    expect([await chatStream({}), await chatStream({})]).toEqual([SAID, SAID]);
    expect(api.seen[0].body).not.toContain('stream_options');
    expect(await finish()).toMatchObject({ requests: 2, floor: true, withoutUsage: 2 });
    expect(notices).toEqual([expect.stringContaining('include_usage')]);
  });

  test('a tier and a hosted tool, which the usage leaves out, are in the ledger', async () => {
    const { finish } = await metered('openai');
    const tools = [{ type: 'web_search' }];
    await joined(new OpenAI().responses.create({ ...input, stream: true, tools, service_tier: 'priority' }), () => '');
    const { ledger, ...cost } = await finish();
    expect(JSON.parse(ledger)).toMatchObject({ service_tier: 'priority', fees: { web_search: 1 } });
    expect(cost).toMatchObject({ amount: PRICE, floor: true });
  });

  test('a rate limit reaches the SDK, which waits it out, and is free; so is counting tokens', async () => {
    let refusals = 1;
    const { finish } = await metered('anthropic', (request, response) =>
      refusals-- > 0 ? response.writeHead(429, { 'retry-after-ms': '5' }).end('{}') : answer(request, response),
    );
    await claude().create({ ...asked, max_tokens: 50 });
    expect(await claude().countTokens(asked)).toEqual({ input_tokens: 7 });
    expect(await finish()).toMatchObject({ requests: 2, amount: PRICE, floor: false });
  });
});

describe('passing through', () => {
  test('bytes, headers and the query arrive as they were, and each event before the next is made', async () => {
    let stream: ServerResponse;
    const { api, url, headers } = await metered('openai', (_, response) => {
      stream = response.writeHead(201, { ...EVENTS, 'x-request-id': 'r1' });
      stream.flushHeaders();
    });
    const body = `{ "model":"m",\r\n "n": 1.0, "image": "${'é'.repeat(1e6)}" }`;
    const reply = await fetch(`${url}/chat/completions?a=%20b+c`, {
      ...{ method: 'POST', body },
      headers: { ...headers, 'openai-beta': 'x' },
    });
    expect([reply.status, reply.headers.get('x-request-id')]).toEqual([201, 'r1']);
    expect(api.seen).toMatchObject([{ url: '/v1/chat/completions?a=%20b+c', body, headers: { 'openai-beta': 'x' } }]);
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    for (const piece of [': wait\r\n\r\n', 'data: {"a":  1}\n\n']) {
      stream.write(piece);
      expect((await reader.read()).value).toBe(piece);
    }
    stream.end();
  });

  test('an answer is read however it is cut into pieces', () => {
    const bytes = Buffer.from(messages({ stream: true }).join('').replaceAll('\n', '\r\n'));
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 200 }), (size) => {
        const reader = answerReader('text/event-stream; charset=utf-8');
        for (let at = 0; at < bytes.length; at += size) reader.add(bytes.subarray(at, at + size));
        expect(reader.finish()).toMatchObject({ pending: false, usage: { input_tokens: 100, output_tokens: 30 } });
      }),
    );
  });

  test("a compressed answer is read, and so is Gemini's stream as an array, with the key in the query", async () => {
    const body = JSON.stringify([content('a', 1), content('b', 10)]);
    const { api, post, token, finish } = await metered('gemini', (_, response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(body)),
    );
    const reply = await post(`/v1beta/models/m:streamGenerateContent?key=${token}`, {}, { headers: {} });
    expect([await reply.text(), api.seen[0].url]).toEqual([body, '/v1beta/models/m:streamGenerateContent']);
    expect(await finish()).toMatchObject({ amount: PRICE, floor: false });
  });
});

describe('the cost is a floor after', () => {
  const [start] = messages({ stream: true });
  test.each([
    [
      'a stream that breaks',
      (response) => response.writeHead(200, EVENTS).write(start, () => response.destroy()),
      0.002,
    ],
    ['a stream that ends early', (response) => response.writeHead(200, EVENTS).end(start), 0.002],
    ['a connection that is dropped', (response) => response.destroy(), 0],
    [
      'an answer in another protocol',
      (response) => response.writeHead(101, { connection: 'upgrade', upgrade: 'x' }).end(),
      0,
    ],
    ["a gateway's timeout", (response) => response.writeHead(504).end('<html>'), 0],
    ['an endpoint that bills later', (response) => response.end('{"id": "batch"}'), 0],
    ['a count that is no count', (response) => response.end('{"usage": {"input_tokens": -1}}'), 0],
  ])('%s', async (_, respond, amount) => {
    const { post, finish } = await metered('anthropic', (_, response) => respond(response));
    await post('/v1/messages')
      .then((reply) => reply.text())
      .catch(() => {});
    expect(await finish()).toMatchObject({ requests: 1, amount, floor: true, withoutUsage: 1 });
  });

  test('a request that the agent cancels, which is cancelled upstream too', async () => {
    let closed: Promise<unknown>;
    const { post, finish } = await metered('anthropic', (_, response) => {
      closed = once(response, 'close');
      response.writeHead(200, EVENTS).write(start);
    });
    await (await post('/v1/messages')).body.cancel();
    await closed;
    expect(await finish()).toMatchObject({ requests: 1, amount: 0.002, floor: true });
  });

  test('an agent that logs more requests than it sent this way, or sends none', async () => {
    const some = await metered('openai');
    await some.post('/chat/completions');
    some.meter.compare('{}\n{}\n');
    expect(await some.finish()).toMatchObject({ requests: 1, amount: PRICE, floor: true });
    const none = await metered('openai');
    expect(await none.finish()).toMatchObject({ requests: 0, floor: true });
    expect(none.notices).toEqual([expect.stringContaining('OPENAI_BASE_URL')]);
  });
});

describe('when the episode ends', () => {
  test('an answer that is under way is waited for and priced', async () => {
    let reply: () => void;
    const { post, finish } = await metered('openai', (request, response) => {
      reply = () => answer(request, response);
    });
    const cut = expect(post('/chat/completions')).rejects.toThrow();
    await until(() => reply);
    setTimeout(reply, 1200);
    expect(await finish()).toMatchObject({ requests: 1, amount: PRICE, floor: false });
    await cut;
  });

  test('one that never comes is given up, and reported', async () => {
    const api = await startApi(() => {});
    const reported = [];
    const proxy = await startProxy(chooseUpstream(`openai=${api.url}`, KEYS), host, (...each) => reported.push(each));
    const sent = { method: 'POST', headers: { 'api-key': proxy.token }, body: '{"model": "m"}' };
    const cut = expect(fetch(`${proxy.url}/responses`, sent)).rejects.toThrow();
    await until(() => api.seen.length);
    await proxy.close(20);
    await cut;
    expect(reported).toMatchObject([['m', { reached: true, failure: expect.any(Error) }]]);
  });

  test('a ledger that could not be written is an error', async () => {
    const api = await startApi();
    const keep = () => {
      throw new Error('The disk is full.');
    };
    const meter = await startMeter(chooseUpstream(`openai=${api.url}`, KEYS), {
      host,
      resumed: false,
      keep,
      tell() {},
    });
    const { OPENAI_BASE_URL: baseURL, OPENAI_API_KEY: apiKey } = meter.shared.env;
    await new OpenAI({ baseURL, apiKey }).chat.completions.create(asked);
    await expect(meter.close()).rejects.toThrow('The disk is full.');
  });
});

test('an API that is down gives the SDK an error that says so, at no cost', async () => {
  const { api, finish, notices } = await metered('openai');
  api.stop();
  await expect(new OpenAI({ maxRetries: 0 }).chat.completions.create(asked)).rejects.toThrow(/502.*ECONNREFUSED/);
  expect(await finish()).toMatchObject({ requests: 1, amount: 0, floor: false });
  expect(notices).toEqual([expect.stringContaining('cannot reach')]);
});

describe('the key', () => {
  async function statusOf(url, options) {
    const [reply] = await once(request(url, { method: 'POST', ...options }).end('{}'), 'response');
    await text(reply);
    return reply.statusCode;
  }

  test("is used only for this episode's token, and only on paths under the one URL", async () => {
    const other = await metered('openai');
    const { api, url, headers, finish } = await metered('openai');
    const path = '/v1/chat/completions';
    const cases = [
      [401, { path }],
      [401, { path, headers: other.headers }],
      [401, { path, headers: { authorization: `Bearer ${KEY}` } }],
      [400, { path: other.api.url + path, headers }],
      [404, { path: `/${other.api.url.slice('http:/'.length)}${path}`, headers }],
      [404, { path: '/v1/../admin', headers }],
      [404, { path: '/v1/..%2Fadmin', headers }],
      [404, { path: '/v1x', headers }],
      [405, { path, headers: { ...headers, 'content-length': 2 }, method: 'TRACE' }],
      [426, { path, headers: { ...headers, connection: 'upgrade', upgrade: 'websocket' }, agent: false }],
    ];
    for (const [status, options] of cases) expect([await statusOf(url, options), options]).toEqual([status, options]);
    expect([api.seen, other.api.seen, (await finish()).requests]).toEqual([[], [], 0]);
  });

  test('does not follow a redirect or a Host header', async () => {
    const other = await startApi();
    const { api, url, headers } = await metered('openai', (_, response) =>
      response.writeHead(307, { location: other.url }).end(),
    );
    expect(await statusOf(`${url}/responses`, { headers: { ...headers, host: new URL(other.url).host } })).toBe(307);
    expect([api.seen[0].headers.host, other.seen]).toEqual([new URL(api.url).host, []]);
  });

  test('reaches neither the agent nor the ledger when the API quotes it, nor does text in a usage', async () => {
    const { post, finish } = await metered('openai', (_, response) => {
      const usage = { ...CHAT_USAGE, note: PROMPT, type: KEY };
      response.writeHead(200, { ...EVENTS, 'x-key': KEY }).end(event({ model: 'm-2030', key: KEY, usage }));
    });
    const reply = await post('/chat/completions');
    const body = await reply.text();
    const { ledger, amount } = await finish();
    for (const each of [body, [...reply.headers].join(), ledger]) expect(each).not.toContain(KEY);
    expect([ledger.includes(PROMPT), amount]).toEqual([false, PRICE]);
  });

  test('is masked wherever the pieces are cut, and nothing else is changed', () => {
    const parts = fc.array(fc.constantFrom(KEY, KEY.slice(0, 9), 's', 'x\n'));
    fc.assert(
      fc.property(parts, fc.integer({ min: 1, max: 40 }), (parts, size) => {
        const [whole, mask] = [parts.join(''), keyMask([KEY])];
        let passed = '';
        for (let at = 0; at < whole.length; at += size) passed += mask.pass(Buffer.from(whole.slice(at, at + size)));
        expect(passed + mask.rest()).toBe(whole.replaceAll(KEY, '*'.repeat(KEY.length)));
      }),
    );
  });

  test("is in none of the agent's variables", () => {
    const env = { ANTHROPIC_AUTH_TOKEN: KEY, MY_KEY: KEY, HEADERS: `x-api-key: ${KEY}`, HOME: '/h', NO_PROXY: 'lan' };
    const [url, token, direct] = ['http://127.0.0.1:1', 'token', 'lan,127.0.0.1'];
    expect(meterVariables(env, chooseUpstream('anthropic', env), { url, token })).toStrictEqual({
      ...{ ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: token, MY_KEY: token },
      ...{ HEADERS: undefined, NO_PROXY: direct, no_proxy: direct },
    });
  });

  test('goes to the gateway that the environment names, and not to the provider', () => {
    const env = { OPENAI_API_KEY: `${KEY}\r\n`, OPENAI_BASE_URL: 'https://gateway.invalid/v1/' };
    expect(chooseUpstream('openai', env)).toMatchObject({
      ...{ url: { host: 'gateway.invalid' }, basePath: '/v1' },
      credentials: { authorization: `Bearer ${KEY}` },
    });
  });
});

test.each([
  ['OpenAI', KEYS, 'takes openai, anthropic, gemini'],
  ['constructor', KEYS, 'takes openai, anthropic, gemini'],
  ['openai=', KEYS, 'http or https URL'],
  ['openai=gateway.invalid:8000', KEYS, 'http or https URL'],
  ['openai=https://me:secret@gateway.invalid', KEYS, 'no user, password'],
  ['openai', { OPENAI_BASE_URL: 'gateway' }, 'OPENAI_BASE_URL must give'],
  ['gemini', { OPENAI_API_KEY: KEY }, 'no key for generativelanguage'],
  ['openai', { OPENAI_API_KEY: `“${KEY}”` }, 'a character that no API key has'],
])('the meter %s is refused with its cause', (choice, env, cause) => {
  expect(() => chooseUpstream(choice, env)).toThrow(cause);
});
