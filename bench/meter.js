// What `record --meter` adds to a request. An agent sends each request twice, by turns: straight to a stand-in API
// that answers at once, and through the meter.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { quote } from 'shell-quote';
import { tickproof, work } from './support/measure.js';

const [API, AGENT] = ['api', 'agent'].map((name) =>
  fileURLToPath(new URL(`support/meter-${name}.js`, import.meta.url)),
);
const api = fork(API);
try {
  const [url] = await once(api, 'message');
  const report = join(work, 'times.json');
  const agent = quote([process.execPath, AGENT, url, report]);
  const game = ['--games', 'lamps', '--ticks', '60', '--start-timeout', '600'];
  const env = { OPENAI_API_KEY: 'sk-only-for-the-stand-in' };
  tickproof(['record', '--agent', agent, ...game, '--meter', `openai=${url}`, '--out', 'run'], { env });
  const { sent, cases } = JSON.parse(readFileSync(report, 'utf8'));
  const { cost } = JSON.parse(tickproof(['verify', 'run', '--json'], { codes: [0, 3] }).stdout);
  if (cost.requests !== sent || cost.withoutUsage > 0) {
    throw new Error(`The agent sent ${sent} requests, and the sheet says ${JSON.stringify(cost)}.`);
  }
  const at = (share, times) => times.toSorted((a, b) => a - b)[Math.floor(times.length * share)];
  for (const { name, direct, metered } of cases) {
    const added = (share) => `${(at(share, metered) - at(share, direct)).toFixed(2)} ms`;
    const base = `${at(0.5, direct).toFixed(2)} ms direct`;
    console.log(`${name.padEnd(26)} ${base}; the meter adds ${added(0.5)} at the median, ${added(0.95)} at p95`);
  }
} finally {
  api.kill();
}
