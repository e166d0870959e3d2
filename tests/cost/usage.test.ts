import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { costNotes, costOf } from '../../src/grade/cost.js';
import { startTally } from '../../src/grade/usage/tally.js';
import { validate as isPrices } from '../../src/model/generated/prices.js';
import { validate as isRequest } from '../../src/model/generated/request.js';
import { validate as isUsage } from '../../src/model/generated/usage.js';

/** A million times the usual, so that an amount reads as tokens times small numbers. */
const RATES = { input: 10e6, cachedInput: 1e6, cacheWrite: 12e6, cacheWriteHour: 20e6, output: 100e6 };
const table = (more = {}) => ({
  format: 'tickproof-prices/1',
  currency: 'USD',
  models: { m: { ...RATES, ...more }, small: { input: 1e6, output: 2e6 } },
});

function priced(lines, prices = table()) {
  const { usage, add } = startTally();
  for (const line of [lines].flat()) {
    expect(isRequest(line)).toBe(true);
    add(line);
  }
  expect([isUsage(usage), isPrices(prices)]).toEqual([true, true]);
  return { ...costOf([usage], prices), notes: costNotes([usage], prices).join() };
}
const ofUsage = (usage, prices?) => priced({ model: 'm', usage }, prices);

describe('100 fresh, 900 cached and 30 output tokens cost the same from', () => {
  const tokens = { input: 100, cachedInput: 900, cacheWrite: 0, cacheWriteHour: 0, output: 30 };
  const same = { requests: 1, amount: 4900, floor: false, tokens };
  const gemini = { promptTokenCount: 990, cachedContentTokenCount: 900, toolUsePromptTokenCount: 10 };
  const usageMetadata = { ...gemini, candidatesTokenCount: 10, thoughtsTokenCount: 20, totalTokenCount: 1030 };
  const chat = { prompt_tokens: 1000, completion_tokens: 30, total_tokens: 1030 };
  const responses = { input_tokens: 1000, output_tokens: 30, total_tokens: 1030 };

  test.each(
    Object.entries({
      DeepSeek: { ...chat, prompt_cache_hit_tokens: 900, prompt_cache_miss_tokens: 100 },
      'DeepSeek, under both names': {
        ...{ ...chat, prompt_cache_hit_tokens: 900, prompt_tokens_details: { cached_tokens: 900 } },
        completion_tokens_details: { reasoning_tokens: 20 },
      },
      'an API that counts reasoning apart': {
        ...{ ...chat, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 900 } },
        completion_tokens_details: { reasoning_tokens: 20 },
      },
      'OpenAI, with all its details': {
        ...chat,
        prompt_tokens_details: { cached_tokens: 900, audio_tokens: 0, text_tokens: 700, image_tokens: 300 },
        completion_tokens_details: {
          reasoning_tokens: 20,
          accepted_prediction_tokens: 2,
          rejected_prediction_tokens: 1,
        },
        cost_details: { input_tokens_cost: 0.5 },
      },
      LangChain: { ...responses, input_token_details: { cache_read: 900 }, output_token_details: { reasoning: 20 } },
      Codex: {
        ...{ input_tokens: 1000, cached_input_tokens: 900, cache_write_input_tokens: 0 },
        ...{ output_tokens: 30, reasoning_output_tokens: 20 },
      },
      Anthropic: {
        ...{ input_tokens: 100, cache_read_input_tokens: 900, output_tokens: 30, iterations: null },
        ...{ service_tier: 'standard', speed: 'standard', inference_geo: 'global' },
        output_tokens_details: { thinking_tokens: 20 },
        server_tool_use: { web_search_requests: 0, web_fetch_requests: 3 },
      },
      Bedrock: { inputTokens: 100, cacheReadInputTokens: 900, outputTokens: 30, totalTokens: 1030 },
      Gemini: {
        ...{ ...usageMetadata, trafficType: 'ON_DEMAND' },
        promptTokensDetails: [{ modality: 'IMAGE', tokenCount: 258 }],
      },
      "Gemini's Python SDK": {
        ...{ prompt_token_count: 1000, cached_content_token_count: 900, tool_use_prompt_token_count: null },
        ...{ candidates_token_count: 10, thoughts_token_count: 20, total_token_count: 1030 },
        prompt_tokens_details: [{ modality: 'TEXT', token_count: 1000 }],
      },
      "Gemini's interactions": {
        ...{ total_input_tokens: 1000, total_cached_tokens: 900, total_output_tokens: 10 },
        ...{ total_thought_tokens: 20, total_tool_use_tokens: 0, total_tokens: 1030 },
      },
      "Gemini CLI's stream": { ...responses, cached: 900, input: 100, duration_ms: 5, tool_calls: 2 },
    }),
  )('%s', (_, usage) => expect(ofUsage(usage)).toMatchObject(same));

  test('a whole Gemini response', () => {
    expect(priced({ modelVersion: 'm', candidates: [], usageMetadata })).toMatchObject(same);
  });

  test("Claude Code's result, by its totals and not its main loop's", () => {
    const m = {
      ...{ inputTokens: 100, cacheReadInputTokens: 900, cacheCreationInputTokens: 0, outputTokens: 30 },
      ...{ thinkingTokens: 20, webSearchRequests: 0, costUSD: 0.5, contextWindow: 200000, maxOutputTokens: 64000 },
    };
    const result = { type: 'result', usage: { input_tokens: 1, output_tokens: 1 }, modelUsage: { m } };
    expect(priced(result)).toMatchObject(same);
    result.modelUsage.small = { inputTokens: 5, outputTokens: 1 };
    expect(priced(result)).toMatchObject({ amount: 4907, floor: false });
    expect(priced({ modelUsage: {} })).toMatchObject({ amount: 0, floor: true });
  });

  test("Gemini CLI's result", () => {
    const tokens = { input: 90, prompt: 990, cached: 900, tool: 10, candidates: 10, thoughts: 20, total: 1030 };
    const stats = { models: { m: { api: { totalRequests: 7 }, tokens } } };
    expect(priced({ response: 'Done.', stats })).toMatchObject({ ...same, requests: 7 });
  });
});

