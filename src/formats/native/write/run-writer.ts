import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Cell, cellKey, episodeId } from '../../../model/cell.js';
import { digestOf } from '../../../model/digest.js';
import { ProblemError, UsageError, type Wording, withLead } from '../../../model/errors.js';
import type { Files } from '../../../model/files.js';
import type { RunManifest } from '../../../model/generated/run.js';
import { formatJson } from '../../../model/json.js';
import { LIMITS } from '../../../model/limits.js';
import { withheld } from '../../../model/withheld.js';
import { fingerprintOf } from '../../../sign/public-key.js';
import { makeSeal, openSeal, type SigningKey } from '../../../sign/seal.js';
import { filesOf } from '../../../store/files.js';
import { listFolder } from '../../../store/list-folder.js';
import { isLitter } from '../../../store/source.js';
import { readUserFile } from '../../../system/user-file.js';
import { makeFolder, writeWhole } from '../../../system/write-whole.js';
import { checkEpisodeFiles, type EpisodeSeal, readEpisodeSeal } from '../episode-seal.js';
import { EPISODE_SEAL, isEpisodeFile, LOGS, MANIFEST, RUN_SEAL } from '../layout.js';
import { parseManifest, readSealedManifest } from '../manifest.js';
import { type EpisodeHome, EpisodeWriter, type Progress, progressSeal } from './episode-writer.js';
import { holdingRun, type Lock, lock, moveReady, readyPath } from './lock.js';
import { RunSeal } from './run-seal.js';

/** `id` is random unless it is given. */
export type RunPlan = Omit<RunManifest, 'format' | 'id'> & { id?: string };
export type EpisodeState = 'empty' | 'open' | 'finished';

const EPISODE_PATIENCE_MS = 300;

/** The `run.json` of a plan. */
export function manifestText({ id = randomBytes(16).toString('hex'), ...rest }: RunPlan): string {
  return formatJson({ format: 'tickproof-run/1', id, ...rest });
}

function cannotGoOn(folder: string, error: unknown): unknown {
  return error instanceof ProblemError ? withLead(`Cannot go on with ${folder}:`, error) : error;
}

const conflict = (message: string, hint?: Wording) => new UsageError(message, { code: 'conflict', hint });

/**
 * The one writer of native runs. Several may work on a run at once, in any processes, each on its own episodes.
 * A crash at any moment leaves a run that can be checked and resumed.
 */
export class RunWriter {
  private readonly home: EpisodeHome;
  private readonly planned: Set<string>;

  private constructor(
    readonly folder: string,
    readonly manifest: RunManifest,
    runDigest: string,
    private readonly key: SigningKey,
    private readonly runSeal: RunSeal,
  ) {
    this.home = { runFolder: folder, runDigest, key, finished: (id, digest) => runSeal.note(id, digest) };
    this.planned = new Set(manifest.cells.map(cellKey));
  }

  static exists(folder: string): boolean {
    return existsSync(join(folder, RUN_SEAL)) || existsSync(join(folder, MANIFEST));
  }

  /** Starts a run. With `orOpen`, one that is there already is opened. @throws UsageError if the folder is in use. */
  static async create(folder: string, plan: RunPlan, key: SigningKey, orOpen = false): Promise<RunWriter> {
    const text = manifestText(plan);
    parseManifest(text);
    await holdingRun(folder, (scratch) => {
      if (orOpen && RunWriter.exists(folder)) return;
      if (!readdirSync(folder).every(isLitter)) {
        const orResume = (resume: string) =>
          RunWriter.exists(folder) ? `, or go on with that run with ${resume}` : '';
        throw conflict(
          `${folder} is already in use.`,
          (option) => `Choose another ${option('out')}${orResume(option('resume'))}.`,
        );
      }
      writeWhole(readyPath(folder, MANIFEST), text, { scratch });
      writeWhole(join(folder, RUN_SEAL), makeSeal('run', [[MANIFEST, digestOf(text)]], { started: [] }, key), {
        scratch,
      });
    });
    return RunWriter.open(folder, key);
  }

