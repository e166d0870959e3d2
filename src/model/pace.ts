import { UsageError } from './errors.js';

/** `clock` runs `n` ticks a second and never waits. `ticks` waits for the agent, then moves `n` ticks. */
export interface Pace {
  mode: 'clock' | 'ticks';
  n: number;
}

/** @throws UsageError unless the text is `clock:N` or `ticks:N`, with N from 1 to 60. */
export function parsePace(text: string): Pace {
  const match = /^(clock|ticks):([1-9]|[1-5]\d|60)$/.exec(text);
  if (!match) throw new UsageError(`"${text}" is not a pace. Use clock:N or ticks:N, with a whole N from 1 to 60.`);
  return { mode: match[1] === 'clock' ? 'clock' : 'ticks', n: Number(match[2]) };
}

export const formatPace = ({ mode, n }: Pace) => `${mode}:${n}`;

/** The fewest ticks from one turn to the next. */
export const turnTicks = (pace: Pace) => (pace.mode === 'ticks' ? pace.n : 1);
