// What a joined run keeps of the runs that it was made from, and what its sheet says of them.
import type { JoinedPart, RunManifest } from '../../model/generated/run.js';

/** A run that was not joined is its own one part. */
export function partsOf({ id, recording, joined, parts }: RunManifest): JoinedPart[] {
  return (
    parts ?? joined?.map((each) => ({ id: each })) ?? [{ id, command: recording?.command, meter: recording?.meter }]
  );
}

export function joinNotes(manifest: RunManifest): string[] {
  if (!manifest.joined) return [];
  const parts = partsOf(manifest);
  const commands = new Set(parts.map(({ command }) => command)).size;
  const metered = parts.filter(({ meter }) => meter !== undefined).length;
  return [
    `This run was joined from ${parts.length} runs. Whoever joined them chose which, and could have left out others, so any trial may be the best of several.`,
    commands > 1 &&
      `The joined runs were recorded with ${commands} different agent commands, so they may not be the work of one agent.`,
    metered > 0 &&
      metered < parts.length &&
      `The meter saw only ${metered} of the ${parts.length} joined runs. The cost of the rest is as the harness logged it.`,
  ].filter((note) => note !== false);
}
