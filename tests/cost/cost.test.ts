import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { countTokens } from '../../src/grade/usage/tokens.js';
import { validate } from '../../src/model/generated/sheet.js';
import { verify } from '../../src/verify/verify.js';
import { cleared, fromTo, gradeAttempts, newRun, playAttempts, QUEST, rubricWith } from '../saves/support.js';
import { tempDir, tickproof, verifyJson } from '../support/cli.js';

const PRICES = {
  format: 'tickproof-prices/1',
  currency: 'USD',
  models: {
    open: { input: 2, cachedInput: 0.5, output: 8 },
    anth: { input: 3, cachedInput: 0.3, cacheWrite: 3.75, cacheWriteHour: 6, output: 15 },
  },
};
const priced = await rubricWith({ quest: QUEST }, { prices: PRICES });

const lines = (...entries) =>
  entries.map((each) => `${typeof each === 'string' ? each : JSON.stringify(each)}\n`).join('');
const withLedger = (...requests) => ({ ...fromTo({}, cleared(1)), logs: { 'requests.jsonl': lines(...requests) } });
/** Costs 2 USD. */
const PLAIN = { model: 'open', usage: { prompt_tokens: 1e6, completion_tokens: 0 } };

describe('each API is counted in its own way', () => {
  const written = { cache_read_input_tokens: 60, cache_creation_input_tokens: 30 };
  const split = { ephemeral_5m_input_tokens: 10, ephemeral_1h_input_tokens: 20 };
  test.each([
    [
      'chat',
      { prompt_tokens: 100, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 60 } },
      [40, 60, 0, 0, 7],
    ],
    [
      'responses',
      { input_tokens: 100, output_tokens: 7, input_tokens_details: { cached_tokens: 60 } },
      [40, 60, 0, 0, 7],
    ],
    ['messages', { input_tokens: 100, output_tokens: 7, ...written }, [100, 60, 30, 0, 7]],
    ['an hour', { input_tokens: 100, output_tokens: 7, ...written, cache_creation: split }, [100, 60, 10, 20, 7]],
    [
      'nulls',
      { input_tokens: 100, output_tokens: 7, cache_read_input_tokens: null, cache_creation: null },
      [100, 0, 0, 0, 7],
    ],
    ['a gateway', { prompt_tokens: 100, completion_tokens: 7, ...written }, [10, 60, 30, 0, 7]],
    [
      "a gateway that leaves OpenAI's details at zero",
      { prompt_tokens: 100, completion_tokens: 7, ...written, prompt_tokens_details: { cached_tokens: 0 } },
      [10, 60, 30, 0, 7],
    ],
  ])('%s', (_, usage, [input, cachedInput, cacheWrite, cacheWriteHour, output]) => {
    expect(countTokens(usage)).toEqual({
      tokens: { input, cachedInput, cacheWrite, cacheWriteHour, output },
      whole: true,
    });
  });
});

test('cached reads and cache writes have their own prices', async () => {
  const open = {
    ...{ prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 600, audio_tokens: 0 }, total_tokens: 1100 },
    ...{ completion_tokens: 100, completion_tokens_details: { reasoning_tokens: 80 } },
  };
  const anth = {
    input_tokens: 1000,
    output_tokens: 100,
    cache_read_input_tokens: 600,
    cache_creation_input_tokens: 200,
  };
  const ledger = withLedger({ model: 'open', id: 'a', usage: open }, { model: 'anth', usage: anth });
  const { cost, sheet } = await gradeAttempts(priced, ledger);
  // 800 + 300 + 800, and 3000 + 1500 + 180 + 750 millionths.
  expect(cost).toMatchObject({ requests: 2, amount: 0.00733, currency: 'USD', floor: false });
  expect(sheet).toMatchObject({ cost, notes: [] });
  expect(validate(sheet)).toBe(true);
});

test('failed, unscored and superseded attempts all cost', async () => {
  const failed = { ...withLedger(PLAIN), end: { ended: { how: 'setup-failed' } } };
  const episode = await gradeAttempts(priced, withLedger(PLAIN, PLAIN), { ...withLedger(PLAIN), open: true }, failed);
  expect(episode).toMatchObject({ verdict: 'unscored', sheet: { cost: { requests: 4, amount: 8, floor: false } } });
});

