import { Badge } from '../ui/text.js';
import type { GameResult } from './protocol.js';

export function ResultBadge({ outcome, score }: GameResult) {
  if (outcome === 'won') return <Badge tone="good">won</Badge>;
  if (outcome === 'lost') return <Badge tone="bad">lost</Badge>;
  if (outcome === 'finished') return <Badge tone="accent">{Math.round(100 * (score ?? 0))} of 100</Badge>;
  if (outcome === 'played') return <Badge tone="accent">played</Badge>;
  if (outcome === 'not-started') return <Badge tone="warn">did not start</Badge>;
  return <Badge>not finished</Badge>;
}
