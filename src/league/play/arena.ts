import { setMaxListeners } from 'node:events';
import type { FastifyBaseLogger } from 'fastify';
import type { Cell } from '../../model/cell.js';
import { describeError } from '../../model/errors.js';
import { withheld } from '../../model/withheld.js';
import type { Attempt } from '../database/tables.js';
import { Refusal } from '../http/refusal.js';
import type { League } from '../league.js';
import { checkStore } from '../places.js';
import { findRubric } from '../rubrics.js';
import { claimEpisode, episodeRow } from './claim.js';
import { Crash } from './crash.js';
import { noteFault, noteWait } from './deadlines.js';
import { Hosting } from './hosting.js';
import { dropStoppedServers, Lease } from './lease.js';
import { type AttemptPlan, planOf } from './plan.js';
import { playThreads, type Threads } from './threads.js';

/** An error of a game or a writer can name a seed, in a path for one, or a held-out game. */
export function safeCause({ run }: AttemptPlan, error: unknown): string {
  if (run.heldOut) return withheld('It failed', error).message;
  const seeds = new Set(run.cells.map(({ seed }: Cell) => seed));
  return describeError(error).replace(/\d+/g, (digits) => (seeds.has(digits) ? 'SEED' : digits));
}

interface Hosted {
  attempt: Attempt;
  hosting: Promise<Hosting | null>;
  /** Settles when the server has let go of it. */
  done: Promise<unknown>;
}

const RETRY_MS = 1000;

/** The episodes that one server hosts. */
export class Arena {
  readonly threads: Threads;
  /** Called once this server has sealed an episode and let go of it. */
  onSealed = () => {};
  private lease: Lease | undefined;
  private readonly hosted = new Map<string, Hosted>();
  /** When each attempt last failed to be sealed here. */
  private readonly failures = new Map<string, number>();
  private isClosed = false;

  constructor(
    private readonly league: League,
    private readonly log: FastifyBaseLogger,
    /** The server's temporary folder. */
    readonly scratch: string,
  ) {
    this.threads = playThreads(league, log);
  }

  get canHost(): boolean {
    return !this.isClosed && this.lease?.signal.aborted === false;
  }

  hasJustFailed({ id }: Attempt): boolean {
    return Date.now() - (this.failures.get(id) ?? 0) < RETRY_MS;
  }

  noteFailure(attempt: Attempt, what: string, error: unknown): void {
    this.failures.set(attempt.id, Date.now());
    setTimeout(() => this.hasJustFailed(attempt) || this.failures.delete(attempt.id), 2 * RETRY_MS).unref();
    this.logFailure(attempt, what, error);
  }

  /** Renews this server's lease, or takes a new one, and frees the episodes of servers that have stopped. */
  async renew(): Promise<void> {
    if (this.isClosed) return;
    await dropStoppedServers(this.league.db);
    if (this.lease && !this.lease.signal.aborted) return this.lease.write(async () => {});
    if (this.lease) this.log.warn({ cause: describeError(this.lease.signal.reason) }, 'play was interrupted');
    await Promise.all([...this.hosted.values()].map(({ done }) => done));
    await this.lease?.giveUp();
    this.lease = await Lease.take(this.league.db);
    setMaxListeners(0, this.lease.signal);
  }

  /** Does something to each episode that this server hosts of the attempts that `chosen` takes. */
  each(chosen: (attempt: Attempt) => boolean, work: (hosting: Hosting) => void): void {
    for (const { attempt, hosting } of this.hosted.values()) {
      if (chosen(attempt))
        void hosting.then(
          (each) => each && work(each),
          () => {},
        );
    }
  }

