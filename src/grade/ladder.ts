import type { Rung } from '../model/generated/sheet.js';

export interface RungEvidence {
  name: string;
  points: number;
  met: boolean;
  /** The starting save already had it. */
  hadAtStart?: boolean;
  detail?: string;
}

/** A rung pays only if every rung under it does. One that was there at the start pays nothing and blocks nothing. */
export function climb(rungs: readonly RungEvidence[]): Rung[] {
  let blocked = false;
  return rungs.map(({ name, points, met, hadAtStart, detail }) => {
    const status = hadAtStart ? 'had-at-start' : !met ? 'missing' : blocked ? 'blocked' : 'earned';
    blocked ||= status === 'missing';
    return { name, points, status, ...(detail === undefined ? {} : { detail }) };
  });
}

/** From 0 to 1. A ladder's points total 100. */
export function ladderScore(ladder: readonly Rung[]): number {
  const points = ladder.reduce((sum, rung) => sum + (rung.status === 'earned' ? rung.points : 0), 0);
  return Math.min(1, Math.round(points * 1e6) / 1e8);
}
