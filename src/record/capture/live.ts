import { existsSync } from 'node:fs';
import { type OptionNamer, TickproofError, UsageError } from '../../model/errors.js';
import { namesNoGame } from '../../model/withheld.js';
import { globsOf } from '../../saves/globs.js';
import { checkDisplay, type Display } from '../../video/write/display.js';
import { endCapture } from './end.js';
import { type CaptureJob, isDiscreet, reopenEpisode, saveToSeal, startCapture } from './job.js';
import { checkLog, followLog, givenLogs, optionFor, shownLog } from './logs.js';
import {
  addFirstSnapshot,
  addSnapshot,
  type CaptureEnd,
  checkpoint,
  type OpenCapture,
  type Save,
} from './open-capture.js';
import { checkReadable } from './readable-save.js';
import { type RecordingJob, recordDisplay, SPENT_SECONDS } from './recording.js';
import { forgetStopRequest, stopRequested } from './stop-request.js';
import { saveNow } from './watch-save.js';

const goOn = (option: OptionNamer) =>
  `Go on with ${option('resume')}, or close the episode with ${option('end')} finished.`;
const KEPT = 'What was sealed is kept.';

/** Finds what could spoil a recording while nothing is at stake yet, and gives the save as it is before play. */
async function prepare(job: CaptureJob, name: string): Promise<{ display: Display; save?: Save }> {
  const save = saveToSeal(job);
  const display = await checkDisplay(name).catch((error: Error) => Promise.reject(namesNoGame(error)));
  for (const log of givenLogs(job.options)) {
    if (existsSync(log.path)) await checkLog(log, 'wait');
    else
      job.options.onNotice?.(
        `Waiting for ${shownLog(job, log)}, which is not there yet. It will be sealed once it is.`,
      );
  }
  const files = save && (await saveNow(save));
  if (save && files) await checkReadable(job, files, save.rules);
  if (save && files?.size === 0) {
    const wanted = save.rules.heldOut ? '' : ` (${globsOf(save.rules).join(', ')})`;
    job.options.onNotice?.(
      `${isDiscreet(job) ? 'The save folder' : save.folder} has none of the rubric's files yet${wanted}.`,
    );
  }
  return { display, save: files };
}

function recordingOf(job: CaptureJob): RecordingJob {
  const { chunkSeconds, signal, onNotice, onRecording } = job.options;
  return {
    budgetSeconds: job.rules.budgetSeconds,
    save: saveToSeal(job),
    isDiscreet: isDiscreet(job),
    chunkSeconds,
    signal,
    isAskedToStop: () => stopRequested(job),
    onRecording: (secondsLeft) => onRecording?.(secondsLeft, job.name),
    onNotice,
  };
}

async function play(job: CaptureJob, capture: OpenCapture, display: Display): Promise<CaptureEnd> {
  forgetStopRequest(job);
  const logs = givenLogs(job.options).map((log) => followLog(capture, log));
  checkpoint(capture);
  const stop = await recordDisplay(recordingOf(job), capture, display, logs).catch((error: unknown) => {
    if (!(error instanceof TickproofError)) throw error;
    throw new UsageError((option) => `${error.describe(option)} ${KEPT}`, { code: 'io', hint: goOn, cause: error });
  });
  if (stop === 'lost') {
    const message = `The display ${display.name} went away, or changed its size. ${KEPT}`;
    throw namesNoGame(new UsageError(message, { code: 'unavailable', hint: goOn }));
  }
  return stop === 'budget'
    ? endCapture(job, capture, 'budget', logs)
    : { state: capture.state, ended: null, stoppedBy: stop };
}

/** Records a display into an empty cell, or as its next attempt. */
export async function startLive(job: CaptureJob, name: string): Promise<CaptureEnd> {
  const { display, save } = await prepare(job, name);
  const capture = await startCapture(job);
  try {
    if (save) addSnapshot(capture, 'start', save);
    return await play(job, capture, display);
  } finally {
    capture.episode.release();
  }
}

function displayToResume({ options, name }: CaptureJob, { state }: OpenCapture): string {
  if (state.display === undefined) {
    throw new UsageError(`The import of ${name} was cut off, and cannot be resumed.`, {
      code: 'conflict',
      hint: (option) => `Import it again with ${option('supersede')}.`,
    });
  }
  const given: string[] = givenLogs(options).map((log) => log.name);
  const dropped = Object.keys(state.logs).find((log) => !given.includes(log));
  if (dropped)
    throw new UsageError((option) => `${name} was captured with ${option(optionFor(dropped))}.`, {
      code: 'conflict',
      hint: 'Give it again, so that no line is lost.',
    });
  return options.display ?? state.display;
}

/** Goes on with an open episode, for the rest of its budget. */
export async function resumeLive(job: CaptureJob): Promise<CaptureEnd> {
  const capture = await reopenEpisode(job);
  const { episode, state } = capture;
  try {
    const name = displayToResume(job, capture);
    if (state.seconds > job.rules.budgetSeconds - SPENT_SECONDS) return await endCapture(job, capture, 'budget');
    const { display, save } = await prepare(job, name);
    state.display = name;
    if (save) addFirstSnapshot(capture, save);
    episode.progress.state = { ...state };
    episode.interrupted({ seconds: state.seconds });
    return await play(job, capture, display);
  } finally {
    episode.release();
  }
}
