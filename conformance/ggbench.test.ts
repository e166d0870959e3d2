import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ggbenchGames } from '../src/formats/ggbench/games/index.js';
import { pythonRandrange } from '../src/formats/ggbench/games/python-random.js';
import { rankingRow } from '../src/formats/ggbench/ranking.js';
import { SUITE_SEEDS, SUITE_STEPS, SUITES } from '../src/formats/ggbench/suites.js';
import { indexDrawer } from '../src/grade/pcg64.js';
import { seedInterval, suiteMean } from '../src/grade/statistics.js';
import { playedIn } from '../tests/ggbench/sheets.js';
import { ROOT, tempDir, tickproof, verifyJson } from '../tests/support/cli.js';
import { readJson } from '../tests/support/runs.js';
import { faultFile, sample } from './support.js';

const at = (path: string) => sample('ggbench', path);

/** What a sheet must say, given the benchmark's row for the same episodes. */
const sheetFor = (row) => ({
  agent: row.agent,
  mode: row.mode,
  score: row.score,
  interval: row.ci95,
  latency: { p50: row.p50_ms, p95: row.p95_ms, max: row.max_ms, decisions: row.decisions },
  problems: [],
});

test.each(readdirSync(at('edge')))('the edge case %s verifies with the score that the benchmark gave', async (name) => {
  const { score, raw_score, steps } = readJson(at(`edge/${name}/result.json`));
  const { code, sheet } = await verifyJson([at(`edge/${name}`)]);
  expect(playedIn(sheet)).toMatchObject([{ verdict: 'verified', score, rawScore: raw_score, ticks: steps }]);
  expect(code).toBe(3);
});

test.each([
  ['late-http-reply', 'verified'],
  ['deep-reply', 'verified'],
  ['long-agent-name', 'verified'],
  ['not-honest-transparent-frame', 'rejected'],
])('%s is %s, as it is by the benchmark', async (name, verdict) => {
  const { sheet } = await verifyJson([faultFile('ggbench', name)]);
  expect([sheet.problems, playedIn(sheet)]).toMatchObject([[], [{ verdict }]]);
});

test.each(readJson(at('expected/rank.json')).rankings)("$agent's run has the benchmark's figures", async (row) => {
  const [run, rubric] = [at(`runs/${row.agent}`), join(tempDir(), 'rubric.json')];
  const { sheet } = await verifyJson([run]);
  expect([sheet.score, playedIn(sheet).map(({ verdict }) => verdict)]).toEqual([null, Array(6).fill('verified')]);
  await tickproof(['rubric', 'derive', run, '--out', rubric]);
  expect(await verifyJson([run, '--rubric', rubric])).toMatchObject({
    code: 0,
    sheet: { ...sheetFor(row), weightedScore: row.weighted_score },
  });
});

test.each([
  [['submission']],
  [['submission/submission.zip']],
  [['submission/uploads']],
  [['submission-3-parts']],
  [['submission-3-parts/submission-part-002.zip']],
  [[3, 1, 2].map((part) => `submission-3-parts/submission-part-00${part}.zip`)],
])("%j has the benchmark's figures", async (paths) => {
  const { suite, ranking } = readJson(at('expected/verify-submission.json'));
  const sheet = { ...sheetFor(ranking[0]), rubric: { name: suite } };
  expect(await verifyJson(paths.map(at))).toMatchObject({ code: 0, sheet });
});

test.each(readJson(at('published/table.json')).rankings)("$agent's published row follows from its episodes", (row) => {
  const results = readJson(at('published/episodes.json')).filter(({ agent }) => agent === row.agent);
  expect(rankingRow(results.map((result) => ({ manifest: result, result })))).toMatchObject(row);
});

test('the published scores and interval of ten seeds follow from their episodes', () => {
  const { scores, published } = readJson(at('published/idle-10-seeds.json'));
  const grid: number[][] = Object.values(scores);
  expect([suiteMean(grid), seedInterval(grid)]).toEqual([published.score, published.ci95]);
  expect(grid.map((game) => suiteMean([game]))).toEqual(Object.values(published.per_game));
});

test.each(['coin-run', 'dodge-lanes'])('waiting in %s scores what was published', (game) => {
  const { scores, seeds, max_steps } = readJson(at('published/idle-10-seeds.json'));
  const waited = seeds.map((seed: number) => {
    const session = ggbenchGames.start(game, String(seed), max_steps);
    while (session.outcome === 'unfinished') session.step();
    return session.score;
  });
  expect(waited).toEqual(scores[game]);
});

test("both generators draw the benchmark's numbers", () => {
  const { draws_by_seed_count, mt_randrange10_by_seed } = readJson(at('expected/rng-vectors.json'));
  for (const [count, expected] of Object.entries(draws_by_seed_count)) {
    const drawn = Array.from({ length: 2000 * Number(count) }, indexDrawer(Number(count)));
    expect({ first: drawn.slice(0, 12), last: drawn.slice(-4), sum: drawn.reduce((a, b) => a + b) }).toEqual(expected);
  }
  for (const [seed, expected] of Object.entries(mt_randrange10_by_seed)) {
    const randrange = pythonRandrange(Number(seed));
    expect(Array.from({ length: 12 }, () => randrange(10))).toEqual(expected);
  }
});

test.each(['starter-v1', 'portable-v1'])("%s is the benchmark's suite", (name) => {
  const { definition, sha256 } = readJson(at('expected/suites.json'))[name];
  expect(SUITES).toContainEqual({ id: name, games: definition.games, sha256 });
  expect(definition).toMatchObject({ seeds: SUITE_SEEDS, max_steps: SUITE_STEPS });
  const { games } = readJson(join(ROOT, `rubrics/${name}.json`));
  for (const [game, version] of Object.entries(definition.task_versions)) {
    expect(games[game]).toMatchObject({ version, limitTicks: definition.max_steps });
  }
});

test('the manual gives a verdict for every edit that the benchmark accepts', () => {
  const manual = readFileSync(join(ROOT, 'docs/reference/ggbench.md'), 'utf8').toLowerCase().replaceAll('`', '');
  const verdicts = readFileSync(at('expected/upstream-verdicts.txt'), 'utf8').toLowerCase();
  const accepted = verdicts.match(/^.*(?=: no-replay accept)/gm) ?? [];
  expect(accepted).toHaveLength(21);
  expect(accepted.filter((edit) => !manual.includes(`| ${edit}`))).toEqual([]);
});
