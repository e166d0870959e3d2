// The thread that writes and signs attempts, so that no clock and no socket waits for a disk or a signature.
// Each episode is written by the ordinary writer, in a temporary run of its own, and its files are copied to the store.
import { on } from 'node:events';
import { appendFileSync, createReadStream, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { MessagePort } from 'node:worker_threads';
import { workerData } from 'piscina';
import { writeZip } from '../../bundle/write-bundle.js';
import { EPISODE_SEAL, LOGS, type LogName } from '../../formats/native/layout.js';
import type { EpisodeEnd, EpisodeWriter } from '../../formats/native/write/episode-writer.js';
import { RunWriter } from '../../formats/native/write/run-writer.js';
import { type Cell, episodeId } from '../../model/cell.js';
import { digestOf, hexOf } from '../../model/digest.js';
import { parsePace } from '../../model/pace.js';
import type { Rubric } from '../../model/rubric.js';
import { secretPaths } from '../../record/agent/secrets.js';
import { type RecordedEpisode, recordEpisode } from '../../record/episode.js';
import type { HostJob, OpenEpisode } from '../../record/hosts/host.js';
import { type CellSpec, planCell } from '../../record/hosts/table.js';
import type { Lines } from '../../record/journal.js';
import { prepareJob } from '../../record/players.js';
import { filesOf } from '../../store/files.js';
import { listFolder } from '../../store/list-folder.js';
import { download } from '../../store/objects.js';
import { makeFolder } from '../../system/write-whole.js';
import { keyIn, openStore, type Places } from '../places.js';
import type { Claimed } from './claim.js';
import { type PackedCrash, packCrash } from './crash.js';
import type { AttemptPlan } from './plan.js';

export interface KeeperData {
  folder: string;
  places: Places;
}

/** The digest of each of an episode's files, by its path. */
type Stored = Record<string, string>;

export type ToKeeper = { lines: Lines[] } | { save: true } | { end: EpisodeEnd } | { drop: true };
/** `files` is null where nothing was sealed since the last save. */
export type FromKeeper = { job: HostJob<CellSpec> } | { files: string | null };

export interface KeepJob extends Pick<Claimed, 'files' | 'later'> {
  plan: AttemptPlan;
  rubric: Rubric;
  place: number;
  /** It is played from its beginning with no input, by the league. */
  isIdle: boolean;
  /** A private folder. */
  scratch: string;
  port: MessagePort;
}

export interface Kept {
  files: string;
  result: RecordedEpisode;
}

const { folder, places } = workerData as KeeperData;
const key = keyIn(folder);
const store = openStore(folder, places);

const objectOf = ({ run }: AttemptPlan, digest: string) => `attempts/${run.id}/${hexOf(digest)}`;

/** All that some entries add to each log. */
function joined(entries: Lines[]): [LogName, string][] {
  const added = LOGS.map((log): [LogName, string] => [log, entries.map((lines) => lines[log] ?? '').join('')]);
  return added.filter(([, text]) => text !== '');
}

async function restore(plan: AttemptPlan, files: Stored, episodeFolder: string): Promise<void> {
  for (const [name, digest] of Object.entries(files)) {
    const file = join(episodeFolder, name);
    makeFolder(dirname(file));
    await download(store, objectOf(plan, digest), file);
  }
}

/** Copies to the store what it lacks. The seal and the logs are read at one moment, so they fit each other. */
async function save(plan: AttemptPlan, writer: EpisodeWriter, stored: Set<string>): Promise<string> {
  const closed = [...writer.progress.files];
  const growing = [EPISODE_SEAL, ...LOGS]
    .filter((name) => statSync(join(writer.folder, name), { throwIfNoEntry: false }))
    .map((name) => ({ name, bytes: readFileSync(join(writer.folder, name)) }));
  const files: Stored = Object.fromEntries(closed);
  for (const { name, bytes } of growing) {
    files[name] = digestOf(bytes);
    if (!stored.has(files[name])) await store.put(objectOf(plan, files[name]), bytes);
  }
  for (const [name, digest] of closed.filter(([, each]) => !stored.has(each))) {
    const file = join(writer.folder, name);
    await store.put(objectOf(plan, digest), createReadStream(file), statSync(file).size);
  }
  for (const digest of Object.values(files)) stored.add(digest);
  return JSON.stringify(files);
}

/** Keeps the logs of an episode that is played again with no input, for its operator and any reviewer. */
async function setAside({ plan, place, scratch }: KeepJob, past: string): Promise<void> {
  await storeZip(past, join(scratch, 'past.zip'), `attempts/set-aside/${plan.run.id}-${place}.zip`);
}

async function storeZip(from: string, zip: string, object: string): Promise<void> {
  const files = filesOf(listFolder(from));
  await writeZip(zip, files, { names: [...files.sizes.keys()].sort() });
  await store.put(object, createReadStream(zip), statSync(zip).size);
}

class Dropped extends Error {}

/** Keeps one episode from its opening to its seal. Null if it was dropped, which leaves it as it was last saved. */
export async function keep(job: KeepJob): Promise<Kept | PackedCrash | null> {
  const { plan, rubric, place, scratch, port } = job;
  const cell = plan.run.cells[place] as Cell;
  const runFolder = join(scratch, 'run');
  const spec = await planCell(rubric, cell);
  const files: Stored = JSON.parse(job.files ?? '{}');
  const stored = new Set(Object.values(files));
  await RunWriter.create(runFolder, plan.run, key);
  const past = job.isIdle ? join(scratch, 'past') : join(runFolder, episodeId(cell));
  await restore(plan, files, past);
  for (const [log, text] of joined(job.later.map((lines) => JSON.parse(lines)))) {
    if (job.files !== null) appendFileSync(join(past, log), text);
  }
  if (job.isIdle && job.files !== null) await setAside(job, past);
  const writer = await RunWriter.open(runFolder, key);
  const secrets = [resolve(folder), ...secretPaths({ out: runFolder }, rubric)];
  let open!: EpisodeWriter;
  const run = { writer, rubric, pace: parsePace(plan.run.pace), specs: [spec], engine: undefined, secrets };

  async function follow(episode: OpenEpisode): Promise<EpisodeEnd> {
    open = episode.writer;
    const timing = job.isIdle && spec.host === 'engine' ? 'none' : plan.timing;
    port.postMessage({ job: await prepareJob(run, spec, episode, timing) } satisfies FromKeeper);
    let savedSeal: string | undefined;
    for await (const [order] of on(port, 'message') as AsyncIterable<[ToKeeper]>) {
      if ('end' in order) return order.end;
      if ('drop' in order) break;
      if ('lines' in order) {
        for (const [log, text] of joined(order.lines)) open.append(log, text);
        continue;
      }
      const seal = readFileSync(join(open.folder, EPISODE_SEAL), 'utf8');
      port.postMessage({ files: seal === savedSeal ? null : await save(plan, open, stored) } satisfies FromKeeper);
      savedSeal = seal;
    }
    throw new Dropped();
  }

  try {
    const result = await recordEpisode(run, spec, follow);
    return { result, files: await save(plan, open, stored) };
  } catch (error) {
    return error instanceof Dropped ? null : packCrash(spec, error);
  }
}

/** @throws unless this machine can host every game of the plan. */
export async function check({ plan, rubric }: Pick<KeepJob, 'plan' | 'rubric'>): Promise<void> {
  for (const cell of plan.run.cells) {
    await planCell(rubric, cell);
    await new Promise(setImmediate);
  }
}

export interface SealJob extends Pick<KeepJob, 'plan' | 'scratch'> {
  /** Each episode's files, in the run's order. */
  episodes: string[];
  object: string;
}

/** Puts an attempt's episodes together under the run's seal, and stores the zip. Its bytes are the same each time. */
export async function seal({ plan, episodes, object, scratch }: SealJob): Promise<void> {
  const [runFolder, zip] = [join(scratch, 'run'), join(scratch, 'run.zip')];
  await RunWriter.create(runFolder, plan.run, key);
  for (const [place, cell] of plan.run.cells.entries()) {
    await restore(plan, JSON.parse(episodes[place] ?? '{}'), join(runFolder, episodeId(cell)));
  }
  // Opening a run checks its episodes' seals, and lists those that its own seal lacks.
  await RunWriter.open(runFolder, key);
  await storeZip(runFolder, zip, object);
}

export default keep;
