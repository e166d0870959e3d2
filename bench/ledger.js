// Prices a ledger of a million requests, beside two ways that only add up tokens and check nothing: jq, and
// readline with JSON.parse. It needs jq (Debian: apt-get install jq).
import { appendFileSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { measure, medianOf, tickproof, work } from './support/measure.js';

const models = {
  chat: { input: 2, cachedInput: 0.5, output: 8 },
  responses: { input: 1, cachedInput: 0.25, output: 4 },
  messages: { input: 3, cachedInput: 0.3, cacheWrite: 3.75, output: 15 },
};
const MODELS = Object.keys(models);

/** A request in the full form of its API, and its price in millionths. */
function request(n) {
  const model = MODELS[n % 3];
  const [fresh, cached, output] = [200 + ((n * 7919) % 3000), 128 * (n % 40), 20 + ((n * 31) % 400)];
  const total_tokens = fresh + cached + output;
  const usage = {
    chat: {
      ...{ prompt_tokens: fresh + cached, completion_tokens: output, total_tokens },
      prompt_tokens_details: { cached_tokens: cached, audio_tokens: 0 },
      completion_tokens_details: { reasoning_tokens: 0, audio_tokens: 0 },
    },
    responses: {
      ...{ input_tokens: fresh + cached, output_tokens: output, total_tokens },
      input_tokens_details: { cached_tokens: cached },
      output_tokens_details: { reasoning_tokens: 0 },
    },
    messages: {
      ...{ input_tokens: fresh, output_tokens: output, service_tier: 'standard' },
      ...{ cache_read_input_tokens: cached, cache_creation_input_tokens: 0 },
    },
  }[model];
  const price = models[model];
  return {
    line: `${JSON.stringify({ id: `req_${(n * 2654435761).toString(36)}`, model, usage })}\n`,
    millionths: fresh * price.input + cached * price.cachedInput + output * price.output,
  };
}

const PLAIN = `let tokens = 0;
  require('readline').createInterface({ input: require('fs').createReadStream(process.argv[1]) })
    .on('line', (line) => { const { usage } = JSON.parse(line); tokens += usage.prompt_tokens ?? usage.input_tokens; })
    .on('close', () => console.log(tokens));`;

const JQ = 'reduce inputs.usage as $u (0; . + ($u.prompt_tokens // $u.input_tokens))';

mkdirSync(join(work, 'world/stats'), { recursive: true });
writeFileSync(join(work, 'world/stats/player.json'), '{}');
writeFileSync(join(work, 'prices.json'), JSON.stringify({ format: 'tickproof-prices/1', currency: 'USD', models }));

for (const count of [250_000, 1_000_000]) {
  const [ledger, run] = [join(work, `${count}.jsonl`), `run-${count}`];
  let expected = 0;
  for (let from = 0; from < count; from += 10_000) {
    const batch = Array.from({ length: 10_000 }, (_, n) => request(from + n));
    for (const { millionths } of batch) expected += millionths / 1e6;
    appendFileSync(ledger, batch.map(({ line }) => line).join(''));
  }
  const game = ['--rubric', 'minecraft', '--game', 'minecraft', '--saves', 'world'];
  tickproof(['capture', ...game, '--requests', ledger, '--out', run]);
  // The world has no level.dat, so it waits for a review. It costs the same.
  const ours = medianOf(3, () => tickproof(['verify', run, '--prices', 'prices.json', '--json'], { codes: [3] }));
  const plain = medianOf(3, () => measure([process.execPath, '-e', PLAIN, ledger]));
  const jq = measure(['jq', '-n', JQ, ledger]);
  const { cost } = JSON.parse(ours.stdout);
  if (cost.requests !== count || cost.floor || Math.abs(cost.amount - expected) > 1e-4) {
    throw new Error(`The ledger costs ${expected}, and the sheet says ${JSON.stringify(cost)}.`);
  }
  const shown = ({ wall, cpu, megabytes }) =>
    `${wall.toFixed(2)} s, ${cpu.toFixed(2)} s of CPU, ${megabytes.toFixed(0)} MB`;
  console.log(`${count} requests, ${(statSync(ledger).size / 1e6).toFixed(0)} MB`);
  console.log(`  verify (seal, schema and prices)  ${shown(ours)}`);
  const beside = (other) => `${shown(other)}; by CPU, verify is ${(other.cpu / ours.cpu).toFixed(2)}x as fast`;
  console.log(`  jq, tokens only                   ${beside(jq)}`);
  console.log(`  readline, tokens only             ${beside(plain)}`);
}
