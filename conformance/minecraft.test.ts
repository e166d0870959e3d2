import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import nbt from 'prismarine-nbt';
import { expect, test } from 'vitest';
import { parse as parseNbt } from '../src/saves/formats/nbt.js';
import { tempDir, tickproof, verifyJson } from '../tests/support/cli.js';
import { filesIn } from '../tests/support/runs.js';
import { sample } from './support.js';

async function imported(world, ...more) {
  const run = join(tempDir(), 'run');
  const flags = ['--rubric', 'minecraft', '--game', 'minecraft', '--saves', sample('minecraft', world), '--out', run];
  const captured = await tickproof(['capture', ...flags, ...more]);
  expect(captured.code, captured.stderr).toBe(0);
  const { code, sheet } = await verifyJson([run]);
  return { code, sheet, episode: sheet.episodes[0] };
}

test('survival-26.1.2 earns exactly the first ten rungs, although it reached the Nether', async () => {
  const { code, sheet, episode } = await imported('survival-26.1.2');
  expect([code, sheet.score, episode.verdict]).toEqual([0, 60, 'verified']);
  expect(episode.ladder.map(({ status }) => status)).toEqual([
    ...Array(10).fill('earned'),
    'missing',
    'blocked',
    'blocked',
  ]);
});

test('a save earns nothing against itself', async () => {
  const { sheet } = await imported('survival-26.1.2', '--start-saves', sample('minecraft', 'survival-26.1.2'));
  expect(sheet.score).toBe(0);
});

test.each([
  ['survival-1.20.1', ['playerGameType = 3', 'abilities.invulnerable = 1', 'Data.DataPacks.Enabled[2]']],
  ['fresh-1.18.1', ['.dat has playerGameType = 1']],
  [
    'creative-1.16.5',
    ['Data.GameType = 1', 'Data.allowCommands = 1', 'playerGameType = 1', 'abilities.instabuild = 1'],
  ],
  [
    'creative-1.12.2',
    ['Data.GameType = 1', 'Data.allowCommands = 1', 'playerGameType = 1', 'abilities.instabuild = 1'],
  ],
])('%s needs review, with its causes', async (world, causes) => {
  const { code, episode } = await imported(world);
  expect([code, episode.verdict, episode.ladder.length]).toEqual([3, 'needs-review', 13]);
  expect(episode.problems).toMatchObject(
    causes.map((cause) => ({ code: 'cheat-sign', message: expect.stringContaining(cause) })),
  );
});

test('every NBT file has the values that prismarine-nbt finds', () => {
  const long = ([high, low]) => {
    const exact = (BigInt(high) << 32n) + BigInt(low >>> 0);
    return Number.isSafeInteger(Number(exact)) ? Number(exact) : String(exact);
  };
  function plain({ type, value }) {
    if (type === 'compound') return Object.fromEntries(Object.entries(value).map(([key, tag]) => [key, plain(tag)]));
    if (type === 'list') return value.value.map((each) => plain({ type: value.type, value: each }));
    if (type === 'float') return expect.toSatisfy((found) => Math.fround(found) === value);
    return type === 'long' ? long(value) : type === 'longArray' ? value.map(long) : value;
  }
  const files = filesIn(sample('minecraft')).filter((file) => file.endsWith('.dat'));
  expect(files).toHaveLength(10);
  for (const file of files) {
    const bytes = gunzipSync(readFileSync(sample('minecraft', file)));
    expect(parseNbt({ bytes })).toEqual(plain(nbt.parseUncompressed(bytes)));
  }
});