test('an open episode costs what it has sealed, as a floor', async () => {
  const { folder } = await gradeAttempts(priced, { ...withLedger(PLAIN), open: true });
  appendFileSync(join(folder, 'quest/requests.jsonl'), lines(PLAIN));
  const { sheet } = await verify(folder, { rubric: priced });
  expect(sheet.cost).toMatchObject({ requests: 1, amount: 2, floor: true, incompleteLedgers: 1 });
});

test('a ledger that was changed is rejected, and not counted', async () => {
  const { folder } = await gradeAttempts(priced, withLedger(PLAIN, PLAIN));
  writeFileSync(join(folder, 'quest/requests.jsonl'), lines(PLAIN));
  expect((await verify(folder, { rubric: priced })).sheet).toMatchObject({
    cost: null,
    episodes: [{ verdict: 'rejected' }],
  });
});

describe('the figure is a floor, and the score is untouched, with', () => {
  const miscounted = { prompt_tokens: 0, completion_tokens: 0, prompt_tokens_details: { cached_tokens: 2e6 } };
  const unpricedWrite = { input_tokens: 1e6, output_tokens: 0, cache_creation_input_tokens: 5 };
  test.each([
    ['no usage', { model: 'open' }, { requests: 2, withoutUsage: 1 }, '1 request has no usage'],
    ['null usage', { model: 'open', usage: null }, { withoutUsage: 1 }, 'no usage'],
    ["another API's usage", { model: 'open', usage: { characters: 5 } }, { withoutUsage: 1 }, 'no usage'],
    ['half of a usage', { model: 'open', usage: { output_tokens: 1e6 } }, { amount: 10 }, 'only a part'],
    ['more cached than sent', { model: 'open', usage: miscounted }, { amount: 3 }, 'only a part'],
    [
      'tokens that only the total has',
      { model: 'open', usage: { ...PLAIN.usage, total_tokens: 2e6 } },
      { amount: 4, withoutUsage: 1 },
      'only a part',
    ],
    ['an unknown model', { ...PLAIN, model: 'constructor' }, { withoutPrice: 1 }, 'no price ("constructor")'],
    [
      'a price missing',
      { model: 'open', usage: unpricedWrite },
      { amount: 4, withoutPrice: 1 },
      'cacheWrite of "open"',
    ],
    ['a cut line', '{"model": "op', { requests: 1, badLines: 1 }, 'quest/requests.jsonl, line 1 is not valid JSON'],
    ['a negative count', { model: 'open', usage: { prompt_tokens: -1e6 } }, { badLines: 1 }, 'must be >= 0'],
    ['a huge line', { ...PLAIN, image: 'x'.repeat(3e6) }, { badLines: 1 }, 'over the limit of 1 MiB'],
    ['endless bad lines', 'x\n'.repeat(20_000), { amount: 0, badLines: 10_000 }, 'The rest of it is not counted'],
  ])('%s', async (_, line, cost, note) => {
    const { sheet } = await gradeAttempts(priced, withLedger(line, PLAIN));
    expect(sheet).toMatchObject({ score: 10, cost: { amount: 2, floor: true, ...cost } });
    expect(sheet.notes.join('\n')).toContain(note);
  });

  test('an empty ledger', async () => {
    expect((await gradeAttempts(priced, withLedger())).cost).toMatchObject({ amount: 0, floor: true });
  });

  test('more models than are totalled', async () => {
    const many = Array.from({ length: 1002 }, (_, n) => ({ ...PLAIN, model: `m${n}` }));
    expect((await gradeAttempts(priced, withLedger(...many))).cost).toMatchObject({
      withoutPrice: 1000,
      withoutUsage: 2,
    });
  });

  test('an attempt or an episode that has no ledger', async () => {
    expect((await gradeAttempts(priced, fromTo({}, {}), withLedger(PLAIN))).cost).toMatchObject({
      amount: 2,
      floor: true,
    });
    const rubric = await rubricWith({ a: QUEST, b: QUEST }, { prices: PRICES });
    const run = await newRun(rubric);
    await playAttempts(run, 'a', [withLedger(PLAIN)]);
    expect((await verify(run.folder, { rubric, jobs: 1 })).sheet.cost.floor).toBe(false);
    await playAttempts(run, 'b', [fromTo({}, cleared(1))]);
    const { sheet } = await verify(run.folder, { rubric, jobs: 1 });
    expect([sheet.cost.floor, ...sheet.episodes.map(({ cost }) => cost?.floor)]).toEqual([true, false, undefined]);
  });
});

