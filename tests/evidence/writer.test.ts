import { appendFileSync, copyFileSync, existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseInputs } from '../../src/formats/input-log.js';
import { formatFrames, parseFrames } from '../../src/formats/native/logs.js';
import { RunWriter } from '../../src/formats/native/write/run-writer.js';
import { EvidenceError, loadRubric } from '../../src/index.js';
import { formatInputs } from '../../src/model/actions.js';
import { tempDir } from '../support/cli.js';
import { filesIn, KEY, OTHER_KEY, sheetOf } from '../support/runs.js';

const [LAMPS, PAIRS] = [
  { game: 'lamps', seed: '0' },
  { game: 'pairs', seed: '0' },
];
const FAILED = { origin: 'live', ended: { how: 'setup-failed' }, wallSeconds: 0 } as const;
const { name, digest } = loadRubric('arcade').rubric;
const PLAN = {
  agent: { name: 'a' },
  pace: 'ticks:3',
  rubric: { name, digest },
  cells: [LAMPS, PAIRS],
  witnessed: false,
};

async function openEpisode() {
  const run = join(tempDir(), 'run');
  const writer = await RunWriter.create(run, PLAN, KEY);
  const episode = await writer.begin(LAMPS, { step: 0 });
  episode.append('inputs.txt', '0 down A\n');
  episode.put('saves/0/a.json', '{}');
  episode.checkpoint({ step: 1 });
  return { run, writer, episode, at: (file) => join(run, file) };
}

const lampsIn = async (run) => (await sheetOf(run)).episodes.find(({ id }) => id === 'lamps-0');

describe('the writer', () => {
  test('an open episode is unscored, and its sealed files are still checked', async () => {
    const { run, episode, at } = await openEpisode();
    episode.append('inputs.txt', '3 up A\n');
    expect(await lampsIn(run)).toMatchObject({ verdict: 'unscored', problems: [{ code: 'still-open' }] });
    rmSync(at('lamps-0/saves/0/a.json'));
    expect(await lampsIn(run)).toMatchObject({ verdict: 'rejected', problems: [{ code: 'file-missing' }] });
    episode.release();
  });

  test('a resume keeps whole lines and the sealed state, and drops half a line', async () => {
    const { run, episode, at } = await openEpisode();
    episode.release();
    appendFileSync(at('lamps-0/inputs.txt'), '3 up A\n6 do');
    const resumed = await (await RunWriter.open(run, KEY)).resume(LAMPS);
    expect(resumed.progress.state).toEqual({ step: 1 });
    resumed.interrupted({ tick: 4 });
    await resumed.finish(FAILED);
    expect(readFileSync(at('lamps-0/inputs.txt'), 'utf8')).toBe('0 down A\n3 up A\n');
    expect(await lampsIn(run)).toMatchObject({ checks: ['seal'], interruptions: [{ tick: 4 }] });
    expect(existsSync(at('.tickproof-work'))).toBe(false);
  });

  test('it will not go on from a log that was cut back, without a started episode, or with another key', async () => {
    const { run, writer, episode, at } = await openEpisode();
    episode.release();
    await expect(RunWriter.open(run, OTHER_KEY)).rejects.toThrow('sealed with another key');
    truncateSync(at('lamps-0/inputs.txt'));
    await expect(writer.resume(LAMPS)).rejects.toThrow('lamps-0/inputs.txt has changed');
    rmSync(at('lamps-0'), { recursive: true });
    await expect(RunWriter.open(run, KEY)).rejects.toThrow('lamps-0 was started');
    await expect(writer.begin(LAMPS)).rejects.toThrow('is gone');
  });

  test("a crash between an episode's seal and the run's loses nothing", async () => {
    const { run, episode, at } = await openEpisode();
    const earlier = join(tempDir(), 'seal');
    copyFileSync(at('run.seal.json'), earlier);
    await episode.finish(FAILED);
    copyFileSync(earlier, at('run.seal.json'));
    expect((await lampsIn(run)).problems[0].code).toBe('still-open');
    await RunWriter.open(run, KEY);
    expect((await lampsIn(run)).problems[0].code).toBe('setup-failed');
  });

  test('two writers fill different cells at once, and never the same one', async () => {
    const run = join(tempDir(), 'run');
    const [one, two] = await Promise.all([
      RunWriter.create(run, PLAN, KEY, true),
      RunWriter.create(run, PLAN, KEY, true),
    ]);
    const episodes = await Promise.all([one.begin(LAMPS), two.begin(PAIRS)]);
    await expect(two.resume(LAMPS)).rejects.toThrow('Another process is writing lamps-0');
    await Promise.all(episodes.map((episode) => episode.finish(FAILED)));
    expect((await sheetOf(run)).episodes.filter(({ checks }) => checks.includes('seal'))).toHaveLength(2);
  });

  test('superseded attempts stay sealed and are disclosed', async () => {
    const { run, writer, episode, at } = await openEpisode();
    await episode.finish(FAILED);
    (await writer.supersede(LAMPS, 'first')).release();
    await (await writer.supersede(LAMPS, 'second')).finish(FAILED);
    expect(filesIn(at('lamps-0')).filter((file) => file.endsWith('seal.json'))).toEqual([
      'attempts/1/episode.seal.json',
      'attempts/2/episode.seal.json',
      'episode.seal.json',
    ]);
    expect((await lampsIn(run)).attempts).toEqual([
      { number: 1, reason: 'first' },
      { number: 2, reason: 'second' },
    ]);
    rmSync(at('lamps-0/attempts/1'), { recursive: true });
    expect((await lampsIn(run)).verdict).toBe('rejected');
  });

  test('a used folder is refused and left alone', async () => {
    const folder = tempDir();
    writeFileSync(join(folder, 'thesis.txt'), '');
    await expect(RunWriter.create(folder, PLAN, KEY)).rejects.toThrow('already in use');
    expect(filesIn(folder)).toEqual(['thesis.txt']);
  });
});

describe('the logs', () => {
  const options = { seed: 2, numRuns: 300 };

  test('inputs and frames come back as they were written', () => {
    const input = fc.record({ tick: fc.nat(20_000), action: fc.stringMatching(/^[a-z][a-zA-Z0-9 ]{0,20}$/) });
    const digests = fc.array(
      fc.constantFrom(...'0af').map((digit) => digit.repeat(64)),
      { minLength: 1 },
    );
    const property = fc.property(fc.array(input), digests, (inputs, frames) => {
      inputs.sort((a, b) => a.tick - b.tick);
      expect(parseInputs(Buffer.from(formatInputs(inputs)), 'x')).toEqual(inputs);
      expect(parseFrames(Buffer.from(formatFrames(frames)), 'x', frames.length - 1)).toEqual(frames);
    });
    fc.assert(property, options);
  });

  test('anything else is an error that names the file', () => {
    const piece = fc.constantFrom('0', '7', '99999999999', ' ', '\n', '\r', '-', 'down A', 'a'.repeat(64), '\xff');
    const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const bytes = Buffer.from(pieces.join(''), 'latin1');
      try {
        expect(formatInputs(parseInputs(bytes, 'log.txt'))).toBe(bytes.toString());
        expect(parseFrames(bytes, 'log.txt', 9)).toHaveLength(10);
      } catch (error) {
        expect(error).toBeInstanceOf(EvidenceError);
        expect(error.message).toContain('log.txt');
      }
    });
    fc.assert(property, options);
  });
});
