import { hash } from 'node:crypto';
import { liveEngine } from '../../../formats/engines.js';
import { between, pick } from '../../../games/random.js';
import { HEIGHT, WIDTH } from '../../../games/screen.js';
import { randomFrom } from '../../../games/seeding.js';
import { formatAction, KEYS, type Key } from '../../../model/actions.js';
import { findGame, type GameInfo, type LiveEngine } from '../../../model/engine.js';
import type { ReplayClaim } from '../../../model/generated/episode.js';
import type { Pace } from '../../../model/pace.js';
import { type EngineSpec, Match, type MatchLines } from './match.js';

export const BUILT_IN_AGENTS = ['solver', 'random', 'idle'] as const;
export type BuiltInAgent = (typeof BUILT_IN_AGENTS)[number];

/** How often a built-in agent acts on a clock, in a game of keyboard and pointer. */
const CLOCK_TURN_TICKS = 6;
const COMMON_KEYS: Key[] = ['UP', 'DOWN', 'LEFT', 'RIGHT', 'SPACE'];

export interface Simulation {
  spec: EngineSpec;
  agent: BuiltInAgent;
  pace: Pace;
  runId: string;
}

function randomPlayer({ game, seed }: EngineSpec, names: GameInfo['actions']): () => string[] {
  const random = randomFrom(`random agent ${game} ${seed}`);
  if (names) return () => [String(between(random, 0, names.length - 1))];
  let letGo: string | null = null;
  return () => {
    const release = letGo;
    letGo = null;
    if (release !== null) return [release];
    if (between(random, 0, 1) === 0) {
      const key = pick(random, between(random, 0, 3) === 0 ? KEYS : COMMON_KEYS);
      letGo = formatAction({ verb: 'up', key });
      return [formatAction({ verb: 'down', key })];
    }
    const at = { x: between(random, 0, WIDTH - 1), y: between(random, 0, HEIGHT - 1) };
    letGo = formatAction({ verb: 'release', button: 'left', ...at });
    return [formatAction({ verb: 'move', ...at }), formatAction({ verb: 'press', button: 'left', ...at })];
  };
}

/** Plays a whole episode in simulated time. The same arguments always give the same lines. */
export async function simulate(job: Simulation, own?: LiveEngine): Promise<{ lines: MatchLines; claim: ReplayClaim }> {
  const { spec, pace, runId } = job;
  const live = await liveEngine(spec.engine, own);
  const names = findGame(live, spec.game, spec.version)?.actions;
  const turn = pace.mode === 'ticks' ? pace.n : names ? 1 : CLOCK_TURN_TICKS;
  const match = new Match(live, spec);
  const choose = { solver: () => match.solve(turn), random: randomPlayer(spec, names), idle: () => [] }[job.agent];
  while (!match.over) {
    const { tick } = match;
    const actions = choose();
    const nonce = hash('sha256', `${runId} ${spec.game} ${spec.seed} ${tick}`).slice(0, 32);
    match.act(actions);
    match.note({ nonce, tick, reply: { tick, actions } });
    match.advanceTo(tick + turn);
  }
  return { lines: match.takeLines(), claim: match.claim() };
}
