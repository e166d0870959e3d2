import { existsSync } from 'node:fs';
import { messageOf, TickproofError, UsageError } from '../../model/errors.js';
import { globsOf } from '../../saves/globs.js';
import { checkDisplay, type Display } from '../../video/write/display.js';
import { endTake } from './end.js';
import { firstState, type Job, reopenEpisode, saveOf, startEpisode } from './job.js';
import { checkLog, flagOf, followLog, logsOf } from './logs.js';
import { recordDisplay, SPENT_SECONDS } from './recording.js';
import { forgetStopRequest } from './stop-request.js';
import { addSnapshot, checkpoint, type Outcome, type Save, type Take } from './take.js';
import { saveNow } from './watch-save.js';

const GO_ON = 'What was sealed is kept. Go on with --resume, or close the episode with --end finished.';

/** Finds what could spoil a recording while nothing is at stake yet, and gives the save as it is before play. */
async function prepare(job: Job, name: string): Promise<{ display: Display; save?: Save }> {
  const [save, logs] = [saveOf(job), logsOf(job.options)];
  const display = await checkDisplay(name);
  for (const log of logs) {
    if (existsSync(log.path)) await checkLog(log, 'wait');
    else job.options.onNotice?.(`${log.path} is not there yet. It will be sealed once it is.`);
  }
  const files = save && (await saveNow(save));
  if (save && files?.size === 0) {
    const wanted = save.rules.heldOut ? '' : ` (${globsOf(save.rules).join(', ')})`;
    job.options.onNotice?.(`${save.folder} has none of the rubric's files yet${wanted}.`);
  }
  return { display, save: files };
}

async function play(job: Job, take: Take, display: Display): Promise<Outcome> {
  forgetStopRequest(job);
  const logs = logsOf(job.options).map((log) => followLog(take, log));
  checkpoint(take);
  const stop = await recordDisplay(job, take, display, logs).catch((error: unknown) => {
    throw error instanceof TickproofError ? new UsageError(`${messageOf(error)} ${GO_ON}`, { cause: error }) : error;
  });
  if (stop === 'lost') throw new UsageError(`The display ${display.name} went away, or changed its size. ${GO_ON}`);
  return stop === 'budget' ? endTake(job, take, 'budget', logs) : { state: take.state, ended: null, stoppedBy: stop };
}

/** Records a display into an empty cell, or as its next attempt. */
export async function startLive(job: Job, name: string): Promise<Outcome> {
  const { display, save } = await prepare(job, name);
  const state = firstState(job);
  const take = { episode: await startEpisode(job, state), state };
  try {
    if (save) addSnapshot(take, 'start', save);
    return await play(job, take, display);
  } finally {
    take.episode.release();
  }
}

function displayToResume({ options, name }: Job, { state }: Take): string {
  if (state.display === undefined) {
    throw new UsageError(`The import of ${name} was cut off, and cannot be resumed. Import it again with --supersede.`);
  }
  const given: string[] = logsOf(options).map((log) => log.name);
  const dropped = Object.keys(state.logs).find((log) => !given.includes(log));
  if (dropped)
    throw new UsageError(`${name} was captured with ${flagOf(dropped)}. Give it again, so that no line is lost.`);
  return options.display ?? state.display;
}

/** Goes on with an open episode, for the rest of its budget. */
export async function resumeLive(job: Job): Promise<Outcome> {
  const take = await reopenEpisode(job);
  const { episode, state } = take;
  try {
    const name = displayToResume(job, take);
    if (state.seconds > job.rules.budgetSeconds - SPENT_SECONDS) return await endTake(job, take, 'budget');
    const { display, save } = await prepare(job, name);
    state.display = name;
    if (save) addSnapshot(take, state.saves?.snapshots.length ? 'resume' : 'start', save);
    episode.progress.state = { ...state };
    episode.interrupted({ seconds: state.seconds });
    return await play(job, take, display);
  } finally {
    episode.release();
  }
}
