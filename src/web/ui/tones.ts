import type { Verdict } from '../../model/problems.js';

/** Each is a CSS class, and a colour in a terminal. */
export type Tone = 'good' | 'bad' | 'warn' | 'muted';

export const VERDICT_TONES: Record<Verdict, Tone> = {
  verified: 'good',
  rejected: 'bad',
  unscored: 'muted',
  'needs-review': 'warn',
};
