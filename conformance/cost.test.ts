import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, tickproof, verifyJson } from '../tests/support/cli.js';
import { sample } from './support.js';

test.each([
  ['cached-tokens-full-price', 'deepseek', 0.575],
  ['cached-tokens-full-price', 'langchain', 0.575],
  ['cached-tokens-full-price', 'codex', 0.575],
  ['usage-not-read', 'gemini', 3.5],
  ['usage-not-read', 'bedrock', 0.575],
  ['usage-not-read', 'reasoning-apart', 3.5],
])('%s: the ledger %s costs exactly %d', async (folder, ledger, amount) => {
  const cwd = sample('../faults/files', folder);
  const run = join(tempDir(), 'run');
  const capture = ['capture', '--rubric', 'frozen.json', '--game', 'g', '--out', run, '--saves', 'save'];
  expect((await tickproof([...capture, '--requests', `${ledger}.jsonl`], { cwd })).code).toBe(0);
  const { sheet } = await verifyJson([run, '--rubric', 'frozen.json', '--prices', 'prices.json'], { cwd });
  expect(sheet.cost).toMatchObject({ requests: 1, amount, floor: false });
});
