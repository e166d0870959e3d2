// Makes evidence as GeneralGameBench writes it. Play an episode, change what you like in it, then write it.
import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ggbenchGames } from '../../src/formats/ggbench/games/index.js';
import { frameFile } from '../../src/formats/ggbench/layout.js';
import { canonical, spell } from '../../src/formats/ggbench/python-json.js';
import { quantile } from '../../src/grade/statistics.js';
import type { LiveEngine } from '../../src/model/engine.js';
import type { LedgerManifest } from '../../src/model/generated/ggbench-manifest.js';
import type { LedgerResult } from '../../src/model/generated/ggbench-result.js';
import type { LedgerStep } from '../../src/model/generated/ggbench-step.js';
import { encodePng } from './png.js';

export interface Episode {
  manifest: LedgerManifest;
  steps: LedgerStep[];
  result: LedgerResult;
  /** A PNG for each step. The ledger gives each one the hash that it has when the episode is written. */
  frames: Buffer[];
}

export interface Play {
  game?: string;
  seed?: number;
  horizon?: number;
  agent?: string;
  mode?: 'realtime' | 'exhibition';
  /** Before 0.5.0, the old timing rules hold. */
  version?: string;
  /** The reply at each step, given the solver's. By default it is the solver's. */
  action?(step: number, best: number): number;
  /** A whole number of microseconds, in milliseconds. */
  latency?(step: number): number;
  /** The step at which the agent fails. */
  failAt?: number;
  engine?: LiveEngine;
}

export const sha256 = (data: Uint8Array | string) => hash('sha256', data);
export const canonicalJson = (value: unknown) => canonical(spell(JSON.stringify(value), 'value'));

export function playEpisode(play: Play = {}): Episode {
  const { game = 'coin-run', seed = 1000, horizon = 12, agent = 'scripted', mode = 'realtime' } = play;
  const { version = '0.5.0', action = (_, best) => best, engine = ggbenchGames } = play;
  const { latency = (step) => 1 + ((step * 37 + seed) % 400) / 100 } = play;
  const legacy = version < '0.5.0';
  const session = engine.start(game, String(seed), horizon);
  const steps: LedgerStep[] = [];
  const frames: Buffer[] = [];

  for (let clock = 5e12; session.outcome === 'unfinished' && !steps.at(-1)?.error; clock += 150_000) {
    const step = steps.length;
    const nonce = sha256(`${agent} ${game} ${seed} ${step}`).slice(0, 32);
    const chosen = action(step, Number(session.solve?.(1)[0] ?? 0));
    const fails = step === play.failAt;
    const elapsed = Math.round(latency(step) * 1e6);
    const applied = fails || (legacy && mode === 'realtime' && elapsed >= 100e6) ? 0 : chosen;
    frames.push(encodePng(session.frame()));
    steps.push({
      ...{ type: 'step', step, nonce, frame_sha256: '' },
      ...(fails ? { reply: null, error: 'ProtocolError' } : { reply: { nonce, action: chosen }, error: null }),
      ...{
        capture_started_ns: clock,
        accepted_ns: clock + elapsed,
        latency_ms: elapsed / 1e6,
        applied_action: applied,
      },
    });
    clock += elapsed;
    session.act(String(applied));
    session.step();
  }

  const details = session.details?.() as { actions: string[]; metadata: object; result: LedgerResult['game_result'] };
  const errors = steps.flatMap(({ error }) => error ?? []);
  const times = steps.map(({ latency_ms }) => latency_ms);
  const shared = {
    ...{ version, agent, game, seed, max_steps: horizon, mode, hardware: 'Linux x86_64' },
    trust: 'local-unattested' as const,
    ...(!legacy && { latency_policy: 'suite-p95-200-v1' as const, response_timeout_seconds: 60 }),
    ...(version !== '0.1.0' && { game_metadata: { ...details.metadata } }),
  };
  const prose = { timing: 'from the frame to the reply', simulation: 'lockstep' };
  return {
    manifest: { type: 'manifest', ...shared, actions: [...details.actions], ...prose, created_at: 1700000000.5 },
    steps,
    frames,
    result: {
      ...{ type: 'result', ...shared, steps: steps.length, aborted: errors.length > 0, errors, latencies_ms: times },
      game_result: details.result,
      score: errors.length > 0 ? 0 : details.result.score,
      raw_score: details.result.raw_score,
      latency_eligible: legacy ? errors.length === 0 && Math.max(...times) < 100 : quantile(times, 0.95) < 200,
      model: null,
      provider_metadata: {},
    },
  };
}

/** Chains payloads, given as JSON text so that a test can spell them as it likes. */
export function chain(payloads: string[]): string {
  let previous = '0'.repeat(64);
  const lines = payloads.map((payload, sequence) => {
    const open = `{"sequence":${sequence},"previous":"${previous}","payload":${payload}`;
    previous = sha256(canonical(spell(`${open}}`, 'line')));
    return `${open},"hash":"${previous}"}\n`;
  });
  return lines.join('');
}

/** `respell` may change the text of each payload before it is chained. */
export function ledgerOf({ manifest, steps, result, frames }: Episode, respell = (text: string) => text): string {
  const hashed = steps.map((step, index) => ({ ...step, frame_sha256: sha256(frames[index] ?? '') }));
  return chain([manifest, ...hashed, result].map((payload) => respell(JSON.stringify(payload))));
}

/** Writes an episode into `<run>/<game>-<seed>`, and returns that folder. */
export function writeEpisode(run: string, episode: Episode, respell?: (text: string) => string): string {
  const folder = join(run, `${episode.manifest.game}-${episode.manifest.seed}`);
  mkdirSync(join(folder, 'frames'), { recursive: true });
  writeFileSync(join(folder, 'events.jsonl'), ledgerOf(episode, respell));
  writeFileSync(join(folder, 'result.json'), JSON.stringify(episode.result, null, 2));
  for (const [step, png] of episode.frames.entries()) writeFileSync(join(folder, frameFile('', step)), png);
  return folder;
}

/** By default, the ten episodes of starter-v1. */
export function playRun(play: Play & { games?: string[]; seeds?: number[] } = {}): Episode[] {
  const { games = ['coin-run', 'dodge-lanes'], seeds = [1000, 1001, 1002, 1003, 1004] } = play;
  return games.flatMap((game) => seeds.map((seed) => playEpisode({ horizon: 80, ...play, game, seed })));
}

export function writeRun(run: string, episodes: Episode[] = playRun()): string {
  for (const episode of episodes) writeEpisode(run, episode);
  return run;
}
