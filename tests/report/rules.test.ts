import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { deriveRubric, sheetMarkdown } from '../../src/index.js';
import { freezeAs } from '../../src/rubric/freeze.js';
import { playRun, writeRun } from '../ggbench/evidence.js';
import { tempDir } from '../support/cli.js';
import { liveRun, readJson, recordRun, sheetOf, smallRubric } from '../support/runs.js';
import { reportOf, rowsOf } from './support.js';

describe("a rubric's own rules", () => {
  const run = writeRun(tempDir(), playRun({ seeds: [1000], mode: 'exhibition', latency: () => 1000 }));
  async function sheetUnder(rules) {
    const file = join(tempDir(), 'rubric.json');
    await deriveRubric(run, file);
    const { digest: _, ...derived } = readJson(file);
    await freezeAs({ ...derived, ...rules }, file);
    return sheetOf(run, { rubric: file });
  }

  test('set the latency limit, or none', async () => {
    const sheets = await Promise.all([undefined, 1500, null].map((latencyLimitMs) => sheetUnder({ latencyLimitMs })));
    expect(sheets.map(({ latency }) => latency.passes)).toEqual([false, true, null]);
    expect(sheets.map((sheet) => /the limit of (\d+)/.exec(sheetMarkdown(sheet))?.[1])).toEqual([
      '200',
      '1500',
      undefined,
    ]);
  });

  test('set the share of speed in the weighted score, under either aggregate', async () => {
    const even = await sheetUnder({ speedWeight: 0.5 });
    expect(even.score).toBeGreaterThan(0);
    expect(even.weightedScore).toBeCloseTo(Math.sqrt(even.score * 50));
    expect(sheetMarkdown(even)).toContain('50% score, 50% speed');
    expect((await sheetUnder({ aggregate: 'sum', speedWeight: 0.5 })).weightedScore).toBeCloseTo(even.weightedScore, 1);
    for (const rules of [{ speedWeight: 0 }, { aggregate: 'sum' }])
      expect((await sheetUnder(rules)).weightedScore).toBeNull();
  });

  test('weigh the games of a tag by their points', async () => {
    const { games } = readJson(await smallRubric(['lamps', 'pairs'], {}, { limitTicks: 300 }));
    const rubric = await smallRubric([], { games: { ...games, lamps: { ...games.lamps, points: 3 } } });
    const sheet = await sheetOf(await liveRun({ rubric, loses: ['pairs'] }), { rubric });
    expect(rowsOf(reportOf([sheet]))[0].tags.pointer).toBe(75);
  });
});

test('a run that has yet to play a cell is told to resume, and only one that planned less is told to derive', async () => {
  const rubric = await smallRubric();
  const notesOf = async (run) => (await sheetOf(await run, { rubric })).notes.join();
  const unfinished = await notesOf(liveRun({ rubric, skips: ['pairs'] }));
  expect(unfinished).toContain('--resume');
  expect(unfinished).not.toContain('derive');
  const partial = await notesOf(recordRun({ rubric, games: ['lamps'] }));
  expect(partial).toMatch(/needs a run of them all.*rubric derive/);
  expect(partial).not.toContain('--resume');
});
