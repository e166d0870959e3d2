import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { RunWriter } from '../../src/formats/native/write/run-writer.js';
import { seedInterval } from '../../src/grade/statistics.js';
import { deriveRubric, openRecorder, signRun } from '../../src/index.js';
import { drawSeeds } from '../../src/model/draw.js';
import * as runs from '../support/runs.js';
import { copyOf, editJson, OTHER_KEY, readJson, reseal, sheetOf, smallRubric, trustFile } from '../support/runs.js';
import { QUICK_KEY as KEY, newPath } from './support.js';

const recordRun = (options) => runs.recordRun({ key: KEY, pace: 'ticks:10', ...options });
const liveRun = (options) => runs.liveRun({ key: KEY, ...options });
const drawing = (draw, games = ['lamps', 'pairs']) => smallRubric(games, { seeds: { draw } }, { limitTicks: 600 });
const rubric = await drawing(2);
const trust = trustFile([[KEY, 'recorder']], [readJson(rubric).digest]);
const seedsIn = (run) => readJson(join(run, 'run.json')).cells.map(({ seed }) => seed);

describe('a rubric that draws its seeds', () => {
  test('gives each game of each run its own, and scores them', async () => {
    const runs = [await recordRun({ rubric }), await recordRun({ rubric })];
    expect(new Set(runs.flatMap(seedsIn)).size).toBe(8);
    const sheet = await sheetOf(runs[0], { rubric });
    expect(sheet).toMatchObject({ score: 4, outOf: 4, seeds: 'drawn', interval: [4, 4] });
    expect(sheet.episodes.map(({ seed }) => seed)).toEqual(seedsIn(runs[0]));
  });

  test('derives them as the manual says', () => {
    // From: printf '%064d 1' 0 | sha256sum
    const { cells } = drawSeeds([{ seed: '7' }, { seed: null }], ({ seed }) => seed === null, '0'.repeat(64));
    expect(cells).toEqual([{ seed: '7' }, { seed: String(0x021f8672d5f3519cn) }]);
  });

  test('gives nothing to an agent that plays back a stored log', async () => {
    const fixed = await smallRubric(['lamps', 'pairs'], {}, { limitTicks: 600 });
    const solved = await recordRun({ rubric: fixed });
    function blind({ game, tick }) {
      const lines = readFileSync(join(solved, `${game}-0/inputs.txt`), 'utf8').split('\n');
      return lines.filter((line) => line.startsWith(`${tick} `)).map((line) => line.replace(/^\d+ /, ''));
    }
    const scoreUnder = async (rubric) => (await sheetOf(await recordRun({ rubric, agent: blind }), { rubric })).score;
    expect([await scoreUnder(fixed), await scoreUnder(rubric)]).toEqual([2, 0]);
  });

  test.each([{ draw: 0 }, { draw: 1.5 }, { draw: 1, from: 3 }, {}, { draw: 60_000 }])('is refused as %j', (seeds) =>
    expect(smallRubric(undefined, { seeds })).rejects.toThrow(/seeds|over the limit/),
  );

  test('may list the seeds of one game, and is then not official', async () => {
    const { games } = readJson(rubric);
    const mixed = await smallRubric([], {
      seeds: { draw: 1 },
      games: { ...games, pairs: { ...games.pairs, seeds: ['5'] } },
    });
    const sheet = await sheetOf(await liveRun({ rubric: mixed }), { rubric: mixed });
    expect(sheet).toMatchObject({ score: 2, seeds: 'fixed', episodes: [{ game: 'lamps' }, { id: 'pairs-5' }] });
    expect(sheet.provisionalBecause).toContainEqual(expect.stringContaining('not drawn'));
  });

  test('resamples each game apart, since its seeds are not paired with any other', () => {
    const opposites = [
      Array.from({ length: 20 }, (_, at) => at % 2),
      Array.from({ length: 20 }, (_, at) => 1 - (at % 2)),
    ];
    expect(seedInterval(opposites)).toEqual([50, 50]);
    // Forty fair coins give 35 to 65, in steps of 2.5.
    expect(seedInterval(opposites, true)).toEqual([expect.closeTo(35, -1), expect.closeTo(65, -1)]);
  });
});

