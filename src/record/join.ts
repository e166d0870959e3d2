// Joins runs that were made on several desktops. Each episode is bound to its run, so it is sealed anew.
import { copyFileSync, existsSync, renameSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readRecord } from '../formats/native/episode.js';
import { EPISODE, EPISODE_SEAL } from '../formats/native/layout.js';
import type { EpisodeWriter } from '../formats/native/write/episode-writer.js';
import { RunWriter } from '../formats/native/write/run-writer.js';
import { type Cell, cellKey, compareText, episodeId } from '../model/cell.js';
import { distinct, groupBy } from '../model/collections.js';
import { digestOf, hexOf } from '../model/digest.js';
import { UsageError } from '../model/errors.js';
import type { EpisodeRecord } from '../model/generated/episode.js';
import type { RunManifest } from '../model/generated/run.js';
import { revealing, withholding } from '../model/withheld.js';
import { loadKey } from '../sign/keys.js';
import { sealedFiles } from '../sign/sealed-files.js';
import { makeScratch } from '../system/scratch.js';
import { cannotWrite, makeFolder } from '../system/write-whole.js';
import { neverStarted } from './episode.js';
import type { SetUpOptions } from './set-up.js';

export interface JoinOptions extends Pick<SetUpOptions, 'out' | 'key' | 'reveal' | 'onNotice'> {
  /** The folders of the runs, which are left as they are. */
  runs: readonly string[];
}

export interface Joined {
  out: string;
  trials: number;
  /** How many more were played of the same cells. They are kept as attempts, and do not count. */
  setAside: number;
}

/** A finished episode whose seal and files have been checked. */
interface Trial {
  cell: Cell;
  folder: string;
  record: EpisodeRecord;
  /** The digest of each of its files, its seal among them. */
  files: Map<string, string>;
}

/** What the runs must agree on, in words for the one that does not. */
const SHARED: Record<string, (manifest: RunManifest) => unknown> = {
  'another rubric': ({ rubric }) => rubric.digest,
  "another agent's name, model, harness or hardware": ({ agent }) => agent,
  'another command or pace': ({ pace }) => pace,
  'another witness or isolation': ({ witnessed, isolation }) => [witnessed, isolation],
  'other timeouts': ({ timeouts }) => timeouts,
  'another entrant': ({ entrant }) => entrant,
};

const conflict = (message: string, hint?: string) => new UsageError(message, { code: 'conflict', hint });

async function readTrial(run: RunWriter, cell: Cell): Promise<Trial> {
  const id = episodeId(cell);
  const { files, seal } = await run.checked(id);
  if (seal.kind === 'progress') throw conflict(`${id} in ${run.folder} is still open.`, 'Finish it first.');
  const record = readRecord(sealedFiles(files, seal.covers, seal.file), `${id}/`);
  if (record.replay) {
    throw conflict(`${id} in ${run.folder} is a replay, and only games that keep their own time are joined.`);
  }
  const all = new Map([...seal.subjects, [EPISODE_SEAL, await files.digest(seal.file)]]);
  return { cell, folder: join(run.folder, id), record, files: all };
}

/** The first that was played counts, whatever it scored. Captures do not say when they began, and keep their order. */
function inOrderOfPlay(trials: readonly Trial[]): Trial[] {
  const begun = ({ record }: Trial) => record.hosted?.begunAt ?? '';
  const failed = ({ record }: Trial) => Number(neverStarted(record.ended));
  return trials.toSorted((a, b) => failed(a) - failed(b) || compareText(begun(a), begun(b)));
}

/** Copies a trial's files, and its earlier attempts after those that are there. With a reason, it is one more. */
async function copyTrial(writer: EpisodeWriter, { folder, record, files }: Trial, reason?: string): Promise<void> {
  const { attempts } = writer.progress;
  const before = attempts.length;
  for (const attempt of record.attempts) attempts.push({ ...attempt, number: before + attempt.number });
  if (reason) attempts.push({ number: attempts.length + 1, reason });
  for (const [name, digest] of files) {
    if (!reason && (name === EPISODE || name === EPISODE_SEAL)) continue;
    const [, earlier, rest] = /^attempts\/(\d+)\/(.+)$/.exec(name) ?? [];
    const own = reason ? `attempts/${attempts.length}/${name}` : name;
    const copy = join(writer.scratch, 'copy');
    try {
      copyFileSync(join(folder, name), copy);
    } catch (error) {
      throw cannotWrite(copy, error);
    }
    const copied = await writer.adopt(earlier ? `attempts/${before + Number(earlier)}/${rest}` : own, copy);
    if (copied !== digest) throw conflict(`${join(folder, name)} changed while it was being joined.`);
  }
}

