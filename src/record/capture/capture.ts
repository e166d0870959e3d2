import { cellsOf, shownName } from '../../model/rubric.js';
import { revealing, withholding } from '../../model/withheld.js';
import { endEpisode } from './end.js';
import { importEvidence } from './import.js';
import { type CaptureJob, checkCell, checkEvidence, joinRun, planCapture } from './job.js';
import { resumeLive, startLive } from './live.js';
import type { CaptureEnd } from './open-capture.js';
import { type CaptureOptions, type CaptureResult, checkOptions } from './options.js';

export type { CaptureOptions, CaptureResult };

async function carryOut(job: CaptureJob): Promise<CaptureEnd> {
  const { display, resume, end } = job.options;
  const cell = await checkCell(job);
  if (!end) checkEvidence(job);
  return withholding(job.rules.heldOut?.alias, () => {
    if (end) return endEpisode(job, end, cell);
    if (resume) return resumeLive(job);
    return display === undefined ? importEvidence(job) : startLive(job, display);
  });
}

/**
 * Fills one cell of a run with the evidence of a game that cannot be replayed: its recording, its save, or both.
 * @throws UsageError for a wrong call or evidence that cannot be read, and UnscoredError when ffmpeg is absent.
 * Whatever was sealed before that stays.
 */
export async function capture(options: CaptureOptions): Promise<CaptureResult> {
  checkOptions(options);
  const job = planCapture(options);
  const { state, ...ending } = await revealing(options, () => carryOut(job));
  const run = await joinRun(job);
  return {
    id: job.name,
    ...ending,
    seconds: state.seconds,
    budgetSeconds: job.rules.budgetSeconds,
    chunks: state.video?.chunks.length ?? 0,
    snapshots: state.saves?.snapshots.length ?? 0,
    empty: cellsOf(job.rubric)
      .filter((cell) => run.state(cell) === 'empty')
      .map(({ game }) => shownName(job.rubric, game)),
  };
}
