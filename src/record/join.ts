// Joins runs that were made on several desktops. Each episode is bound to its run, so it is sealed anew.
import { copyFileSync, existsSync, renameSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readRecord } from '../formats/native/episode.js';
import { partsOf } from '../formats/native/joined.js';
import { EPISODE, EPISODE_SEAL } from '../formats/native/layout.js';
import { read } from '../formats/native/read.js';
import type { EpisodeWriter } from '../formats/native/write/episode-writer.js';
import { type RunPlan, RunWriter } from '../formats/native/write/run-writer.js';
import { type Cell, cellKey, compareText, episodeId } from '../model/cell.js';
import { distinct, groupBy } from '../model/collections.js';
import { digestOf, hexOf } from '../model/digest.js';
import { drawnAmong } from '../model/draw.js';
import { UsageError } from '../model/errors.js';
import type { EpisodeRecord } from '../model/generated/episode.js';
import type { RunManifest } from '../model/generated/run.js';
import { revealing, withholding } from '../model/withheld.js';
import { count } from '../model/wording.js';
import { loadKey } from '../sign/keys.js';
import { readSeal, sealedFiles } from '../sign/sealed-files.js';
import { filesOf } from '../store/files.js';
import { listFolder } from '../store/list-folder.js';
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

/** One try at a cell: a finished episode, or an attempt that one holds. */
interface Try {
  /** The digest of its first seal, which no copy or join changes. */
  id: string;
  folder: string;
  /** The digest of each of its own files, its seal among them. */
  files: Map<string, string>;
}

/** A try that does not count. */
interface Attempt extends Try {
  reason: string;
}

/** A finished episode whose seal and files have been checked. */
interface Trial extends Try {
  cell: Cell;
  record: EpisodeRecord;
  /** The digest of each seal that it has had, which is how a review knows it. */
  seals: string[];
  attempts: Attempt[];
}

/**
 * Every field of a run, so that none is dropped unnoticed. The runs must agree on one that has words, which are for the
 * run that does not. The join makes the others anew.
 */
const FIELDS = {
  rubric: 'another rubric',
  heldOut: 'another rubric',
  salt: 'another rubric',
  agent: "another agent's name, model, harness or hardware",
  pace: 'another command or pace',
  witnessed: 'another witness or isolation',
  isolation: 'another witness or isolation',
  timeouts: 'other timeouts',
  entrant: 'another entrant',
  format: null,
  id: null,
  cells: null,
  draw: null,
  joined: null,
  parts: null,
  recording: null,
} satisfies Record<keyof RunManifest, string | null>;

const conflict = (message: string, hint?: string) => new UsageError(message, { code: 'conflict', hint });

async function checkRun({ folder, manifest }: RunWriter, first: RunWriter): Promise<void> {
  for (const [field, how] of Object.entries(FIELDS) as [keyof RunManifest, string | null][]) {
    if (how && !isDeepStrictEqual(manifest[field], first.manifest[field]))
      throw conflict(`${folder} was made with ${how} than ${first.folder}.`);
  }
  const { problems = [] } = await read(filesOf(listFolder(folder)));
  // The file's name could be that of a held-out game.
  if (problems.length > 0)
    throw conflict(`${folder} has a file that its seal does not list.`, '`tickproof verify` names it.');
}

