// Times requests to the API at its first argument, with and without the meter, and writes the times to its second.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { createInterface } from 'node:readline';

const [api, report] = process.argv.slice(2);
const { OPENAI_BASE_URL: meter, OPENAI_API_KEY: key } = process.env;
const [WARM_UP, ROUNDS] = [20, 500];
const CASES = [
  ['2 kB of text', 2e3, 'application/json'],
  ['a screenshot of 400 kB', 4e5, 'application/json'],
  ['a stream of 200 events', 2e3, 'text/event-stream'],
];

/** From the first byte of the request to the last of the answer. */
async function time(base, body, accept) {
  const began = performance.now();
  const headers = { authorization: `Bearer ${key}`, accept };
  const [answer] = await once(request(`${base}/chat/completions`, { method: 'POST', headers }).end(body), 'response');
  await once(answer.resume(), 'end');
  if (answer.statusCode !== 200) throw new Error(`${base} answered ${answer.statusCode}.`);
  return performance.now() - began;
}

const cases = [];
for (const [name, size, accept] of CASES) {
  const content = randomBytes(size * 0.75).toString('base64');
  const body = Buffer.from(JSON.stringify({ model: 'm', messages: [{ role: 'user', content }] }));
  const [direct, metered] = [[], []];
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    direct.push(await time(api, body, accept));
    metered.push(await time(meter, body, accept));
  }
  cases.push({ name, direct: direct.slice(WARM_UP), metered: metered.slice(WARM_UP) });
}
writeFileSync(report, JSON.stringify({ sent: CASES.length * (WARM_UP + ROUNDS), cases }));

console.log(JSON.stringify({ ready: true }));
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify({ nonce: JSON.parse(line).nonce, actions: [] }));
}