test.each(
  Object.entries({
    Bedrock: {
      ...{ inputTokens: 1, outputTokens: 0, cacheWriteInputTokens: 5 },
      cacheDetails: [
        { ttl: '1h', inputTokens: 3 },
        { ttl: '5m', inputTokens: 2 },
      ],
    },
    'Claude Code': {
      inputTokens: 1,
      outputTokens: 0,
      cacheCreationInputTokens: 5,
      cacheCreationEphemeral1hInputTokens: 3,
    },
    LiteLLM: {
      ...{ prompt_tokens: 6, completion_tokens: 0, cache_creation_input_tokens: 5 },
      prompt_tokens_details: {
        cache_creation_tokens: 5,
        cache_creation_token_details: { ephemeral_5m_input_tokens: 2, ephemeral_1h_input_tokens: 3 },
      },
    },
    LangChain: {
      ...{ input_tokens: 6, output_tokens: 0 },
      input_token_details: { cache_creation: 0, ephemeral_5m_input_tokens: 2, ephemeral_1h_input_tokens: 3 },
    },
  }),
)('%s tells cache writes apart by their lifetime', (_, usage) => {
  expect(ofUsage(usage)).toMatchObject({ amount: 10 + 24 + 60, floor: false });
});

test('an answer with no output is whole where its total says so', () => {
  expect(ofUsage({ promptTokenCount: 5, totalTokenCount: 5 })).toMatchObject({ amount: 50, floor: false });
  expect(ofUsage({ promptTokenCount: 5, totalTokenCount: 6 })).toMatchObject({ amount: 50, floor: true });
});

