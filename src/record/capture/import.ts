import { lock } from '../../formats/native/write/lock.js';
import { UsageError } from '../../model/errors.js';
import { snapshotSave, snapshotStart } from '../../saves/snapshot.js';
import { makeScratch } from '../../system/scratch.js';
import { recordingSeconds } from '../../video/chunks.js';
import { importVideo } from '../../video/write/import.js';
import type { WrittenVideo } from '../../video/write/table.js';
import { type CaptureJob, saveToSeal, startCapture } from './job.js';
import { checkLog, followLog, givenLogs } from './logs.js';
import { addSnapshot, type CaptureEnd, close, type Save } from './open-capture.js';
import { checkReadable } from './readable-save.js';

async function readSaves(job: CaptureJob): Promise<{ start: Save; end: Save } | undefined> {
  const save = saveToSeal(job);
  if (!save) return undefined;
  const start = await snapshotStart(job.options.startSaves, save.rules);
  const end = await snapshotSave(save.folder, save.rules, { mustFind: true });
  for (const each of [start, end]) await checkReadable(job, each, save.rules);
  return { start, end };
}

/** Lends the recording as chunks on the run's disk, where the next writer clears up after a crash. */
async function withVideo<T>({ options, id }: CaptureJob, use: (video?: WrittenVideo) => Promise<T>): Promise<T> {
  if (options.file === undefined) return use();
  const held = await lock(options.out, `an import of ${id}`, 0);
  const scratch = makeScratch(held.scratch);
  try {
    return await use(await importVideo(options.file, scratch.path, options));
  } finally {
    scratch.remove();
    held.release();
  }
}

/** Seals a finished recording or save. Everything is read before the cell is touched, so a fault leaves it as it was. */
export async function importEvidence(job: CaptureJob): Promise<CaptureEnd> {
  const logs = givenLogs(job.options);
  for (const log of logs) await checkLog(log, 'whole');
  const saves = await readSaves(job);
  return withVideo(job, async (video) => {
    const seconds = recordingSeconds(video?.table.chunks ?? []);
    if (saves && seconds > job.rules.budgetSeconds) {
      throw new UsageError(
        `${job.options.file} lasts ${seconds} seconds, and the budget is ${job.rules.budgetSeconds}. A save from after the budget cannot count.`,
      );
    }
    const capture = await startCapture(job);
    try {
      if (saves) addSnapshot(capture, 'start', saves.start);
      for (const { file, path } of video?.pieces ?? []) await capture.episode.adopt(file, path);
      capture.state.video = video?.table;
      capture.state.seconds = seconds;
      if (saves) addSnapshot(capture, 'end', saves.end);
      for (const log of logs) await followLog(capture, log)('if-sound');
      return await close(capture, 'finished');
    } finally {
      capture.episode.release();
    }
  });
}