  /** @throws UsageError unless the run's seal holds, is this key's, and every started episode is still there. */
  static async open(folder: string, key: SigningKey): Promise<RunWriter> {
    if (!RunWriter.exists(folder)) throw new UsageError(`There is no run in ${folder}.`, { code: 'not-found' });
    return holdingRun(folder, (scratch) => {
      moveReady(folder);
      const files = filesOf(listFolder(folder));
      const { manifest, digest, seal, started } = readSealedManifest(files);
      const { signer } = seal.predicate;
      if (signer !== key.publicKey) {
        throw conflict(
          `${folder} is sealed with another key, ${fingerprintOf(signer)}.`,
          (option) => `Give that one as ${option('key')}.`,
        );
      }
      const unlisted = new Map<string, string | null>();
      const checkStarted = (id: string) => {
        if (!files.sizes.has(`${id}/${EPISODE_SEAL}`)) {
          throw conflict(`Cannot go on with ${folder}: ${id} was started, and it or its seal is gone.`, 'Put it back.');
        }
        const episode = readEpisodeSeal(files, id, { run: digest, signer });
        const listed = seal.subjects.get(episode.file);
        const actual = digestOf(files.read(episode.file, LIMITS.sealBytes));
        if (listed !== undefined && listed !== actual) {
          throw conflict(`Cannot go on with ${folder}: ${episode.file} has changed since the episode finished.`);
        }
        const gone = [...episode.covers.keys()].find((file) => !files.sizes.has(file));
        if (gone) throw conflict(`Cannot go on with ${folder}: ${gone} was sealed, and is gone.`, 'Put it back.');
        // The episode was sealed, and the crash came before the run's seal was renewed.
        if (episode.kind === 'episode' && listed === undefined) unlisted.set(id, actual);
        else if (!started.has(id)) unlisted.set(id, null);
      };
      const sealed = manifest.cells.map(episodeId).filter((id) => files.sizes.has(`${id}/${EPISODE_SEAL}`));
      try {
        new Set([...started, ...sealed]).forEach(checkStarted);
      } catch (error) {
        throw manifest.heldOut ? withheld(`Cannot go on with ${folder}`, error) : error;
      }
      const runSeal = new RunSeal(folder, digest, key, started);
      if (unlisted.size > 0) runSeal.renew(scratch, unlisted);
      return new RunWriter(folder, manifest, digest, key, runSeal);
    }).catch((error: unknown) => Promise.reject(cannotGoOn(folder, error)));
  }

  /** Brings the run's seal up to date at once. In a long run it otherwise follows within moments. */
  flush(): Promise<void> {
    return this.runSeal.flush();
  }

  state(cell: Cell): EpisodeState {
    const file = join(this.folder, episodeId(cell), EPISODE_SEAL);
    if (!existsSync(file)) return 'empty';
    return openSeal(readUserFile(file), ['episode', 'progress'], file).kind === 'episode' ? 'finished' : 'open';
  }

  /** Starts an empty cell. `state` is sealed with it, for a resume. */
  begin(cell: Cell, state: Progress['state'] = {}): Promise<EpisodeWriter> {
    return this.take(cell, ['empty'], async (id, held) => {
      const writer = new EpisodeWriter(
        cell,
        { files: new Map(), attempts: [], interruptions: [], state },
        this.home,
        held,
      );
      if (this.runSeal.hasStarted(id)) throw conflict(`${id} was started in ${this.folder}, and is gone.`);
      writer.checkpoint();
      await this.runSeal.note(id, null);
      return writer;
    });
  }

