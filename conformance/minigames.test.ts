import { hash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { signRun } from '../src/bundle/sign-run.js';
import { deriveRubric } from '../src/derive/derive-rubric.js';
import { loadRubric } from '../src/rubric/find.js';
import { openEpisode } from '../src/verify/open-episode.js';
import { comparingRubric, playedIn, python } from '../tests/minigames/support.js';
import { tempDir, verifyJson } from '../tests/support/cli.js';
import { KEY, readJson, sheetOf } from '../tests/support/runs.js';
import { faultFile, sample } from './support.js';

process.env.PYTHONPATH = sample('minigames/tape');
const runOf = (name) => sample('minigames/runs', name);
const EXPECTED = readdirSync(sample('minigames/expected')).map((file) => readJson(sample('minigames/expected', file)));

test('the built-in rubric has the games and tags of the catalog', () => {
  const catalog = readJson(sample('minigames/games.json')).games.map(({ name, title, tags }) => [name, title, tags]);
  const games = Object.entries(loadRubric('minigames').rubric.games).map(([name, { title, tags }]) => [
    name,
    title,
    tags,
  ]);
  expect(games).toHaveLength(70);
  expect(games.sort()).toEqual(catalog.sort());
});

test.each(EXPECTED)('$run/$game verifies, with the outcome and the frames that the engine gave', async (expected) => {
  const open = await openEpisode(runOf(expected.run), expected.game, { python });
  const outcome = expected.outcome.replace('playing', 'unfinished');
  expect(open.episode).toMatchObject({
    problems: [],
    outcome,
    ticks: expected.last_tick,
    score: Number(outcome === 'won'),
  });
  const { engine, request } = await open.format.playback(open.context);
  const [wanted, drawn] = [[expected.first, expected.middle, expected.last], []];
  const each = (index, { rgb }) => void drawn.push({ index, sha256: hash('sha256', rgb) });
  for (const { index } of wanted)
    await (await open.context.engine(engine)).replay(request, { frames: { from: index, to: index, each } });
  await open.close();
  expect(drawn).toEqual(wanted);
});

test.each([
  ['clock60', 2, []],
  ['ticks3', null, ['maze4']],
])('%s and its bundle agree, and score %s under a derived rubric', async (name, score, unscored) => {
  const [zip, rubric] = ['run.zip', 'rubric.json'].map((file) => join(tempDir(), file));
  const { code, sheet } = await verifyJson([runOf(name)], { env: { PYTHONPATH: process.env.PYTHONPATH } });
  expect([code, sheet.score, sheet.problems]).toEqual([3, null, []]);
  expect(Object.values(playedIn(sheet)).flatMap(({ game, verdict }) => (verdict === 'verified' ? [] : game))).toEqual(
    unscored,
  );
  await signRun(runOf(name), zip, { key: KEY });
  expect((await sheetOf(zip, { python })).episodes).toEqual(sheet.episodes);
  await deriveRubric(runOf(name), rubric, { python });
  expect(await sheetOf(zip, { python, rubric })).toMatchObject({ score, outOf: 4 });
});

test("the runner's recordings show their replays", async () => {
  const played = playedIn(await sheetOf(runOf('ticks3'), { python, rubric: await comparingRubric() }));
  for (const game of ['circles', 'lights', 'volley'])
    expect(played[game]).toMatchObject({ problems: [], checks: expect.arrayContaining(['video']) });
});

test('a run with --total-timeout inf gives the results of the same run with none', async () => {
  const resultsOf = async (run) => {
    const sheet = await sheetOf(run, { python });
    return [sheet.problems, sheet.episodes.map(({ id, verdict, score }) => [id, verdict, score])];
  };
  expect(await resultsOf(faultFile('minigames-inf-timeout/run'))).toEqual(await resultsOf(runOf('ticks3')));
});
