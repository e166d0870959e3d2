import type { Sighting } from '../../model/generated/audit.js';
import type { Tone } from '../ui/tones.js';

export const SEEN_AS: Record<Sighting['kind'], [words: string, tone: Tone | 'accent']> = {
  win: ['win', 'good'],
  loss: ['loss', 'bad'],
  progress: ['counter', 'accent'],
  doubt: ['in doubt', 'warn'],
  discarded: ['passed over', 'muted'],
  'nearest-miss': ['nearest miss', 'muted'],
};

/** The time of a frame that shows it, in milliseconds. */
export const timeOf = ({ seconds, frames }: Sighting) => Math.round((frames[0]?.seconds ?? seconds) * 1000);