  /**
   * Goes on with an open episode. Its logs keep every whole line, and other files added since the last checkpoint
   * are dropped. Call `interrupted` on the result.
   */
  resume(cell: Cell): Promise<EpisodeWriter> {
    return this.take(cell, ['open'], async (id, held) => {
      const { files, seal } = await this.checked(id);
      if (seal.kind !== 'progress') throw new UsageError(`${id} is finished.`, { code: 'conflict' });
      const { attempts = [], interruptions = [], state = {}, logs = {} } = seal.predicate;
      const closed = new Map([...seal.subjects].filter(([name]) => !Object.hasOwn(logs, name)));
      const writer = new EpisodeWriter(cell, { files: closed, attempts, interruptions, state }, this.home, held);
      for (const name of this.namesIn(files, id).filter((each) => each !== EPISODE_SEAL && !closed.has(each))) {
        const log = LOGS.find((each) => each === name);
        if (log) writer.append(log, '');
        else rmSync(join(writer.folder, name));
      }
      await this.runSeal.note(id, null);
      return writer;
    });
  }

  /** Starts a cell again. What it held becomes its next attempt, which stays sealed and is always disclosed. */
  supersede(cell: Cell, reason: string, state: Progress['state'] = {}): Promise<EpisodeWriter> {
    return this.take(cell, ['open', 'finished'], async (id, held) => {
      if (reason.trim() === '' || reason.length > 2000) throw new UsageError('Give a reason of 1 to 2000 characters.');
      const { files, seal } = await this.checked(id);
      const earlier = seal.predicate.attempts ?? [];
      const number = earlier.length + 1;
      const progress: Progress = {
        files: new Map(),
        attempts: [...earlier, { number, reason }],
        interruptions: [],
        state,
      };
      const next = join(held.scratch, 'next');
      for (const name of this.namesIn(files, id)) {
        const kept = name.startsWith('attempts/') ? name : `attempts/${number}/${name}`;
        makeFolder(dirname(join(next, kept)));
        linkSync(join(this.folder, id, name), join(next, kept));
        progress.files.set(kept, await files.digest(`${id}/${name}`));
      }
      writeWhole(join(next, EPISODE_SEAL), progressSeal(this.home, id, progress));
      await holdingRun(this.folder, (scratch) => {
        this.runSeal.renew(scratch, [[id, null]]);
        renameSync(next, readyPath(this.folder, id));
        renameSync(join(this.folder, id), join(scratch, 'old'));
        moveReady(this.folder);
      });
      return new EpisodeWriter(cell, progress, this.home, held);
    });
  }

  private async take(
    cell: Cell,
    from: EpisodeState[],
    start: (id: string, held: Lock) => Promise<EpisodeWriter>,
  ): Promise<EpisodeWriter> {
    const id = episodeId(cell);
    if (!this.planned.has(cellKey(cell))) {
      throw new UsageError(`${this.folder} did not plan ${id}.`, { code: 'not-found' });
    }
    const held = await lock(this.folder, id, EPISODE_PATIENCE_MS);
    try {
      const state = this.state(cell);
      if (!from.includes(state)) throw conflict(`${id} in ${this.folder} is ${state}, not ${from.join(' or ')}.`);
      return await start(id, held);
    } catch (error) {
      held.release();
      throw cannotGoOn(this.folder, error);
    }
  }

  /** An episode's seal, once its files have been held to it. @throws ProblemError */
  async checked(id: string): Promise<{ files: Files; seal: EpisodeSeal }> {
    const files = filesOf(listFolder(this.folder));
    const seal = readEpisodeSeal(files, id, { run: this.home.runDigest, signer: this.key.publicKey });
    const [problem] = await checkEpisodeFiles(files, id, seal);
    if (problem) throw new ProblemError(problem);
    return { files, seal };
  }

  private namesIn(files: Files, id: string): string[] {
    const names = [...files.sizes.keys()].filter((file) => file.startsWith(`${id}/`));
    return names
      .map((file) => file.slice(id.length + 1))
      .filter((name) => name === EPISODE_SEAL || isEpisodeFile(name));
  }
}