describe("Anthropic's iterations", () => {
  const top = { input_tokens: 10, output_tokens: 1 };
  const turn = { type: 'message', ...top };
  const other = (type, model?) => ({ type, model, input_tokens: 100, output_tokens: 2 });
  test.each([
    ['add compaction', [other('compaction'), turn], 1400],
    ['repeat nothing', [turn], 200],
    ['add the turns that the top level leaves out', [turn, turn], 400],
    ['do not replace a larger total', [{ ...turn, input_tokens: 1 }], 200],
    ["price an advisor at its own model's rates", [turn, other('advisor_message', 'small')], 304],
    ['add an attempt that was replaced', [other('message', 'small'), { ...turn, type: 'fallback_message' }], 304],
  ])('%s', (_, iterations, amount) => {
    expect(ofUsage({ ...top, iterations })).toMatchObject({ requests: 1, amount, floor: false });
  });

  test('leave out an attempt that may have been free, as a floor', () => {
    const iterations = [
      { ...turn, output_tokens: 0 },
      { ...turn, type: 'fallback_message' },
    ];
    expect(ofUsage({ ...top, iterations })).toMatchObject({ amount: 200, floor: true });
  });
});

describe('what is billed and not priced makes a floor, until the table prices it:', () => {
  const plain = { input_tokens: 10, output_tokens: 1 };
  const gemini = { promptTokenCount: 10, candidatesTokenCount: 1 };
  test.each([
    ['fast', { usage: { ...plain, speed: 'fast' } }, 200],
    ['fast+us', { usage: { ...plain, speed: 'fast', inference_geo: 'us' } }, 200],
    ['priority', { usage: plain, service_tier: 'priority' }, 200],
    ['priority', { usage: { ...gemini, trafficType: 'ON_DEMAND_PRIORITY' } }, 200],
    ['optimized', { usage: { inputTokens: 10, outputTokens: 1 }, performanceConfig: { latency: 'optimized' } }, 200],
    // The standard price would be more than these cost, and so no floor.
    ['batch', { usage: { ...plain, service_tier: 'batch' } }, 0],
    ['flex', { usage: { ...plain, input_token_details: { flex: 10 } } }, 0],
    ['constructor', { usage: plain, serviceTier: { type: 'constructor' } }, 0],
  ])('the tier %s', (tier, line, amount) => {
    const notes = expect.stringContaining(`the tier "${tier}" of "m"`);
    expect(priced({ model: 'm', ...line })).toMatchObject({ amount, floor: true, withoutPrice: 1, notes });
    const prices = table({ tiers: { [tier]: { input: 3e6, output: 7e6 } } });
    expect(priced({ model: 'm', ...line }, prices)).toMatchObject({ amount: 37, floor: false });
  });

  test.each([
    ['web_search', { usage: { ...plain, server_tool_use: { web_search_requests: 2 } } }],
    ['web_search', { usage: { inputTokens: 10, outputTokens: 1, webSearchRequests: 2 } }],
    ['file_search', { usage: plain, fees: { file_search: 2 } }],
    ['web_search', { usage: plain, container: 'agent-1', output: Array(2).fill({ type: 'web_search_call' }) }],
    ['google_search', { usage: gemini, candidates: [{ groundingMetadata: { webSearchQueries: ['a', 'b'] } }] }],
    ['audio_input', { usage: { ...plain, input_tokens_details: { audio_tokens: 2 } } }],
    ['image_output', { usage: { ...gemini, candidatesTokensDetails: [{ modality: 'IMAGE', tokenCount: 2 }] } }],
    ['google_search', { usage: { ...plain, grounding_tool_count: [{ type: 'google_search', count: 2 }] } }],
    ['x_search', { usage: { ...plain, server_side_tool_usage_details: { x_search_calls: 2, mcp_calls: 0 } } }],
    ['posts_fetched', { usage: { ...plain, server_side_tool_usage_details: { posts_fetched: 2 } } }],
    ['web_search', { usage: { ...plain, input_tokens_details: { web_search_requests: 2 } } }],
    ['citation_tokens', { usage: { ...plain, output_tokens_details: { citation_tokens: 2 } } }],
    ['file_search', { modelUsage: { m: plain, small: { inputTokens: 0, outputTokens: 0 } }, fees: { file_search: 2 } }],
    [
      'google_search',
      {
        stats: { models: { m: { tokens: plain } }, tools: { byName: { google_web_search: { count: 3, success: 2 } } } },
      },
    ],
    ['citation_tokens', { usage: { ...plain, citation_tokens: 2, queue_time: 1, tokens_per_second: 9.5 } }],
  ])('the fee %s', (fee, line) => {
    const notes = expect.stringContaining(`the fee "${fee}" of "m"`);
    expect(priced({ model: 'm', ...line })).toMatchObject({ amount: 200, floor: true, withoutPrice: 1, notes });
    const prices = table({ fees: { [fee]: 0.25 } });
    expect(priced({ model: 'm', ...line }, prices)).toMatchObject({ amount: 200.5, floor: false });
  });
});

