import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gradeRun } from '../src/grade/sheet.js';
import { loadRubric, VERSION, writeSheet } from '../src/index.js';
import { freezeAs } from '../src/rubric/freeze.js';
import { ROOT, start, tempDir, tickproof } from '../tests/support/cli.js';
import { readJson } from '../tests/support/runs.js';
import { condaBin, sample } from './support.js';

// Only each episode's result was published, with no ledger or frames, so this starts from findings and not from evidence.
test('report reproduces the published table from its episodes', async () => {
  const { rankings } = readJson(sample('ggbench/published/table.json'));
  const results = readJson(sample('ggbench/published/episodes.json'));
  const folder = tempDir();
  const [{ games: order, max_steps }] = rankings;
  const seeds = [...new Set(results.map(({ seed }) => String(seed)))];
  const suite = loadRubric('portable-v1').rubric.games;
  const games = Object.fromEntries(order.map((game) => [game, { ...suite[game], limitTicks: max_steps, seeds }]));
  await freezeAs(
    { format: 'tickproof-rubric/1', name: 'season-0', version: '1', aggregate: 'mean', order, games },
    join(folder, 'rubric.json'),
  );
  const policy = {
    rubric: loadRubric(join(folder, 'rubric.json')),
    trust: null,
    prices: null,
    requireTrusted: false,
    reviews: [],
    version: VERSION,
  };

  for (const agent of new Set(results.map((result) => result.agent))) {
    const own = results.filter((result) => result.agent === agent);
    const checked = own.map(({ game, seed, score, steps, latencies_ms }) => ({
      entry: { id: `${game}-${seed}`, game, seed: String(seed), folder: '', problems: [], expected: null },
      findings: { checks: [], problems: [], score, ticks: steps, latencies: latencies_ms },
    }));
    const { mode, hardware, model } = own[0];
    const run = {
      source: 'ggbench',
      agent,
      played: { hardware, model: model ?? undefined },
      pace: null,
      mode,
      rubric: null,
      planned: [],
      signers: [],
      episodes: [],
      problems: [],
      notes: [],
    };
    await writeSheet(join(folder, agent), gradeRun(run, checked, policy, []));
  }

  const { boards } = JSON.parse((await tickproof(['report', folder, '--format', 'json'])).stdout);
  expect(boards).toMatchObject([{ mode: 'exhibition', class: 'provisional' }]);
  expect(boards[0].runs).toMatchObject(
    rankings.map((row) => ({
      ...{ agent: row.agent, score: row.score, interval: row.ci95, games: row.per_game },
      ...{ hardware: row.hardware, model: row.model, episodes: row.episodes },
      latency: {
        p50: row.p50_ms,
        p95: row.p95_ms,
        max: row.max_ms,
        passes: row.latency_eligible,
        decisions: row.decisions,
      },
    })),
  );
});

test('actionlint accepts the GitHub Actions example', async () => {
  const bin = condaBin('actionlint', 'shellcheck');
  const args = ['-shellcheck', join(bin, 'shellcheck'), join(ROOT, 'examples/github-actions/verify-submission.yml')];
  expect(await start(join(bin, 'actionlint'), args).done).toMatchObject({ code: 0, stdout: '' });
});
