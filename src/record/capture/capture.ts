import { importEvidence } from './import.js';
import { checkCell, checkEvidence, type Job, jobOf, joinRun } from './job.js';
import { type CaptureOptions, type CaptureResult, checkOptions } from './options.js';
import type { Outcome } from './take.js';

export type { CaptureOptions, CaptureResult };

async function carryOut(job: Job): Promise<Outcome> {
  await checkCell(job);
  checkEvidence(job);
  return importEvidence(job);
}

/**
 * Fills one cell of a run with the evidence of a game that cannot be replayed: its recording, its save, or both.
 * @throws UsageError for a wrong call or evidence that cannot be read, and UnscoredError when ffmpeg is absent.
 * Whatever was sealed before that stays.
 */
export async function capture(options: CaptureOptions): Promise<CaptureResult> {
  checkOptions(options);
  const job = jobOf(options);
  const { state, ended } = await carryOut(job);
  const run = await joinRun(job);
  return {
    id: job.id,
    ended,
    seconds: state.seconds,
    budgetSeconds: job.rules.budgetSeconds,
    chunks: state.video?.chunks.length ?? 0,
    snapshots: state.saves?.snapshots.length ?? 0,
    empty: run.manifest.cells.filter((cell) => run.state(cell) === 'empty').map(({ game }) => game),
  };
}
