import { textHider } from '../../grade/secrets.js';
import { shownName } from '../../model/rubric.js';
import { secretsOfRubric } from '../../rubric/secrets.js';
import { endEpisode } from './end.js';
import { importEvidence } from './import.js';
import { checkCell, checkEvidence, type Job, jobOf, joinRun } from './job.js';
import { resumeLive, startLive } from './live.js';
import { type CaptureOptions, type CaptureResult, checkOptions } from './options.js';
import type { Outcome } from './take.js';

export type { CaptureOptions, CaptureResult };

async function carryOut(job: Job): Promise<Outcome> {
  const { display, resume, end } = job.options;
  const cell = await checkCell(job);
  if (end) return endEpisode(job, end, cell);
  checkEvidence(job);
  if (resume) return resumeLive(job);
  return display === undefined ? importEvidence(job) : startLive(job, display);
}

/** Keeps the names of held-out games out of notices and errors, where paths would bring them in. */
function discreetly(job: Job): Promise<Outcome> {
  const hide = textHider(secretsOfRubric(job.rubric).map((secret) => ({ ...secret, words: [] })));
  const onNotice = (notice: string) => job.options.onNotice?.(hide(notice));
  return carryOut({ ...job, options: { ...job.options, onNotice } }).catch((error: unknown) => {
    if (error instanceof Error) error.message = hide(error.message);
    throw error;
  });
}

/**
 * Fills one cell of a run with the evidence of a game that cannot be replayed: its recording, its save, or both.
 * @throws UsageError for a wrong call or evidence that cannot be read, and UnscoredError when ffmpeg is absent.
 * Whatever was sealed before that stays.
 */
export async function capture(options: CaptureOptions): Promise<CaptureResult> {
  checkOptions(options);
  const job = jobOf(options);
  const { state, ...ending } = await discreetly(job);
  const run = await joinRun(job);
  return {
    id: job.name,
    ...ending,
    seconds: state.seconds,
    budgetSeconds: job.rules.budgetSeconds,
    chunks: state.video?.chunks.length ?? 0,
    snapshots: state.saves?.snapshots.length ?? 0,
    empty: run.manifest.cells
      .filter((cell) => run.state(cell) === 'empty')
      .map(({ game }) => shownName(job.rubric, game)),
  };
}
