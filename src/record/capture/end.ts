import { existsSync } from 'node:fs';
import type { EpisodeState } from '../../formats/native/write/run-writer.js';
import { UsageError, type Wording, worded } from '../../model/errors.js';
import type { Ending } from '../../model/generated/episode.js';
import { type CaptureJob, reopenEpisode, startCapture } from './job.js';
import { checkLog, type FollowedLog, followLog, givenLogs, LogFault, optionFor, shownLog } from './logs.js';
import { type CaptureEnd, checkpoint, close, type OpenCapture } from './open-capture.js';
import { requestStop } from './stop-request.js';

function leftOpen(cause: Wording, log: string): UsageError {
  return new UsageError((option) => `${worded(cause, option)} The recording is safe, and the episode is still open.`, {
    hint: (option) => `Mend the log, then close it with ${option('end')} finished ${option(optionFor(log))} FILE.`,
  });
}

/** Seals the rest of the logs, and then the episode. @throws UsageError, and leaves it open, if a log needs mending. */
export async function endCapture(
  job: CaptureJob,
  capture: OpenCapture,
  how: Ending['how'],
  following?: FollowedLog[],
): Promise<CaptureEnd> {
  const { onNotice } = job.options;
  const given = givenLogs(job.options);
  for (const [n, log] of given.entries()) {
    try {
      const left = await (following?.[n] ?? followLog(capture, log))('if-sound');
      if (left) onNotice?.(`The last line of ${shownLog(job, log)} is not whole, and was left out.`);
      if (!existsSync(log.path)) onNotice?.(`Nothing more was sealed of ${shownLog(job, log)}, which is not there.`);
    } catch (error) {
      checkpoint(capture);
      throw error instanceof LogFault ? leftOpen(error.message, log.name) : error;
    }
  }
  for (const [name, { stuck }] of Object.entries(capture.state.logs)) {
    if (given.some((log) => log.name === name)) continue;
    if (stuck)
      throw leftOpen((option) => `The log of ${option(optionFor(name))} is sealed only up to a bad line.`, name);
    onNotice?.(
      `The log of ${optionFor(name)} was not given, so it is sealed as far as it had come when the recording stopped.`,
    );
  }
  return close(capture, how);
}

/**
 * Closes an episode with what it has sealed, first stopping its capture if that is still running. The save is not
 * read again: whatever it gained after the stop was not played on record.
 */
export async function endEpisode(
  job: CaptureJob,
  how: 'finished' | 'setup-failed',
  cell: EpisodeState,
): Promise<CaptureEnd> {
  for (const log of givenLogs(job.options))
    if (how === 'finished' || existsSync(log.path)) await checkLog(log, 'if-sound');
  if (cell !== 'empty') await requestStop(job);
  const capture = await (cell === 'empty' ? startCapture(job) : reopenEpisode(job));
  try {
    const spent = how === 'finished' && capture.state.seconds >= job.rules.budgetSeconds;
    return await endCapture(job, capture, spent ? 'budget' : how);
  } finally {
    capture.episode.release();
  }
}
