import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { isRunning, ownMark } from '../../system/process-mark.js';
import { within } from '../../system/within.js';
import type { Database, LogEntry } from '../database/tables.js';

/** A server that has not been seen for this long is taken to have stopped. */
const SILENCE_MS = 10_000;
/** No picture leaves before the inputs behind it are stored, so clocks may not run on while a write hangs. */
const STALL_MS = 3000;
const ENTRIES_AT_ONCE = 1000;
/** A commit costs much the same however many entries share it. So a busy server spaces them, by up to this long. */
const [GATHER_MS_AN_EPISODE, LONGEST_GATHER_MS] = [0.125, 5];

/** Frees the episodes of each server that has stopped. A wrong guess is safe: that server's next write fails. */
export async function dropStoppedServers(db: Database): Promise<void> {
  for (const { id, mark, seenAt } of await db.selectFrom('servers').selectAll().execute()) {
    const { machine, ...process } = JSON.parse(mark);
    const hasStopped = seenAt < Date.now() - SILENCE_MS || (machine === hostname() && isRunning(process) === false);
    if (hasStopped) await db.deleteFrom('servers').where('id', '=', id).execute();
  }
}

interface Batch {
  entries: LogEntry[];
  stored: Promise<void>;
}

/**
 * A server's right to host episodes. Each write first renews it, in the same transaction, so a server that has been
 * replaced can write nothing. One write that fails ends it, and its episodes then go on from what was stored.
 */
export class Lease {
  readonly id = randomUUID();
  private readonly ending = new AbortController();
  /** Aborts when the lease ends. */
  readonly signal = this.ending.signal;
  /** How many episodes are being hosted under it. */
  episodes = 0;
  private committedAt = 0;
  private gathering: Batch | undefined;
  private lastStored: Promise<unknown> = Promise.resolve();

  private constructor(private readonly db: Database) {}

  static async take(db: Database): Promise<Lease> {
    const lease = new Lease(db);
    const mark = JSON.stringify({ machine: hostname(), ...ownMark() });
    await db.insertInto('servers').values({ id: lease.id, mark, seenAt: Date.now() }).execute();
    return lease;
  }

  async write<T>(work: (tx: Database) => Promise<T>): Promise<T> {
    this.signal.throwIfAborted();
    const written = this.db.transaction().execute(async (tx) => {
      const renewal = tx.updateTable('servers').set({ seenAt: Date.now() }).where('id', '=', this.id);
      if (!(await renewal.executeTakeFirstOrThrow()).numUpdatedRows) throw new Error('Another server has taken over.');
      return { value: await work(tx) };
    });
    try {
      const done = await within(STALL_MS, written);
      if (!done) throw new Error('The database is too slow to keep up with play.');
      return done.value;
    } catch (error) {
      this.ending.abort(error);
      throw error;
    }
  }

  /** Settles once the entry is stored. The entries that come during one commit all share the next. */
  append(entry: LogEntry): Promise<void> {
    if (!this.gathering || this.gathering.entries.length >= ENTRIES_AT_ONCE) {
      const entries: LogEntry[] = [];
      const stored = this.lastStored.then(async () => {
        const gatherMs = Math.min(this.episodes * GATHER_MS_AN_EPISODE, LONGEST_GATHER_MS);
        const waitMs = Math.floor(this.committedAt + gatherMs - performance.now());
        await (waitMs > 0 ? sleep(waitMs) : nextTurn());
        this.committedAt = performance.now();
        if (this.gathering?.entries === entries) this.gathering = undefined;
        await this.write((tx) => tx.insertInto('logEntries').values(entries).execute());
      });
      this.gathering = { entries, stored };
      this.lastStored = stored.catch(() => {});
    }
    this.gathering.entries.push(entry);
    return this.gathering.stored;
  }

  /** Frees its episodes for any server. */
  async giveUp(): Promise<void> {
    this.ending.abort();
    await this.db.deleteFrom('servers').where('id', '=', this.id).execute();
  }
}
