import type { Sighting } from '../../model/generated/audit.js';
import type { Payment } from '../../screens/ladder.js';
import { CAUSES, type DiscardedCandidate, type ScanResult } from '../../screens/results.js';

function seen({ seconds, screen, frames }: ScanResult | DiscardedCandidate) {
  return {
    seconds,
    screen,
    frames: frames.map(({ seconds, likeness, regions }) => ({
      seconds,
      likeness,
      regions: regions.map(({ region, reading }) => ({ region: [...region], reading })),
    })),
  };
}

/** A scan in plain JSON, so that an audit need not go through the recording a second time. */
export function listSightings(payment: Payment<ScanResult>, discarded: readonly DiscardedCandidate[]): Sighting[] {
  const results = payment.results.map(({ result, rung }) => ({
    ...seen(result),
    kind: result.result,
    rung,
    cause: null,
  }));
  const others = discarded.map((each): Sighting => {
    return { ...seen(each), kind: each.doubt ? 'doubt' : 'discarded', rung: null, cause: CAUSES[each.cause] };
  });
  return [...results, ...others].sort((a, b) => a.seconds - b.seconds);
}
