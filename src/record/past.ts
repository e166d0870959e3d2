import { parseInputs } from '../formats/input-log.js';
import { tickAt } from '../formats/native/clock.js';
import { type Decision, parseDecisions } from '../formats/native/decision-log.js';
import type { Input } from '../model/engine.js';
import type { Pace } from '../model/pace.js';
import type { Lines, Match } from './match.js';

/** How far an open episode got. */
export interface Past {
  decisions: Decision[];
  /** The last tick at which the picture changed. */
  tick: number;
}

export function pastOf(logged: Lines, id: string): Past {
  const decisions = parseDecisions(Buffer.from(logged['decisions.jsonl']), `${id}/decisions.jsonl`);
  return { decisions, tick: Number(/(\d+) \w+\n$/.exec(logged['frames.txt'].slice(-100))?.[1] ?? 0) };
}

export function loggedInputs(logged: Lines, id: string): Input[] {
  return parseInputs(Buffer.from(logged['inputs.txt']), `${id}/inputs.txt`);
}

/** Plays the logged decisions again, and goes on to the latest tick that the agent may have seen. */
export function restore(match: Match, past: Past, pace: Pace): void {
  for (const decision of past.decisions) {
    const { reply } = decision;
    match.note(decision);
    match.advanceTo(reply?.tick ?? (pace.mode === 'clock' ? tickAt(match.decidedUs, pace.n) : decision.tick));
    if (!reply) continue;
    match.act(reply.actions);
    match.advanceTo(reply.tick + (pace.mode === 'clock' ? 1 : pace.n));
  }
  if (pace.mode === 'clock') match.advanceTo(past.tick);
}
