import { LATENCY_LIMIT_MS, seedInterval, suiteMean, summariseLatency } from '../../grade/statistics.js';
import type { Problem } from '../../model/problems.js';
import { differingField } from './difference.js';
import { isLegacy, isQuickEnough, LEGACY_DEADLINE_MS, type Summary } from './ledger.js';

const LATENCY_POLICY = {
  id: 'suite-p95-200-v1',
  metric: 'suite_p95_ms',
  limit_ms: LATENCY_LIMIT_MS,
  comparison: 'strictly_less_than',
  quantile_method: 'linear',
  sample_scope: 'all_recorded_decisions_in_complete_suite',
};

/** The row that the benchmark ranks one agent's episodes by. They are given game by game, then seed by seed. */
export function rankingRow(episodes: [Summary, ...Summary[]]): Record<string, unknown> {
  const { manifest, result: first } = episodes[0];
  const results = episodes.map(({ result }) => result);
  const games = [...new Set(results.map(({ game }) => game))];
  const seeds = [...new Set(results.map(({ seed }) => seed))];
  const resultsOf = (game: string) => results.filter((result) => result.game === game);
  const scoresOf = (game: string) => resultsOf(game).map(({ score }) => score);
  const byGame = (value: (game: string) => unknown) => Object.fromEntries(games.map((game) => [game, value(game)]));
  const times = results.flatMap(({ latencies_ms }) => latencies_ms);
  const latency = summariseLatency(times);
  const errors = results.flatMap((result) => result.errors).length;
  const legacy = isLegacy(manifest);
  return {
    agent: first.agent,
    mode: first.mode,
    hardware: first.hardware,
    version: first.version,
    max_steps: first.max_steps,
    score: suiteMean(games.map(scoresOf)),
    ci95: seedInterval(games.map(scoresOf)),
    episodes: results.length,
    seeds: seeds.length,
    seed_ids: seeds,
    games,
    task_metadata: byGame((game) => resultsOf(game)[0]?.game_metadata ?? {}),
    decisions: times.length,
    p50_ms: latency?.p50,
    p95_ms: latency?.p95,
    max_ms: latency?.max,
    misses: times.filter((time) => time >= (legacy ? LEGACY_DEADLINE_MS : LATENCY_LIMIT_MS)).length,
    latency_eligible: isQuickEnough(manifest, times, errors),
    ...(legacy ? {} : { latency_policy: LATENCY_POLICY, response_timeout_seconds: first.response_timeout_seconds }),
    trust: first.trust,
    official_rank: null,
    per_game: byGame((game) => suiteMean([scoresOf(game)])),
    errors,
    aborted_episodes: results.filter(({ aborted }) => aborted).length,
    model: first.model,
    provider_metadata: results.at(-1)?.provider_metadata,
  };
}

/** The first way in which a stated row differs from its episodes. Rows from before 0.5.0 have other fields. */
export function rankingProblem(
  stated: Record<string, unknown>,
  episodes: [Summary, ...Summary[]],
  file: string,
): Problem | undefined {
  const row = rankingRow(episodes);
  const shared = Object.keys(row).filter((field) => field in stated);
  const odd = differingField(stated, row, isLegacy(episodes[0].manifest) ? shared : undefined);
  if (!odd) return undefined;
  const message = `The ranking in ${file} gives ${odd.field} as ${odd.stated}, but its episodes give ${odd.due}.`;
  return { code: 'inconsistent', message, file };
}
