import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../../../model/digest.js';
import { UsageError } from '../../../model/errors.js';
import { LIMITS } from '../../../model/limits.js';
import { makeSeal, openSeal, type SigningKey } from '../../../sign/seal.js';
import { readUserFile } from '../../../system/user-file.js';
import { after } from '../../../system/within.js';
import { flushPath, writeWhole } from '../../../system/write-whole.js';
import { EPISODE_SEAL, LISTED_AT_ONCE, MANIFEST, RUN_SEAL } from '../layout.js';
import { holdingRun } from './lock.js';

/** A long run works for this many times as long as its last renewal took before it makes the next. */
const WORK_PER_RENEWAL = 30;

/**
 * Keeps `run.seal.json` up with a run's episodes. A renewal signs the whole list, so a long run gathers its changes,
 * and its time stays linear. Each episode has its own seal meanwhile, from which the next writer lists it after a crash.
 */
export class RunSeal {
  /** The digest of each finished episode's seal, or null for one that has only begun. */
  private readonly waiting = new Map<string, string | null>();
  private dueAt = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly folder: string,
    private readonly runDigest: string,
    private readonly key: SigningKey,
    private started: Set<string>,
  ) {}

  hasStarted(id: string): boolean {
    return this.started.has(id) || this.waiting.has(id);
  }

  /** Lists an episode as started or as finished, now or soon. */
  async note(id: string, sealDigest: string | null): Promise<void> {
    this.waiting.set(id, sealDigest);
    const waitMs = this.dueAt - performance.now();
    if (this.started.size < LISTED_AT_ONCE || waitMs <= 0) return this.flush();
    // What fails here is still waiting, and fails again for the next caller.
    this.timer ??= after(waitMs, () => void this.flush().catch(() => {}));
  }

  async flush(): Promise<void> {
    if (this.waiting.size > 0) await holdingRun(this.folder, (scratch) => this.renew(scratch));
  }

  /** Lists all that waits, and `changes`, where null makes an episode open again. The caller holds the run. */
  renew(scratch: string, changes: Iterable<[id: string, sealDigest: string | null]> = []): void {
    const began = performance.now();
    const { subjects, predicate } = this.read();
    const started = new Set([...(predicate.started ?? []), ...this.waiting.keys()]);
    for (const [id, digest] of this.waiting) {
      if (digest !== null && digest === this.digestNow(id)) subjects.set(`${id}/${EPISODE_SEAL}`, digest);
    }
    for (const [id, digest] of changes) {
      started.add(id);
      if (digest === null) subjects.delete(`${id}/${EPISODE_SEAL}`);
      else subjects.set(`${id}/${EPISODE_SEAL}`, digest);
    }
    const seal = makeSeal('run', subjects, { started: [...started].sort() }, this.key);
    writeWhole(join(this.folder, RUN_SEAL), seal, { scratch });
    flushPath(this.folder);
    this.started = started;
    this.waiting.clear();
    clearTimeout(this.timer);
    this.timer = undefined;
    this.dueAt = performance.now() + WORK_PER_RENEWAL * (performance.now() - began);
  }

  /** Another writer may have taken the episode up again while its seal waited here. */
  private digestNow(id: string): string | undefined {
    const file = join(this.folder, id, EPISODE_SEAL);
    return existsSync(file) ? digestOf(readUserFile(file, LIMITS.sealBytes)) : undefined;
  }

  /** It is checked each time, so that this key never signs someone else's edit. */
  private read() {
    const file = join(this.folder, RUN_SEAL);
    const seal = openSeal(readUserFile(file, LIMITS.sealBytes), ['run'], file);
    if (seal.predicate.signer !== this.key.publicKey || seal.subjects.get(MANIFEST) !== this.runDigest) {
      throw new UsageError(`${file} was replaced while the run was being written.`, { code: 'conflict' });
    }
    return seal;
  }
}
