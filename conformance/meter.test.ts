import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agent, answer, KEY, PRICE, PRICES, startApi } from '../tests/meter/api.js';
import { newPath, sheetOf, shortRubric } from '../tests/record/support.js';
import { tempDir, tickproof } from '../tests/support/cli.js';
import { writeCertificate } from './support.js';

test('the meter speaks TLS to its API, and sends no key to one whose certificate it cannot trust', async () => {
  const cwd = tempDir();
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(cwd, name));
  writeCertificate(key, cert);
  const api = await startApi(answer, { key: readFileSync(key), cert: readFileSync(cert) });
  const rubric = await shortRubric({ prices: PRICES });
  const args = ['record', '--agent', agent(), '--ticks', '20', '--rubric', rubric, '--meter', `openai=${api.url}/v1`];

  const { stderr } = await tickproof([...args, '--out', newPath()], { env: { OPENAI_API_KEY: KEY } });
  expect([api.seen, stderr]).toEqual([[], expect.stringMatching(/The meter cannot reach .*SELF_SIGNED/)]);

  const out = newPath();
  await tickproof([...args, '--out', out], { env: { OPENAI_API_KEY: KEY, NODE_EXTRA_CA_CERTS: cert } });
  expect((await sheetOf(out, rubric)).cost).toMatchObject({ requests: 3, amount: 3 * PRICE, floor: false });
});
