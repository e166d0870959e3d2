import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sheetMarkdown } from '../../src/index.js';
import { jsonLines, newPath, sheetOf, shortRubric } from '../record/support.js';
import { BIN, ROOT, start, tempDir, tickproof, until } from '../support/cli.js';
import { filesIn } from '../support/runs.js';
import { agent, answer, CHAT_USAGE, KEY, PRICE, PRICES, startApi } from './api.js';

const env = { OPENAI_API_KEY: KEY, SAME_KEY: KEY };
/** What the agent put in its prompt. */
const told = ({ body }) => JSON.parse(JSON.parse(body).messages[0].content);
const rubric = await shortRubric({ prices: PRICES });
/** Three turns. */
const recording = (out, plan?) => ['record', '--agent', agent(plan), '--ticks', '20', '--rubric', rubric, '--out', out];

test("an unchanged agent has a cost, and neither the key nor a prompt is sealed or in the agent's hands", async () => {
  const api = await startApi();
  const out = newPath();
  const result = await tickproof([...recording(out, { logs: true }), '--meter', `openai=${api.url}/v1`], { env });
  expect(result.code, result.stderr).toBe(0);
  // The agent logged the same requests itself, and they count once.
  const sheet = await sheetOf(out, rubric);
  expect(sheet.cost).toMatchObject({ requests: 3, amount: 3 * PRICE, floor: false, metered: true });
  expect(sheetMarkdown(sheet)).toContain('3 requests, by the meter');
  expect(sheetMarkdown({ ...sheet, cost: { ...sheet.cost, metered: undefined } })).toContain('as the harness logged');
  const given = told(api.seen[0]).env;
  expect([api.seen[0].headers.authorization, JSON.stringify(given).includes(KEY)]).toEqual([`Bearer ${KEY}`, false]);
  const sealed = filesIn(out).map((file) => readFileSync(join(out, file), 'utf8'));
  for (const secret of [KEY, given.OPENAI_API_KEY, 'next move', api.url]) expect(sealed.join()).not.toContain(secret);
});

test.each([[[]], [['--witnessed', '--allow-read', ROOT]]])(
  "with the flags %j, a metered agent cannot read the key in its referee's process",
  async (flags) => {
    const api = await startApi();
    const out = newPath();
    const args = [...recording(out, { seek: 'OPENAI_API_KEY=sk-the' }), ...flags, '--meter', `openai=${api.url}/v1`];
    const { code, stderr } = await tickproof(args, { env });
    expect(code, stderr).toBe(0);
    expect(told(api.seen[0]).found).toBe(false);
    expect(JSON.stringify(told(api.seen[0]).env)).not.toContain(KEY);
    expect((await sheetOf(out, rubric)).cost).toMatchObject({ requests: 3, amount: 3 * PRICE, floor: false });
  },
);

test("an isolated agent's working folder lacks the files that hold the meter's key", async () => {
  const [cwd, out] = [tempDir(), newPath()];
  writeFileSync(join(cwd, '.env'), `${'# a comment\n'.repeat(200)}OPENAI_API_KEY=${KEY}\n`);
  writeFileSync(join(cwd, 'notes.txt'), 'nothing secret\n');
  const flags = ['--witnessed', '--meter', `openai=${(await startApi()).url}/v1`, '--rubric', rubric, '--out', out];
  await tickproof(['record', '--agent', 'cat notes.txt .env >&2', '--ticks', '20', ...flags], { cwd, env });
  const printed = readFileSync(`${out}.output/lamps-0.log`, 'utf8');
  expect([printed.includes('nothing secret'), printed.includes(KEY)]).toEqual([true, false]);
});

test('episodes that play at once each get their own requests', async () => {
  const tokens = [];
  const held = [];
  const api = await startApi((request, response) => {
    const token = told(request).env.OPENAI_API_KEY;
    if (!tokens.includes(token)) tokens.push(token);
    const body = JSON.stringify({ model: `for-${tokens.indexOf(token)}`, usage: CHAT_USAGE });
    held.push(() => response.writeHead(200, { 'content-type': 'application/json' }).end(body));
    // Neither is answered until both have asked, so they overlap at each turn.
    if (held.length === 2) for (const reply of held.splice(0).reverse()) reply();
  });
  const out = newPath();
  const more = ['--seeds', '1', '2', '--jobs', '2', '--meter', `openai=${api.url}/v1`];
  expect((await tickproof([...recording(out), ...more], { env })).code).toBe(0);
  const models = ['lamps-1', 'lamps-2'].map((id) =>
    jsonLines(join(out, id, 'requests.jsonl')).map(({ model }) => model),
  );
  expect(models.sort()).toEqual([Array(3).fill('for-0'), Array(3).fill('for-1')]);
});

test('a killed run leaves no connection, and goes on only with its meter, as a floor', async () => {
  let hungUp = false;
  const api = await startApi((request, response) => {
    if (!told(request).hangs) return answer(request, response);
    response.on('close', () => {
      hungUp = true;
    });
  });
  const [out, unless] = [newPath(), newPath('go')];
  const args = [...recording(out, { hangAt: 40, unless }), '--resume'];
  const meter = ['--meter', `openai=${api.url}/v1`];
  const { child, done } = start(process.execPath, [BIN, ...args, ...meter], { env });
  await until(() => api.seen.length === 3);
  child.kill('SIGKILL');
  await done;
  await until(() => hungUp, 'the request to be dropped');

  writeFileSync(unless, '');
  expect(await tickproof(args, { env })).toMatchObject({ code: 2, stderr: expect.stringContaining('--meter openai') });
  expect((await tickproof([...args, ...meter], { env })).code).toBe(0);
  const answered = api.seen.length - 1;
  const { cost } = await sheetOf(out, rubric);
  expect(cost).toMatchObject({ requests: answered, floor: true, incompleteLedgers: 1 });
  expect(cost.amount).toBeCloseTo(answered * PRICE, 9);
});

test.each([
  ['builtin:solver', 'is for an agent that a command starts'],
  [`agent --key ${KEY}`, 'holds the real API key'],
])('the agent %s is refused before anything is written', async (command, cause) => {
  const api = await startApi();
  const out = newPath();
  const args = ['record', '--agent', command, '--ticks', '20', '--out', out, '--meter', `openai=${api.url}`];
  const { code, stderr } = await tickproof(args, { env });
  expect([code, stderr, existsSync(out)]).toEqual([2, expect.stringContaining(cause), false]);
  expect(stderr).not.toContain(KEY);
});