function whySetAside({ record: { ended, hosted } }: Trial): string {
  if (neverStarted(ended)) return 'In another of the joined runs, the game or the agent never started.';
  const rule = hosted ? 'The one that began first counts' : 'The joiner chose which one counts';
  return `The same trial was also played in another of the joined runs. ${rule}.`;
}

async function sealCell(run: RunWriter, counted: Trial, others: readonly Trial[]): Promise<void> {
  const writer = await run.begin(counted.cell);
  try {
    await copyTrial(writer, counted);
    for (const other of others) await copyTrial(writer, other, whySetAside(other));
    const {
      format: _format,
      run: _run,
      game: _game,
      seed: _seed,
      attempts: _attempts,
      interruptions,
      ...end
    } = counted.record;
    writer.progress.interruptions = interruptions;
    await writer.finish(end);
  } finally {
    writer.release();
  }
}

async function joinAll(options: JoinOptions): Promise<Joined> {
  const { runs: folders, out } = options;
  if (folders.length < 2) throw new UsageError('Give two runs or more to join.');
  if (existsSync(out)) {
    const hint = (option: (name: string) => string) => `Choose another ${option('out')}.`;
    throw new UsageError(`${out} is already there.`, { code: 'conflict', hint });
  }
  const key = loadKey(options.key, options.onNotice);
  const runs: RunWriter[] = [];
  for (const folder of folders) runs.push(await RunWriter.open(folder, key));
  const [first] = runs as [RunWriter];
  const hiding = <T>({ game }: Cell, work: () => Promise<T>) => withholding(first.manifest.heldOut?.[game], work);
  const read: Trial[] = [];
  for (const run of runs) {
    const [how] =
      Object.entries(SHARED).find(([, of]) => !isDeepStrictEqual(of(run.manifest), of(first.manifest))) ?? [];
    if (how) throw conflict(`${run.folder} was made with ${how} than ${first.folder}.`);
    for (const cell of run.manifest.cells) {
      if (run.state(cell) !== 'empty') read.push(await hiding(cell, () => readTrial(run, cell)));
    }
  }

  // Copies of one run hold the same trials, which are not tries of their own.
  const sealOf = ({ files }: Trial) => files.get(EPISODE_SEAL) ?? '';
  const trials = distinct(read, sealOf);
  const byCell = groupBy(inOrderOfPlay(trials), ({ cell }) => cellKey(cell));
  const { format: _format, recording: _recording, draw: _draw, ...shared } = first.manifest;
  const plan = {
    ...shared,
    // The same trials make the same run, however often they are joined.
    id: hexOf(digestOf(trials.map(sealOf).sort().join())).slice(0, 32),
    cells: distinct(
      runs.flatMap(({ manifest }) => manifest.cells),
      cellKey,
    ),
    joined: runs.flatMap(({ manifest }) => manifest.joined ?? manifest.id),
  };
  // It takes its name only once it is whole.
  makeFolder(dirname(resolve(out)));
  const scratch = makeScratch(dirname(resolve(out)));
  try {
    const joined = await RunWriter.create(join(scratch.path, 'run'), plan, key);
    for (const [counted, ...others] of byCell.values()) {
      if (counted) await hiding(counted.cell, () => sealCell(joined, counted, others));
    }
    await joined.flush();
    renameSync(joined.folder, out);
  } finally {
    scratch.remove();
  }
  return { out, trials: byCell.size, setAside: trials.length - byCell.size };
}

/**
 * Makes one run of the trials of several, which share a key, a rubric and labels. Its sheet says that it was joined.
 * @throws UsageError, and writes nothing, if they do not agree or one is damaged or still open.
 */
export function joinRuns(options: JoinOptions): Promise<Joined> {
  return revealing(options, () => joinAll(options));
}
