import { readdir } from 'node:fs/promises';
import { claim } from '../../formats/native/write/lock.js';
import { UsageError } from '../../model/errors.js';
import { snapshotSave } from '../../saves/snapshot.js';
import { isLitter } from '../../store/source.js';
import { makeScratch } from '../../system/scratch.js';
import { recordingSeconds } from '../../video/chunks.js';
import { importVideo } from '../../video/write/import.js';
import type { WrittenVideo } from '../../video/write/table.js';
import { firstState, type Job, saveOf, startEpisode } from './job.js';
import { checkLog, followLog, logsOf } from './logs.js';
import { addSnapshot, close, type Outcome, type Save } from './take.js';

const isEmptyFolder = (path: string) =>
  readdir(path).then(
    (names) => names.every(isLitter),
    () => false,
  );

async function readSaves(job: Job): Promise<{ start: Save; end: Save } | undefined> {
  const save = saveOf(job);
  if (!save) return undefined;
  const { startSaves } = job.options;
  // The wrong folder would pass for an empty start, and rungs that the save already had would pay.
  const empty = startSaves === undefined || (await isEmptyFolder(startSaves));
  const start = empty ? new Map() : await snapshotSave(startSaves, save.rules, { mustFind: true });
  return { start, end: await snapshotSave(save.folder, save.rules, { mustFind: true }) };
}

/** Lends the recording as chunks on the run's disk, where the next writer clears up after a crash. */
async function withVideo<T>({ options, id }: Job, use: (video?: WrittenVideo) => Promise<T>): Promise<T> {
  if (options.file === undefined) return use();
  const held = await claim(options.out, `an import of ${id}`, 0);
  const scratch = makeScratch(held.scratch);
  try {
    return await use(await importVideo(options.file, scratch.path, options));
  } finally {
    scratch.remove();
    held.release();
  }
}

/** Seals a finished recording or save. Everything is read before the cell is touched, so a fault leaves it as it was. */
export async function importEvidence(job: Job): Promise<Outcome> {
  const logs = logsOf(job.options);
  for (const log of logs) await checkLog(log, 'whole');
  const saves = await readSaves(job);
  return withVideo(job, async (video) => {
    const seconds = recordingSeconds(video?.table.chunks ?? []);
    if (saves && seconds > job.rules.budgetSeconds) {
      throw new UsageError(
        `${job.options.file} lasts ${seconds} seconds, and the budget is ${job.rules.budgetSeconds}. A save from after the budget cannot count.`,
      );
    }
    const state = firstState(job);
    const take = { episode: await startEpisode(job, state), state };
    try {
      if (saves) addSnapshot(take, 'start', saves.start);
      for (const { file, path } of video?.pieces ?? []) await take.episode.adopt(file, path);
      Object.assign(state, { video: video?.table, seconds });
      if (saves) addSnapshot(take, 'end', saves.end);
      for (const log of logs) await followLog(take, log)('if-sound');
      return await close(take, 'finished');
    } finally {
      take.episode.release();
    }
  });
}