  /** The episode's hosting on this server, begun if need be. Null once it is sealed. @throws Refusal */
  host(attempt: Attempt, place: number): Promise<Hosting | null> {
    const name = `${attempt.id}/${place}`;
    const known = this.hosted.get(name);
    if (known) return known.hosting;
    const hosting = this.claim(attempt, place);
    const done = hosting
      .then(
        (each) => each && this.run(each, attempt),
        () => {},
      )
      .finally(() => this.hosted.delete(name))
      .then((isSealed) => isSealed && this.onSealed());
    this.hosted.set(name, { attempt, hosting, done });
    return hosting;
  }

  /** Stops every clock. Each episode then goes on from its log, on any server. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.each(
      () => true,
      (hosting) => hosting.stop(),
    );
    await Promise.all([...this.hosted.values()].map(({ done }) => done));
    await this.lease?.giveUp().catch(() => {});
  }

  private logFailure(attempt: Attempt, what: string, error: unknown): void {
    this.log.error({ attempt: attempt.id, cause: safeCause(planOf(attempt), error) }, what);
  }

  private async claim(attempt: Attempt, place: number): Promise<Hosting | null> {
    const { lease, threads, league, scratch } = this;
    const { openEpisodes, serverEpisodes, silentSeconds } = league.settings.limits;
    const again = 'Try again in a moment.';
    if (!lease || !this.canHost || this.hosted.size >= serverEpisodes) {
      // One entrant alone can have many claims under way, but only a few episodes running.
      if (lease && lease.episodes >= serverEpisodes) await noteWait(league.db, attempt.id);
      throw new Refusal('unavailable', 'The league cannot host another episode just now.', again);
    }
    const { rubric } = await findRubric(league, attempt.rubric);
    const claimed = await claimEpisode(lease, attempt, place, openEpisodes);
    if (claimed === 'sealed') return null;
    if (claimed === 'elsewhere')
      throw new Refusal('unavailable', 'Another server of the league has the episode.', again);
    if (claimed === 'too-many') throw new Refusal('too-many', `An entrant may play ${openEpisodes} episodes at once.`);
    const key = { attempt: attempt.id, place };
    const isForfeited = attempt.forfeitedAt !== null;
    const silentMs = silentSeconds * 1000;
    return new Hosting({ key, plan: planOf(attempt), rubric, claimed, isForfeited, lease, threads, scratch, silentMs });
  }

  /** Gives whether the episode was sealed. */
  private async run(hosting: Hosting, attempt: Attempt): Promise<boolean> {
    const { key, claimed, lease, isForfeited } = hosting.job;
    // A forfeited episode has shown that it can be hosted only once it is sealed.
    const isOnTrial = claimed.retryAt !== null && !isForfeited;
    let trial: Promise<void> | undefined;
    void hosting.opened.promise.then(() => {
      if (isOnTrial) trial = this.endPostponement(hosting);
      trial?.catch(() => hosting.stop());
    });
    lease.episodes++;
    try {
      const result = await hosting.run();
      if (!result) await trial;
      this.log.info(key, result ? 'an episode was sealed' : 'an episode was left open');
      return result !== null;
    } catch (error) {
      this.logFailure(attempt, 'an episode failed, and was left open', error);
      await Promise.allSettled([trial]);
      // A database that stops every clock for a moment says nothing about this episode.
      if (!lease.signal.aborted) await this.blame(hosting, error).catch(() => {});
      return false;
    } finally {
      lease.episodes--;
    }
  }

  private async endPostponement({ job }: Hosting): Promise<void> {
    await checkStore(this.league.store);
    await job.lease.write((tx) => episodeRow(tx, job.key).set({ retryAt: null }).execute());
  }

  /** A failure that the player may have caused earns no time. If it was the league's, it comes again with no player. */
  private async blame(hosting: Hosting, error: unknown): Promise<void> {
    const { db } = this.league;
    const { key, claimed } = hosting.job;
    if (!hosting.mayHaveCaused(error)) return noteFault(db, key, claimed.failedAt);
    const crashes = claimed.crashes + (error instanceof Crash ? 1 : 0);
    await episodeRow(db, key).set({ crashes, retryAt: null }).execute();
  }
}
