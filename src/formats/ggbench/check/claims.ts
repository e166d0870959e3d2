import { EvidenceError } from '../../../model/errors.js';
import type { Files } from '../../../model/files.js';
import { validate as isResult } from '../../../model/generated/ggbench-result.js';
import { parseJson } from '../../../model/json.js';
import { LIMITS } from '../../../model/limits.js';
import type { EpisodeEntry } from '../../../model/run.js';
import { differingField } from '../difference.js';
import { RESULT } from '../layout.js';
import { isLegacy, isQuickEnough, type Ledger } from '../ledger.js';
import { readCounted, spell } from '../python-json.js';
import { ALL_GAMES, PORTABLE_GAMES } from '../suites.js';

export function checkManifest({ manifest, steps, file }: Ledger, episode: EpisodeEntry): void {
  const { game, seed, version, max_steps, latency_policy, response_timeout_seconds, game_metadata = {} } = manifest;
  const inconsistent = (cause: string) => new EvidenceError('inconsistent', `${file} ${cause}.`, { file });
  if (game !== episode.game || String(seed) !== episode.seed) {
    throw new EvidenceError('wrong-run', `${file} is of ${game} on seed ${seed}, not of ${episode.id}.`, { file });
  }
  if (!ALL_GAMES.includes(game)) throw inconsistent(`names the game ${game}, which the benchmark does not have`);
  const timed = [latency_policy, response_timeout_seconds];
  if (isLegacy(manifest) ? response_timeout_seconds !== undefined : timed.includes(undefined)) {
    throw inconsistent(`does not state the latency policy and the timeout as version ${version} does`);
  }
  if (PORTABLE_GAMES.includes(game) && Object.keys(game_metadata).length > 0) {
    throw inconsistent(`has game_metadata, which ${game} does not make`);
  }
  if (max_steps > LIMITS.ticks) {
    throw new EvidenceError('too-large', `${file} has a horizon of over ${LIMITS.ticks} steps.`, { file });
  }
  if (steps.length > max_steps) throw inconsistent(`has ${steps.length} steps, past its horizon of ${max_steps}`);
}

/** Everything in the result follows from the manifest, the steps and `game_result`, which the replay checks. */
export function checkResult({ manifest, steps, result, file }: Ledger): void {
  const errors = steps.flatMap(({ error }) => error ?? []);
  const times = steps.map(({ latency_ms }) => latency_ms);
  const { type, actions, timing, simulation, created_at, ...repeated } = manifest;
  const { game_result, model, provider_metadata } = result;
  const due = {
    game_metadata: {},
    ...repeated,
    ...{ type: 'result', game_result, model, provider_metadata },
    steps: steps.length,
    errors,
    aborted: errors.length > 0,
    latencies_ms: times,
    latency_eligible: isQuickEnough(manifest, times, errors.length),
    score: errors.length > 0 ? 0 : game_result.score,
    raw_score: game_result.raw_score,
  };
  const odd = differingField({ game_metadata: {}, ...result }, due);
  if (!odd) return;
  const message = `The result in ${file} gives ${odd.field} as ${odd.stated}, but the rest of the ledger gives ${odd.due}.`;
  throw new EvidenceError('inconsistent', message, { file });
}

export function checkResultFile(files: Files, folder: string, { result }: Ledger): void {
  const file = folder + RESULT;
  const text = readCounted(files, file, LIMITS.jsonBytes);
  const odd = differingField(parseJson(text, isResult, file), result);
  // This refuses a repeated key, behind which another reader could be shown another score.
  spell(text, file);
  if (!odd) return;
  const message = `${file} gives ${odd.field} as ${odd.stated}, but the ledger gives ${odd.due}.`;
  throw new EvidenceError('inconsistent', message, { file });
}
