import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { buildSync } from 'esbuild';
import { quote } from 'shell-quote';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../support/cli.js';
import { jsonLines, newPath, played, shortRubric } from './support.js';

const example = (name) => join(ROOT, 'examples/agents', name);
const compiled = newPath('balloons.mjs');
buildSync({ entryPoints: [example('balloons.ts')], outfile: compiled });
const typescript = quote([process.execPath, compiled]);
const python = quote(['python3', example('balloons.py')]);

describe.concurrent('an agent that reads the pixels of balloons', () => {
  // At clock:20 an answer may take three quarters of a second and still hit, and a miss is not yet a loss.
  test.each([
    ['in TypeScript wins on a real clock', typescript, 'clock:20', 'won'],
    ['in Python wins on a real clock', python, 'clock:20', 'won'],
    ['loses on the clock when it is slowed', `${python} 700`, 'clock:60', 'lost'],
    ['wins in tick mode, slowed as much', `${python} 700`, 'ticks:20', 'won'],
  ])('%s, when it is isolated', async (_, agent, pace, outcome) => {
    const { episode } = await played({ agent, pace, games: ['balloons'], witnessed: true });
    expect(episode).toMatchObject({ verdict: 'verified', origin: 'live', outcome });
  });
});

test('the OpenAI-compatible agent sends the picture, outlasts errors and bad answers, and writes the ledger', async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 5 };
  const answers = [
    null,
    '```json\n{"actions":["press 9 90","jump","move 640 1"]}\n```',
    'No idea.',
    '{"actions":["down A"]}',
  ];
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, key: request.headers.authorization, body: await json(request) });
    const content = answers.shift();
    response
      .writeHead(content ? 200 : 429)
      .end(JSON.stringify({ model: 'mock-1', usage, choices: [{ message: { content } }] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const env = `OPENAI_BASE_URL=http://127.0.0.1:${server.address().port}/v1 OPENAI_MODEL=mock OPENAI_API_KEY=sk-test`;
  const agent = `${env} ${quote([process.execPath, example('openai.mjs')])}`;
  const { out, episode } = await played({
    agent,
    pace: 'ticks:20',
    witnessed: true,
    rubric: await shortRubric(),
  }).finally(() => server.close());

  expect(episode).toMatchObject({ verdict: 'verified', ended: { how: 'game-over' } });
  expect(requests[0]).toMatchObject({ url: '/v1/chat/completions', key: 'Bearer sk-test', body: { model: 'mock' } });
  expect(requests[0].body.messages[1].content[1].image_url.url).toMatch(/^data:image\/png;base64,iVBOR/);
  expect(jsonLines(join(out, 'lamps-0/decisions.jsonl')).map(({ reply }) => reply.actions)).toEqual([
    ['press 9 90'],
    [],
    ['down A'],
  ]);
  expect(jsonLines(join(out, 'lamps-0/requests.jsonl'))).toEqual(Array(3).fill({ model: 'mock-1', usage }));
});
