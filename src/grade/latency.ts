import type { Findings } from '../model/findings.js';
import type { Latency } from '../model/generated/sheet.js';
import { pausesOf } from './fair-play.js';
import { summariseLatency } from './statistics.js';

/** The response times of a run's verified episodes, or null unless every one of them was timed throughout. */
export function poolLatency(episodes: readonly Findings[], limitMs?: number | null): Latency | null {
  // Pooled over only some episodes, the times would let a run pass by leaving out those of its slow ones.
  if (episodes.some((each) => each.latencies === undefined || pausesOf(each) > 0)) return null;
  const waited = summariseLatency(
    episodes.flatMap(({ latencies = [] }) => latencies),
    limitMs,
  );
  if (!waited?.passes || !episodes.some(({ endsUnanswered }) => endsUnanswered)) return waited;
  // An answer that never came was not quick, however soon the agent gave up.
  const answered = episodes.flatMap(({ latencies = [], endsUnanswered }) =>
    endsUnanswered ? [...latencies.slice(0, -1), Number.MAX_SAFE_INTEGER] : latencies,
  );
  return { ...waited, passes: summariseLatency(answered, limitMs)?.passes ?? false };
}