test('reasoning that neither the output nor the total can hold makes a floor', () => {
  const usage = { prompt_tokens: 10, completion_tokens: 1, total_tokens: 11, reasoning_tokens: 500 };
  expect(ofUsage(usage)).toMatchObject({ amount: 200, floor: true });
  expect(ofUsage({ ...usage, total_tokens: 511 })).toMatchObject({ amount: 50200, floor: false });
});

test("a harness's totals are a floor where they are partial, or hide writes to the one-hour cache", () => {
  const m = { inputTokens: 1, outputTokens: 0, cacheCreationInputTokens: 5 };
  const usage = { input_tokens: 1, output_tokens: 0, cache_creation: { ephemeral_1h_input_tokens: 5 } };
  expect(priced({ modelUsage: { m }, partial: true })).toMatchObject({ amount: 70, floor: true });
  expect(priced({ modelUsage: { m }, usage })).toMatchObject({ amount: 70, floor: true });
  const split = { m: { ...m, cacheCreationEphemeral1hInputTokens: 5 } };
  expect(priced({ modelUsage: split, usage })).toMatchObject({ amount: 110, floor: false });
});

test('cached tokens under an unknown name are never charged in full', () => {
  const usage = { inputTokens: 1000, outputTokens: 1, inputTokenDetails: { reusedFromCache: 900 } };
  expect(ofUsage(usage)).toMatchObject({ amount: 100, floor: true });
});

test('a refused request is free, and a cut answer or a gap makes a floor', () => {
  const paid = { model: 'm', usage: { input_tokens: 1, output_tokens: 0 } };
  expect(priced({ model: 'other', billed: false })).toMatchObject({ requests: 1, amount: 0, floor: false });
  expect(priced({ ...paid, billed: false })).toMatchObject({ amount: 10 });
  expect(priced({ ...paid, partial: true })).toMatchObject({ amount: 10, floor: true });
  expect(priced([paid, { gap: 'Interrupted.' }])).toMatchObject({ requests: 1, amount: 10, floor: true });
});

test.each([-900, 0.5, '900', 1e300, {}])('a count of %j lowers nothing in silence', (count) => {
  const usage = { promptTokenCount: 1000, candidatesTokenCount: 1 };
  expect(ofUsage({ ...usage, thoughtsTokenCount: count })).toMatchObject({ amount: 0, floor: true });
  expect(priced({ model: 'm', usage, fees: { search: count } })).toMatchObject({ amount: 10100, floor: true });
});

test('no line that fits the schema gives a negative amount, or totals that a sheet cannot hold', () => {
  const names = fc.constantFrom(
    ...['input_tokens', 'inputTokens', 'promptTokenCount', 'outputTokens', 'totalTokens', 'cached', 'iterations'],
    ...['type', 'model', 'usage', 'fees', 'modelUsage', 'server_tool_use', 'cacheDetails', 'speed', '__proto__'],
  );
  const values = [fc.integer({ min: -2, max: 50 }), fc.constantFrom(null, 1.5, 'm', 'message', 'fallback_message')];
  const fields = fc.object({ key: names, values, maxDepth: 3 });
  fc.assert(
    fc.property(fields, fields, (usage, rest) => {
      const line = JSON.parse(JSON.stringify({ ...rest, model: 'm', usage }));
      fc.pre(isRequest(line));
      expect(priced(line).amount).toBeGreaterThanOrEqual(0);
    }),
    { numRuns: 1000 },
  );
});
