import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const { OPENAI_BASE_URL: base, OPENAI_MODEL: model, OPENAI_API_KEY: apiKey, TICKPROOF_REQUESTS: ledger } = process.env;
const PATIENCE_MS = Number(process.env.OPENAI_PATIENCE_SECONDS ?? 600) * 1000;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;
/** With this exit code the episode stays open for `--resume`, and is not the agent's zero. */
const MODEL_UNREACHABLE = 75;

export const picture = (png) => ({ type: 'image_url', image_url: { url: `data:image/png;base64,${png}` } });

/** `Retry-After` holds seconds or a date. Zero where the server does not say. */
function askedWaitMs(headers) {
  const after = headers.get('retry-after');
  return Number(headers.get('retry-after-ms')) || Number(after) * 1000 || Date.parse(after) - Date.now() || 0;
}

async function tryOnce(body) {
  const headers = { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
  try {
    const response = await fetch(`${base.replace(/\/$/, '')}/chat/completions`, { method: 'POST', headers, body });
    if (response.ok) return { answer: await response.json() };
    const { status } = response;
    const text = await response.text();
    // An empty account is a 429 too, and no wait fills it.
    const mayPass = ([408, 409, 429].includes(status) || status >= 500) && !text.includes('insufficient_quota');
    return {
      trouble: `The model's endpoint answered ${status}: ${text.slice(0, 300)}`,
      mayPass,
      askedMs: askedWaitMs(response.headers),
    };
  } catch (error) {
    return { trouble: `Cannot reach the model: ${error.cause?.message ?? error.message}`, mayPass: true, askedMs: 0 };
  }
}

/** The model's next message. It waits out rate limits and outages, and exits once they outlast its patience. */
export async function complete(request) {
  const body = JSON.stringify({ model, ...request });
  const deadline = Date.now() + PATIENCE_MS;
  for (let backOffMs = FIRST_WAIT_MS; ; backOffMs = Math.min(2 * backOffMs, LONGEST_WAIT_MS)) {
    const { answer, trouble, mayPass, askedMs } = await tryOnce(body);
    if (answer) {
      const line = { model: answer.model ?? model, usage: answer.usage ?? null };
      if (ledger) appendFileSync(ledger, `${JSON.stringify(line)}\n`);
      return answer.choices?.[0]?.message ?? {};
    }
    console.error(trouble);
    const waitMs = Math.max(askedMs, backOffMs);
    if (!mayPass || Date.now() + waitMs > deadline) process.exit(MODEL_UNREACHABLE);
    await sleep(waitMs);
  }
}
