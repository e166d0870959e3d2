import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { sheetMarkdown } from '../../src/index.js';
import { jsonLines, newPath, playedHere, sheetOf, shortRubric, startRecord } from '../record/support.js';
import { ROOT, tempDir, until } from '../support/cli.js';
import { asPrinted } from '../support/errors.js';
import { filesIn } from '../support/runs.js';
import { agent, answer, CHAT_USAGE, KEY, PRICE, PRICES, startApi } from './api.js';

const env = { OPENAI_API_KEY: KEY, SAME_KEY: KEY };
vi.stubEnv('OPENAI_API_KEY', KEY);
const seek = 'OPENAI_API_KEY=sk-the';
/** What the agent put in its prompt. */
const told = ({ body }) => JSON.parse(JSON.parse(body).messages[0].content);
const rubric = await shortRubric({ prices: PRICES });
/** Three turns. */
const terms = (api, plan?) => ({ agent: agent(plan), pace: 'ticks:20', rubric, meter: `openai=${api.url}/v1` });

test("an unchanged agent has a cost, and neither the key nor a prompt is sealed or in the agent's reach", async () => {
  const api = await startApi();
  const { out, done } = startRecord(terms(api, { logs: true, seek }), [], { env });
  const { code, stderr } = await done;
  expect(code, stderr).toBe(0);
  // The agent logged the same requests itself, and they count once.
  const sheet = await sheetOf(out, rubric);
  expect(sheet.cost).toMatchObject({ requests: 3, amount: 3 * PRICE, floor: false, metered: true });
  expect(sheetMarkdown(sheet)).toContain('3 requests, by the meter');
  expect(sheetMarkdown({ ...sheet, cost: { ...sheet.cost, metered: undefined } })).toContain('as the harness logged');
  const { env: given, found } = told(api.seen[0]);
  expect(found).toBe(false);
  expect([api.seen[0].headers.authorization, JSON.stringify(given).includes(KEY)]).toEqual([`Bearer ${KEY}`, false]);
  const sealed = filesIn(out).map((file) => readFileSync(join(out, file), 'utf8'));
  for (const secret of [KEY, given.OPENAI_API_KEY, 'next move', api.url]) expect(sealed.join()).not.toContain(secret);
});

test("an isolated agent has one too, and finds the key neither in its referee's process nor in its folder", async () => {
  const [api, cwd] = [await startApi(), tempDir()];
  writeFileSync(join(cwd, '.env'), `${'# a comment\n'.repeat(200)}OPENAI_API_KEY=${KEY}\n`);
  writeFileSync(join(cwd, 'notes.txt'), 'nothing secret\n');
  const options = { ...terms(api), agent: `cat notes.txt .env >&2; ${agent({ seek })}` };
  const { out, done } = startRecord(options, ['--witnessed', '--allow-read', ROOT], { cwd, env });
  const { code, stderr } = await done;
  expect(code, stderr).toBe(0);
  expect(told(api.seen[0]).found).toBe(false);
  expect(JSON.stringify(told(api.seen[0]).env)).not.toContain(KEY);
  const printed = readFileSync(`${out}.output/lamps-0.log`, 'utf8');
  expect([printed.includes('nothing secret'), printed.includes(KEY)]).toEqual([true, false]);
  expect((await sheetOf(out, rubric)).cost).toMatchObject({ requests: 3, amount: 3 * PRICE, floor: false });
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
  const { out } = await playedHere({ ...terms(api), seeds: [1, 2], jobs: 2 });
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
  const unless = newPath('go');
  const { child, done, again } = startRecord(terms(api, { hangAt: 40, unless }), [], { env });
  await until(() => api.seen.length === 3);
  child.kill('SIGKILL');
  await done;
  await until(() => hungUp, 'the request to be dropped');

  writeFileSync(unless, '');
  await expect(asPrinted(playedHere({ ...again, meter: undefined }))).rejects.toThrow('--meter openai');
  const { cost } = (await playedHere(again)).sheet;
  const answered = api.seen.length - 1;
  expect(cost).toMatchObject({ requests: answered, floor: true, incompleteLedgers: 1 });
  expect(cost.amount).toBeCloseTo(answered * PRICE, 9);
});

test.each([
  ['builtin:solver', 'is for an agent that a command starts'],
  [`agent --key ${KEY}`, 'holds the real API key'],
])('the agent %s is refused before anything is written', async (command, cause) => {
  const out = newPath();
  const refusal = await asPrinted(playedHere({ ...terms(await startApi()), agent: command, out })).catch(String);
  expect([refusal, existsSync(out)]).toEqual([expect.stringContaining(cause), false]);
  expect(refusal).not.toContain(KEY);
});