async function readTrial(run: RunWriter, cell: Cell): Promise<Trial> {
  const id = episodeId(cell);
  const { files, seal } = await run.checked(id);
  if (seal.kind === 'progress') throw conflict(`${id} in ${run.folder} is still open.`, 'Finish it first.');
  const sealed = sealedFiles(files, seal.covers, seal.file);
  const record = readRecord(sealed, `${id}/`);
  if (record.replay) {
    throw conflict(`${id} in ${run.folder} is a replay, and only games that keep their own time are joined.`);
  }
  const all = new Map([...seal.subjects, [EPISODE_SEAL, await files.digest(seal.file)]]);
  const byFolder = groupBy(all, ([name]) => /^attempts\/\d+\//.exec(name)?.[0] ?? '');
  function tryIn(folder: string): Try {
    const own = new Map(byFolder.get(folder)?.map(([name, digest]) => [name.slice(folder.length), digest]));
    const [firstSeal] = (own.has(EPISODE) && readRecord(sealed, `${id}/${folder}`).earlierSeals) || [];
    const { digest } = folder ? readSeal(sealed, `${id}/${folder}${EPISODE_SEAL}`, ['episode', 'progress']) : seal;
    return { id: firstSeal ?? digest, folder: join(run.folder, id, folder), files: own };
  }
  const attempts = record.attempts.map(({ number, reason }) => ({ ...tryIn(`attempts/${number}/`), reason }));
  return { ...tryIn(''), cell, record, seals: [...(record.earlierSeals ?? []), seal.digest], attempts };
}

/** Empty for a capture, which does not say. */
const begunAt = ({ record }: Trial) => record.hosted?.begunAt ?? '';

/** The first that was played, whatever it scored, unless one of the others has superseded it. */
function chooseTrial(trials: readonly Trial[]): Trial {
  const superseded = new Set(trials.flatMap(({ attempts }) => attempts.map(({ id }) => id)));
  const by = (isLater: (trial: Trial) => boolean) => (a: Trial, b: Trial) => Number(isLater(a)) - Number(isLater(b));
  const [failed, replaced] = [by(({ record }) => neverStarted(record.ended)), by(({ id }) => superseded.has(id))];
  return trials.toSorted((a, b) => failed(a, b) || compareText(begunAt(a), begunAt(b)) || replaced(a, b))[0] as Trial;
}

function whySetAside(trial: Trial, counted: Trial): string {
  const { ended, origin, interruptions } = trial.record;
  if (neverStarted(ended)) return 'In another of the joined runs, the game or the agent never started.';
  const how = [
    origin === 'human' ? ' by a person' : '',
    interruptions.length > 0 ? `, with ${count(interruptions.length, 'interruption')}` : '',
  ];
  // Copies of an open trial began at the same moment, and may each have been resumed.
  const rule =
    begunAt(counted) < begunAt(trial) ? 'The one that began first counts' : 'The joiner chose which one counts';
  return `The same trial was also played in another of the joined runs${how.join('')}. ${rule}.`;
}

/** Every try but the one that counts, each once, with every reason that was given for it. */
function attemptsBeside(counted: Trial, trials: readonly Trial[]): Attempt[] {
  const disclosed = new Set(trials.flatMap(({ attempts }) => attempts.map(({ id }) => id)));
  const tries = [counted, ...trials].flatMap((trial) => [
    ...trial.attempts,
    ...(disclosed.has(trial.id) ? [] : [{ ...trial, reason: whySetAside(trial, counted) }]),
  ]);
  const others = tries.filter(({ id }) => id !== counted.id);
  return [...groupBy(others, ({ id }) => id).values()].map((copies) => ({
    ...copies[0],
    reason: [...new Set(copies.map(({ reason }) => reason))].join(' '),
  }));
}

async function copyFiles(writer: EpisodeWriter, { folder, files }: Try, into: string): Promise<void> {
  for (const [name, digest] of files) {
    if (into === '' && (name === EPISODE || name === EPISODE_SEAL)) continue;
    const copy = join(writer.scratch, 'copy');
    try {
      copyFileSync(join(folder, name), copy);
    } catch (error) {
      throw cannotWrite(copy, error);
    }
    if ((await writer.adopt(into + name, copy)) !== digest)
      throw conflict(`${join(folder, name)} changed while it was being joined.`);
  }
}

/** Seals the trials of one cell as one episode. Gives how many of them are repeats. */
async function sealCell(run: RunWriter, trials: readonly Trial[]): Promise<number> {
  const counted = chooseTrial(trials);
  const writer = await run.begin(counted.cell);
  try {
    await copyFiles(writer, counted, '');
    for (const [at, attempt] of attemptsBeside(counted, trials).entries()) {
      writer.progress.attempts.push({ number: at + 1, reason: attempt.reason });
      await copyFiles(writer, attempt, `attempts/${at + 1}/`);
    }
    const {
      format: _format,
      run: _run,
      game: _game,
      seed: _seed,
      attempts: _attempts,
      interruptions,
      ...end
    } = counted.record;
    const seals = trials.flatMap(({ id, seals }) => (id === counted.id ? seals : []));
    writer.progress.interruptions = interruptions;
    await writer.finish({ ...end, earlierSeals: [...new Set(seals)] });
    return writer.progress.attempts.length - counted.attempts.length;
  } finally {
    writer.release();
  }
}

function planJoin(manifests: readonly RunManifest[], trials: readonly Trial[]): RunPlan {
  const parts = distinct(manifests.flatMap(partsOf), (part) => JSON.stringify(part));
  if (parts.length < 2) throw conflict('These are copies of one run, so there is nothing to join.');
  const tries = new Set(trials.flatMap((trial) => [trial, ...trial.attempts].map(({ id }) => id)));
  const cells = manifests.flatMap((manifest) => {
    // A drawn seed means nothing outside the run that drew it, and no replay was played on these.
    const drawn = new Set(drawnAmong(manifest));
    return manifest.cells.filter((cell) => !drawn.has(cell));
  });
  const { format: _format, recording: _recording, draw: _draw, ...shared } = manifests[0] as RunManifest;
  return {
    ...shared,
    // The same tries make the same run, however often they are joined.
    id: hexOf(digestOf([...tries].sort().join())).slice(0, 32),
    cells: distinct(cells, cellKey),
    joined: parts.map(({ id }) => id),
    parts,
  };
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
  const trials: Trial[] = [];
  for (const run of runs) {
    await checkRun(run, first);
    for (const cell of run.manifest.cells) {
      if (run.state(cell) !== 'empty') trials.push(await hiding(cell, () => readTrial(run, cell)));
    }
  }
  const manifests = runs.map(({ manifest }) => manifest);
  const plan = planJoin(manifests, trials);
  const byCell = groupBy(trials, ({ cell }) => cellKey(cell));
  let setAside = 0;
  // It takes its name only once it is whole.
  makeFolder(dirname(resolve(out)));
  const scratch = makeScratch(dirname(resolve(out)));
  try {
    const joined = await RunWriter.create(join(scratch.path, 'run'), plan, key);
    for (const same of byCell.values()) setAside += await hiding(same[0].cell, () => sealCell(joined, same));
    await joined.flush();
    renameSync(joined.folder, out);
  } finally {
    scratch.remove();
  }
  return { out, trials: byCell.size, setAside };
}

/**
 * Makes one run of the trials of several, which share a key, a rubric and labels. Its sheet says that it was joined.
 * @throws UsageError, and writes nothing, if they do not agree or one is damaged or still open.
 */
export function joinRuns(options: JoinOptions): Promise<Joined> {
  return revealing(options, () => joinAll(options));
}
