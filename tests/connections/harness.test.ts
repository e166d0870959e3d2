import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { quote } from 'shell-quote';
import { expect, test } from 'vitest';
import { allAtOnce, jsonLines, newPath, playedHere, sheetOf, shortRubric } from '../record/support.js';
import { ROOT } from '../support/cli.js';
import { inputLines } from './support.js';

allAtOnce();
const rubric = await shortRubric();
const usage = { prompt_tokens: 100, completion_tokens: 5 };
const harness = quote([process.execPath, join(ROOT, 'examples/agents/openai.mjs')]);

/** Plays against a model that gives these answers in order. A number is a status, with one second of `Retry-After`. */
async function against(answers, { metered = false, env = '', ...options }) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ at: performance.now(), url: request.url, body: await json(request) });
    const message = answers.shift();
    if (typeof message === 'number') response.writeHead(message, { 'retry-after': '1' }).end('{}');
    else if (message)
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ model: 'mock-1', usage, choices: [{ message }] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  const agent = `${metered ? '' : `OPENAI_BASE_URL=${url}`} OPENAI_MODEL=mock ${env} ${harness}`;
  const run = playedHere({ agent, pace: 'ticks:20', rubric, meter: metered ? `openai=${url}` : undefined, ...options });
  return { requests, ...(await run.finally(() => server.close().closeAllConnections())) };
}

const says = (...actions) => ({ content: `\`\`\`json\n${JSON.stringify({ actions })}\n\`\`\`` });
const calls = (...each) => ({
  role: 'assistant',
  tool_calls: each.map(([name, text]) => ({ id: name, function: { name, arguments: text } })),
});
const ANSWERS = {
  stdio: [says('press 9 90', 'jump', 'move 640 1'), says('down A')],
  x11: [says('mousemove 9 90', 'mousedown 1', 'exec false'), says('keydown a')],
  mcp: [calls(['fly', '{'], ['left_click', '{"coordinate":[9,90]}']), calls(['key', '{"text":"a"}'])],
};

test.concurrent.each([
  ...Object.keys(ANSWERS).map((via) => [via, {}]),
  ...Object.keys(ANSWERS).map((via) => [via, { metered: true, witnessed: true }]),
])('through %s with %j it waits out a rate limit, outlasts bad answers, and has a cost', async (via, options) => {
  const [first, last] = ANSWERS[via];
  const { requests, out, episode } = await against([429, first, { content: 'No idea.' }, last], { via, ...options });
  expect(episode).toMatchObject({ verdict: 'verified', ended: { how: 'game-over' } });
  expect(inputLines(out)).toEqual(expect.arrayContaining(['0 press 9 90', '40 down A']));
  expect(requests[1].at - requests[0].at).toBeGreaterThan(990);
  expect(requests[0]).toMatchObject({ url: '/v1/chat/completions', body: { model: 'mock' } });
  expect(JSON.stringify(requests[0].body.messages)).toMatch(/Switch off every lamp.*data:image\/png;base64,iVBOR/);
  expect(jsonLines(join(out, 'lamps-0/requests.jsonl')).filter((line) => line.usage)).toMatchObject(
    Array(3).fill({ model: 'mock-1' }),
  );
});

test.concurrent.each([
  ['stdio', [401]],
  ['x11', [429, 429]],
  ['mcp', [503, 503]],
])('through %s it gives up after %j, which is no zero', async (via, answers) => {
  const out = newPath();
  await expect(against(answers, { via, out, env: 'OPENAI_PATIENCE_SECONDS=1.9' })).rejects.toThrow(
    'could not be reached',
  );
  expect((await sheetOf(out, rubric)).episodes[0]).toMatchObject({
    verdict: 'unscored',
    problems: [{ code: 'still-open' }],
  });
});
