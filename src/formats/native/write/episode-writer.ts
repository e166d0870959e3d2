import { createReadStream, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Cell, episodeId } from '../../../model/cell.js';
import { digestOf, digestOfStream } from '../../../model/digest.js';
import { UsageError } from '../../../model/errors.js';
import {
  type Attempt,
  type EpisodeRecord,
  type Interruption,
  type PauseCause,
  validate,
} from '../../../model/generated/episode.js';
import { conform, formatJson } from '../../../model/json.js';
import { describeBytes, LIMITS } from '../../../model/limits.js';
import { makeSeal, type SigningKey } from '../../../sign/seal.js';
import { cannotWrite, flushPath, makeFolder, writeWhole } from '../../../system/write-whole.js';
import { DECISIONS, EPISODE, EPISODE_SEAL, FRAMES, INPUTS, isEpisodeFile, type LogName } from '../layout.js';
import { GrowingLog } from './growing-log.js';
import type { Lock } from './lock.js';

/** The logs that `verify` reads whole, and so refuses past a limit. */
const READ_WHOLE: LogName[] = [INPUTS, FRAMES, DECISIONS];

/** What a recorder says of an episode when it ends. The writer adds the rest of `episode.json`. */
export type EpisodeEnd = Omit<EpisodeRecord, 'format' | 'run' | 'game' | 'seed' | 'attempts' | 'interruptions'>;

/** What an open episode has sealed so far. */
export interface Progress {
  /** The digest of each closed file, by its path in the episode. */
  files: Map<string, string>;
  attempts: Attempt[];
  interruptions: Interruption[];
  /** Whatever the recorder needs in order to resume, as JSON. */
  state: Record<string, unknown>;
}

/** What an episode needs from the run that it is part of. */
export interface EpisodeHome {
  runFolder: string;
  runDigest: string;
  key: SigningKey;
  finished(id: string, sealDigest: string): Promise<void>;
}

/** The seal of an episode that is still open. `logs` gives the sealed length and digest of each growing file. */
export function progressSeal(
  home: EpisodeHome,
  id: string,
  progress: Progress,
  logs: [string, number, string][] = [],
): string {
  const { files, ...rest } = progress;
  const lengths = Object.fromEntries(logs.map(([name, length]) => [name, length]));
  const subjects = [...files, ...logs.map(([name, , digest]): [string, string] => [name, digest])];
  return makeSeal('progress', subjects, { run: home.runDigest, episode: id, logs: lengths, ...rest }, home.key);
}

/** Writes one episode. Get one from a RunWriter, and end with `finish` or `release`. */
export class EpisodeWriter {
  readonly id: string;
  readonly folder: string;
  private readonly logs = new Map<LogName, GrowingLog>();

  constructor(
    readonly cell: Cell,
    readonly progress: Progress,
    private readonly home: EpisodeHome,
    private readonly lock: Lock,
  ) {
    this.id = episodeId(cell);
    this.folder = join(home.runFolder, this.id);
  }

  /** A private folder on the run's disk, for files that are not whole yet. It is never evidence. */
  get scratch(): string {
    return this.lock.scratch;
  }

  /** Adds whole lines to a log. They outlast the process at once, and are sealed by the next checkpoint. */
  append(name: LogName, lines: Uint8Array | string): void {
    try {
      const log = this.logs.get(name) ?? new GrowingLog(join(this.folder, name));
      this.logs.set(name, log);
      if (READ_WHOLE.includes(name) && log.length + Buffer.byteLength(lines) > LIMITS.logBytes) {
        const message = `${this.id}/${name} would pass the limit of ${describeBytes(LIMITS.logBytes)} on a log.`;
        throw new UsageError(message, { code: 'too-large', hint: 'Give the game a shorter time limit.' });
      }
      log.append(lines);
    } catch (error) {
      throw cannotWrite(join(this.folder, name), error);
    }
  }

  /** Adds a whole file, and gives its digest. */
  put(name: string, bytes: Uint8Array | string): string {
    writeWhole(this.newPath(name), bytes, { scratch: this.scratch });
    return this.remember(name, digestOf(bytes));
  }

  /** Moves a whole file in from `scratch`, and gives its digest. */
  async adopt(name: string, from: string): Promise<string> {
    const path = this.newPath(name);
    const digest = await digestOfStream(createReadStream(from));
    try {
      flushPath(from);
      makeFolder(dirname(path));
      renameSync(from, path);
      flushPath(dirname(path));
    } catch (error) {
      throw cannotWrite(path, error);
    }
    return this.remember(name, digest);
  }

  /** Seals everything so far, with the state from which a resume would go on. */
  checkpoint(state: Record<string, unknown> = this.progress.state): void {
    this.progress.state = state;
    const logs = [...this.logs].map(([name, log]): [string, number, string] => [name, log.length, log.flush()]);
    this.writeSeal(progressSeal(this.home, this.id, this.progress, logs));
  }

  /** Seals why the episode is left open, for the resume to disclose. */
  pause(cause: PauseCause): void {
    this.checkpoint({ ...this.progress.state, pausedBy: cause });
  }

  /** Seals the fact that the episode goes on after an interruption. The sheet discloses it. */
  interrupted(at: Omit<Interruption, 'resumedAt'>): void {
    const { pausedBy, ...state } = this.progress.state;
    const cause = pausedBy as PauseCause | undefined;
    this.progress.interruptions.push({ ...at, ...(cause && { cause }), resumedAt: new Date().toISOString() });
    this.checkpoint(state);
  }

  /** Writes `episode.json`, seals the episode, and lists it in the run's seal. */
  async finish(end: EpisodeEnd): Promise<EpisodeRecord> {
    const { runDigest: run, key } = this.home;
    const { attempts, interruptions, files } = this.progress;
    const { game, seed } = this.cell;
    const record = { format: 'tickproof-episode/1', run, game, seed, ...end, interruptions, attempts };
    try {
      const checked = conform(record, validate, `${this.id}/${EPISODE}`);
      this.put(EPISODE, formatJson(checked));
      const logs = [...this.logs].map(([name, log]): [string, string] => [name, log.flush()]);
      const seal = makeSeal('episode', [...files, ...logs], { run, episode: this.id, attempts }, key);
      this.writeSeal(seal);
      await this.home.finished(this.id, digestOf(seal));
      return checked;
    } finally {
      this.release();
    }
  }

  /** Lets go of the episode, and leaves it open if it was not finished. */
  release(): void {
    for (const log of this.logs.values()) log.close();
    this.logs.clear();
    this.lock.release();
  }

  private writeSeal(seal: string): void {
    writeWhole(join(this.folder, EPISODE_SEAL), seal, { scratch: this.scratch });
    flushPath(this.folder);
  }

  private newPath(name: string): string {
    if (!isEpisodeFile(name)) throw new UsageError(`An episode cannot hold a file named ${name}.`);
    if (this.progress.files.has(name) || [...this.logs.keys()].some((log) => log === name)) {
      throw new UsageError(`${this.id} already has ${name}, and a run only grows.`);
    }
    return join(this.folder, name);
  }

  private remember(name: string, digest: string): string {
    this.progress.files.set(name, digest);
    return digest;
  }
}
