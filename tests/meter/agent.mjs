// An agent that knows nothing of the meter: it asks OpenAI's SDK at each turn. Its one argument is a plan in JSON.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import OpenAI from 'openai';

const plan = JSON.parse(process.argv[2] ?? '{}');
const { OPENAI_BASE_URL, TICKPROOF_REQUESTS } = process.env;
// Left to its default, the SDK would call the real API.
if (!OPENAI_BASE_URL?.startsWith('http://127.0.0.1:')) process.exit(9);
const client = new OpenAI({ maxRetries: 0 });

/** Whether the shell that started it, or the shell's parent, shows a variable with this start. */
function parentsShow(start) {
  const [, grandparent] = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${process.ppid}/status`, 'utf8'));
  return [process.ppid, grandparent].some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').includes(start);
    } catch {
      return false;
    }
  });
}
const found = plan.seek && parentsShow(plan.seek);

console.log(JSON.stringify({ ready: true }));
for await (const line of createInterface({ input: process.stdin })) {
  const { nonce, tick } = JSON.parse(line);
  const hangs = tick >= plan.hangAt && !existsSync(plan.unless);
  const content = JSON.stringify({ prompt: 'What is my next move?', hangs, found, env: process.env });
  const { model, usage } = await client.chat.completions.create({ model: 'm', messages: [{ role: 'user', content }] });
  if (plan.logs) appendFileSync(TICKPROOF_REQUESTS, `${JSON.stringify({ model, usage, content })}\n`);
  console.log(JSON.stringify({ nonce, actions: [] }));
}
