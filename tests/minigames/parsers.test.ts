import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkRecordingShape } from '../../src/formats/minigames/check/checklist.js';
import { readCommand } from '../../src/formats/minigames/command.js';
import { parseInputLog } from '../../src/formats/minigames/episode.js';
import { EvidenceError } from '../../src/model/errors.js';
import { tempDir } from '../support/cli.js';
import { writeRecording } from './support.js';

function succeedsOrRejects(parse) {
  try {
    parse();
  } catch (error) {
    expect(error).toBeInstanceOf(EvidenceError);
  }
}

test.each([
  ['', { seed: '0', pace: 'clock:60', record: false }],
  ['--ticks', { pace: 'ticks:1' }],
  ['--ticks --record', { pace: 'ticks:1', record: true }],
  ['--ti=3 --idle 5 --total=1_000.5', { pace: 'ticks:3', idle_timeout: 5, total_timeout: 1000.5 }],
  ['--cl 06 --idle-timeout 5', { pace: 'clock:6', idle_timeout: undefined }],
  ['--seed 1 --se=2 --see +0_7', { seed: '7' }],
  ['--seed seven', { seed: null }],
  ['--games a --gam b c -j 4 --keep-going', { games: ['b', 'c'] }],
])('the command "%s" is read as argparse reads it', (line, asked) => {
  expect(readCommand(line.split(' '))).toMatchObject(asked);
});

test("the agent's own flags are not the runner's", () => {
  const agent = '--seed 9 --ticks 2 {task}';
  expect(readCommand(['--run-agent', 'image', agent])).toMatchObject({ agent, seed: '0', pace: 'clock:60' });
});

test('the last seed counts, whatever comes before it', () => {
  const property = fc.property(fc.array(fc.string()), fc.bigInt(0n, 2n ** 64n - 1n), (words, seed) => {
    expect(readCommand([...words, '--seed', `${seed}`]).seed).toBe(`${seed}`);
  });
  fc.assert(property, { seed: 1 });
});

test('any log is read or rejected', () => {
  const line = fc.oneof(fc.string(), fc.constantFrom('3 down A', '0 move 1 1', 'over won 9', '\r'));
  const property = fc.property(fc.array(line), (lines) =>
    succeedsOrRejects(() => parseInputLog(Buffer.from(lines.join('\n')), 'inputs.txt')),
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(parseInputLog(Buffer.from('over unfinished 0\n'), '')).toEqual({
    inputs: [],
    outcome: 'unfinished',
    ticks: 0,
  });
});

test('a recording with any byte changed is read or rejected', () => {
  const file = join(tempDir(), 'recording.mp4');
  writeRecording(file, 3);
  const whole = readFileSync(file);
  const property = fc.property(fc.nat(900), fc.nat(255), (at, byte) =>
    succeedsOrRejects(() => checkRecordingShape(Buffer.from(whole).fill(byte, at, at + 1), 2, 'recording.mp4')),
  );
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