describe('a chosen seed never passes for a drawn one', () => {
  test('when it is given to the recorder, or a rubric is derived from it', async () => {
    const notices = [];
    const run = await recordRun({ rubric, seeds: [0, 1], onNotice: (notice) => notices.push(notice) });
    expect(notices).toEqual([expect.stringContaining('practice')]);
    const sheet = await sheetOf(run, { rubric });
    expect([sheet.score, sheet.episodes.filter(({ counts, seed }) => counts && seed === null).length]).toEqual([
      null,
      4,
    ]);
    expect((await deriveRubric(run, newPath('derived.json'), { rubric })).games.lamps.seeds).toEqual(['0', '1']);
  });

  test('when the key holder adds a draw to the run', async () => {
    const forged = copyOf(
      await liveRun({ rubric: await smallRubric(undefined, { seeds: ['0', '1'] }, { limitTicks: 600 }) }),
    );
    editJson(join(forged, 'run.json'), (manifest) => Object.assign(manifest, { draw: 'a'.repeat(64) }));
    expect(await sheetOf(reseal(forged), { rubric, trust })).toMatchObject({ score: null, standing: 'provisional' });
  });

  test('when a witness signs the bundle of a stranger, who may have solved the draw first', async () => {
    const bundle = newPath('run.zip');
    await signRun(await liveRun({ rubric, key: OTHER_KEY }), bundle, { key: KEY, witnessed: true });
    const { provisionalBecause } = await sheetOf(bundle, { rubric, trust });
    expect(provisionalBecause).toEqual([expect.stringContaining('isolated')]);
  });

  test('when a run draws more than the rubric asks, and would like its best to count', async () => {
    const run = await recordRun({ rubric: await drawing(3, ['lamps']) });
    const { episodes } = await sheetOf(run, { rubric: await drawing(2, ['lamps']) });
    expect(episodes.filter(({ counts }) => counts).map(({ seed }) => seed)).toEqual(seedsIn(run).slice(0, 2));
  });
});

test('a rubric that is derived from a drawn run draws as many', async () => {
  const [run, derived] = [await recordRun({ rubric, games: ['pairs'] }), newPath('derived.json')];
  expect((await deriveRubric(run, derived, { rubric })).games.pairs.seeds).toEqual({ draw: 2 });
  expect((await sheetOf(run, { rubric: derived })).score).toBe(2);
});

test('a resume keeps the seeds, and until then no sheet shows those that are still to be played', async () => {
  const options = { rubric, out: newPath(), key: KEY, pace: 'ticks:60', games: ['lamps', 'pairs'], resume: true };
  const recorder = await openRecorder(options);
  const [done, open, ...waiting] = recorder.cells;
  await recorder.play(done, () => {});
  (await (await RunWriter.open(options.out, KEY)).begin(open)).release();
  const shown = JSON.stringify(await sheetOf(options.out, { rubric }));
  expect(recorder.cells.map(({ seed }) => shown.includes(seed))).toEqual([true, false, false, false]);
  expect((await openRecorder(options)).cells).toEqual([open, ...waiting]);
  await expect(openRecorder({ ...options, seeds: [done.seed] })).rejects.toThrow('other games or seeds');
});

test("a loop of the witness's own is attested on their word, and is not official", async () => {
  const out = newPath();
  const recorder = await openRecorder({ rubric, out, key: KEY, pace: 'ticks:60', witnessed: true });
  for (const cell of recorder.cells) await recorder.play(cell, () => {});
  const sheet = await sheetOf(out, { rubric, trust });
  expect(sheet).toMatchObject({
    score: 0,
    trust: 'attested',
    provisionalBecause: [expect.stringContaining('isolated')],
  });
  expect(sheet.doesNotProve).toContainEqual(expect.stringContaining('That the agent was isolated'));
});
