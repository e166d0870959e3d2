import { existsSync } from 'node:fs';
import type { EpisodeState } from '../../formats/native/write/run-writer.js';
import { UsageError } from '../../model/errors.js';
import type { Ending } from '../../model/generated/episode.js';
import { firstState, type Job, reopenEpisode, startEpisode } from './job.js';
import { checkLog, type FollowedLog, flagOf, followLog, LogFault, logsOf } from './logs.js';
import { requestStop } from './stop-request.js';
import { checkpoint, close, type Outcome, type Take } from './take.js';

const leftOpen = (cause: string, flag: string) =>
  new UsageError(
    `${cause} The recording is safe, and the episode is still open. Mend the log, then close it with --end finished ${flag} FILE.`,
  );

/** Seals the rest of the logs, and then the episode. @throws UsageError, and leaves it open, if a log needs mending. */
export async function endTake(job: Job, take: Take, how: Ending['how'], following?: FollowedLog[]): Promise<Outcome> {
  const { onNotice } = job.options;
  const given = logsOf(job.options);
  for (const [n, log] of given.entries()) {
    try {
      const left = await (following?.[n] ?? followLog(take, log))('if-sound');
      if (left) onNotice?.(`The last line of ${log.path} is not whole, and was left out.`);
      if (!existsSync(log.path)) onNotice?.(`${log.path} is not there, so nothing more of it was sealed.`);
    } catch (error) {
      checkpoint(take);
      throw error instanceof LogFault ? leftOpen(error.message, flagOf(log.name)) : error;
    }
  }
  for (const [name, { stuck }] of Object.entries(take.state.logs)) {
    if (given.some((log) => log.name === name)) continue;
    const flag = flagOf(name);
    if (stuck) throw leftOpen(`The log of ${flag} is sealed only up to a bad line.`, flag);
    onNotice?.(`${flag} was not given, so that log is sealed as far as it had come when the recording stopped.`);
  }
  return close(take, how);
}

async function takeToEnd(job: Job, cell: EpisodeState): Promise<Take> {
  if (cell === 'empty') {
    const state = firstState(job);
    return { episode: await startEpisode(job, state), state };
  }
  await requestStop(job);
  return reopenEpisode(job);
}

/**
 * Closes an episode with what it has sealed, first stopping its capture if that is still running. The save is not
 * read again: whatever it gained after the stop was not played on record.
 */
export async function endEpisode(job: Job, how: 'finished' | 'setup-failed', cell: EpisodeState): Promise<Outcome> {
  for (const log of logsOf(job.options))
    if (how === 'finished' || existsSync(log.path)) await checkLog(log, 'if-sound');
  const take = await takeToEnd(job, cell);
  try {
    const spent = how === 'finished' && take.state.seconds >= job.rules.budgetSeconds;
    return await endTake(job, take, spent ? 'budget' : how);
  } finally {
    take.episode.release();
  }
}