test('the figure is a floor when the seal of one episode does not hold', async () => {
  const rubric = await rubricWith({ a: QUEST, b: QUEST }, { prices: PRICES });
  const run = await newRun(rubric);
  for (const game of ['a', 'b']) await playAttempts(run, game, [withLedger(PLAIN)]);
  writeFileSync(join(run.folder, 'b/requests.jsonl'), '');
  const { sheet } = await verify(run.folder, { rubric, jobs: 1 });
  expect(sheet.cost).toMatchObject({ amount: 2, floor: true, incompleteLedgers: 1 });
});

test('a note about a bad line does not name a held-out game', async () => {
  const rubric = await rubricWith({ moonfall: { ...QUEST, heldOut: { alias: 'game-x' } } }, { prices: PRICES });
  const { sheet } = await gradeAttempts(rubric, withLedger('{', { ...PLAIN, model: 'moonfall-tuned' }));
  expect(sheet.notes.join()).toContain('lines that are not counted');
  expect(JSON.stringify(sheet)).not.toContain('moonfall');
});

test('--prices gives or replaces the table, and the sheet shows its digest', async () => {
  const bare = await rubricWith({ quest: QUEST });
  const { folder, sheet } = await gradeAttempts(bare, withLedger(PLAIN));
  expect(sheet).toMatchObject({ prices: null, cost: { requests: 1, amount: null, currency: null } });
  const file = join(tempDir(), 'prix été.json');
  const sheetWith = async (rubric, prices) => {
    writeFileSync(file, `\ufeff${JSON.stringify(prices, null, 4).replaceAll('\n', '\r\n')}`);
    return (await verifyJson([folder, '--rubric', rubric, '--prices', file])).sheet;
  };
  const { prices: digest } = (await verify(folder, { rubric: priced })).sheet;
  expect(await sheetWith(bare, PRICES)).toMatchObject({ prices: digest, cost: { amount: 2 } });
  const dearer = await sheetWith(priced, { ...PRICES, models: { open: { input: 5, output: 5 } } });
  expect([dearer.cost.amount, dearer.prices === digest]).toEqual([5, false]);
  writeFileSync(file, JSON.stringify({ ...PRICES, models: { open: { input: '2', output: 1 } } }));
  expect(await tickproof(['verify', folder, '--prices', file])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('models.open.input must be number'),
  });
});

describe('an input log', () => {
  const events = [1e9 + 6, 1e9, 1e9 + 2, 1e9 + 2, 1e9 + 30].map((seconds) => ({ seconds, action: 'key w' }));
  const played = (text, end = {}) =>
    gradeAttempts(priced, { ...fromTo({}, cleared(1)), logs: { 'inputs.jsonl': text }, end });

  test('gives inputs a minute and the seconds between actions, on any clock and in any order', async () => {
    const { activity, sheet } = await played(lines(...events));
    expect(activity).toEqual({ inputs: 5, perMinute: 5, secondsBetween: 4 });
    expect(sheet.activity).toEqual(activity);
  });

  test('is timed by itself in an import', async () => {
    expect((await played(lines(...events), { origin: 'imported', wallSeconds: null })).activity.perMinute).toBe(10);
  });

  test('has its bad lines disclosed', async () => {
    const { activity, sheet } = await played(lines(...events, { action: 'key w' }));
    expect([activity.inputs, sheet.score]).toEqual([5, 10]);
    expect(sheet.notes[0]).toMatch(/^quest\/inputs.jsonl, line 6: .*'seconds'/);
  });
});
