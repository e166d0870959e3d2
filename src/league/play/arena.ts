import { setMaxListeners } from 'node:events';
import type { FastifyBaseLogger } from 'fastify';
import type { Cell } from '../../model/cell.js';
import { describeError } from '../../model/errors.js';
import { withheld } from '../../model/withheld.js';
import type { Attempt } from '../database/tables.js';
import { Refusal } from '../http/refusal.js';
import type { League } from '../league.js';
import { findRubric } from '../rubrics.js';
import { claimEpisode } from './claim.js';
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

const RETRY_MS = 5000;

/** The episodes that one server hosts. */
export class Arena {
  readonly threads: Threads;
  private lease: Lease | undefined;
  private readonly hosted = new Map<string, Hosted>();
  /** When each attempt last failed here. */
  private readonly failures = new Map<string, number>();
  private isClosed = false;

  constructor(
    private readonly league: League,
    private readonly log: FastifyBaseLogger,
  ) {
    this.threads = playThreads(league);
  }

  /** Since when this server has been able to host without a break. */
  get steadySince(): number {
    return this.lease && !this.lease.signal.aborted ? this.lease.since : Date.now();
  }

  get count(): number {
    return this.hosted.size;
  }

  hasJustFailed({ id }: Attempt): boolean {
    return Date.now() - (this.failures.get(id) ?? 0) < RETRY_MS;
  }

  noteFailure(attempt: Attempt, what: string, error: unknown): void {
    this.failures.set(attempt.id, Date.now());
    setTimeout(() => this.hasJustFailed(attempt) || this.failures.delete(attempt.id), 2 * RETRY_MS).unref();
    this.log.error({ attempt: attempt.id, cause: safeCause(planOf(attempt), error) }, what);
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
        (each) => each && this.run(each, attempt, place),
        () => {},
      )
      .finally(() => this.hosted.delete(name));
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

  private async claim(attempt: Attempt, place: number): Promise<Hosting | null> {
    const { lease, threads, league } = this;
    const { openEpisodes, serverEpisodes, silentSeconds } = league.settings.limits;
    const again = 'Try again in a moment.';
    if (this.isClosed || !lease || lease.signal.aborted || this.hosted.size >= serverEpisodes) {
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
    return new Hosting({ key, plan: planOf(attempt), rubric, claimed, isForfeited, lease, threads, silentMs });
  }

  private async run(hosting: Hosting, attempt: Attempt, place: number): Promise<void> {
    try {
      const result = await hosting.run();
      this.log.info({ attempt: attempt.id, place }, result ? 'an episode was sealed' : 'an episode was left open');
    } catch (error) {
      this.noteFailure(attempt, 'an episode failed, and was left open', error);
      // An entrant whose episode the league could not host has not abandoned the attempt.
      const waited = this.league.db.updateTable('attempts').set({ movedAt: Date.now() }).where('id', '=', attempt.id);
      await waited.execute().catch(() => {});
    }
  }
}
