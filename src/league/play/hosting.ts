import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { checkLine } from '../../formats/native/json-lines.js';
import { REQUESTS } from '../../formats/native/layout.js';
import type { EpisodeEnd } from '../../formats/native/write/episode-writer.js';
import type { Cell } from '../../model/cell.js';
import type { Rubric } from '../../model/rubric.js';
import type { RecordedEpisode } from '../../record/episode.js';
import type { HostJob } from '../../record/hosts/host.js';
import type { CellSpec } from '../../record/hosts/table.js';
import type { Lines } from '../../record/journal.js';
import { CLOSE, isCounted, type LeagueMessage, type PlayerMessage } from '../../record/league/protocol.js';
import type { Briefing } from '../../record/session.js';
import { makeScratch } from '../../system/scratch.js';
import { after, deferred, within } from '../../system/within.js';
import { shownGame } from './attempts.js';
import { type Claimed, type EpisodeKey, episodeRow, noteFiles } from './claim.js';
import type { ToClock } from './clock.worker.js';
import { Crash, unlessCrashed } from './crash.js';
import type { FromKeeper, KeepJob, Kept, ToKeeper } from './keeper.worker.js';
import type { Lease } from './lease.js';
import { Allowance, type Link } from './link.js';
import type { FromClock } from './outbox.js';
import type { AttemptPlan } from './plan.js';
import type { Threads } from './threads.js';

export interface HostingJob {
  key: EpisodeKey;
  plan: AttemptPlan;
  rubric: Rubric;
  claimed: Claimed;
  isForfeited: boolean;
  lease: Lease;
  threads: Threads;
  scratch: string;
  silentMs: number;
}

const SAVE_MS = 2000;
const UNKEPT_BYTES = 256 * 1024;
/** How much an episode may log of its requests, each time that it is hosted. */
const LEDGER_BYTES = 8 * 1024 * 1024;
/** What an entry costs the database beyond its text, so that many small ones reach the limit too. */
const ENTRY_BYTES = 256;
/** After this many, an episode's inputs are set aside. */
const MOST_CRASHES = 3;
const FOR_TIMING = { responses: ['act', 'advance', 'observe', 'watch'], episode: ['reply'] };

/** Why the league plays an episode by itself, from its beginning and with no input, if it does. */
function whyIdle({ claimed, isForfeited }: HostingJob): string | undefined {
  if (claimed.crashes >= MOST_CRASHES) return 'The game kept crashing in play, so it was played again with no input.';
  if (isForfeited && claimed.files === null) return 'The attempt was forfeited, so it was played with no input.';
  return undefined;
}

/**
 * One episode on this server, from its claim to its seal. It joins the player's connection, the thread of the clock,
 * the thread that seals and the database. Once started, it outlasts every connection.
 */
export class Hosting {
  readonly allowance = new Allowance();
  /** Settles once the game has opened. */
  readonly opened = deferred();
  private readonly id = randomUUID();
  private readonly keeper = new MessageChannel();
  private readonly clock = new MessageChannel();
  private readonly game: string;
  private readonly isHeldOut: boolean;
  private readonly whyIdle: string | undefined;
  /** An engine's game with no input can be played again at any time, so nothing of it is stored before its seal. */
  private isUnlogged = false;
  private link: Link | undefined;
  private briefing: Briefing | undefined;
  private over: LeagueMessage | undefined;
  /** How many of the player's messages have been taken, and how many log entries have been stored. */
  private taken = 0;
  private numbered: number;
  private logged: number;
  private lastStored = Promise.resolve();
  /** Entries that are stored. The keeper needs them only when it saves or seals, so it is not woken for each. */
  private unkept: Lines[] = [];
  private unkeptBytes = 0;
  private ledgerBytes = 0;
  private readonly starting = deferred();
  private isStarted = false;
  /** Settles once the store has the episode's beginning. Orders for the clock wait behind it. */
  private readonly begun = deferred();
  private hasBegun = false;
  private readonly orders: ToClock[] = [];
  private readonly finished = deferred();
  private isSealing = false;
  private result: RecordedEpisode | null = null;
  private isStopped = false;
  private readonly stopping = deferred<null>();

  constructor(readonly job: HostingJob) {
    const { game } = job.plan.run.cells[job.key.place] as Cell;
    this.game = shownGame(job.plan.run, game);
    this.isHeldOut = Object.hasOwn(job.plan.run.heldOut ?? {}, game);
    this.logged = job.claimed.logged + job.claimed.later.length;
    this.numbered = this.logged;
    this.whyIdle = whyIdle(job);
    if (job.isForfeited || this.whyIdle) this.forfeit();
    // The connection for which it was claimed may never come.
    after(job.silentMs, () => this.link || this.isStarted || this.stop()).unref();
  }

  /** A newer connection takes the place of an older one. */
  attach(link: Link): void {
    // Its game has no clock, so a player could otherwise take it over at leisure.
    if (this.job.isForfeited) return void link.refuse('The attempt was forfeited.');
    if (this.isStopped || this.whyIdle) return void this.dismiss(link);
    const older = this.link;
    this.link = link;
    older?.close(CLOSE.replaced, 'A newer connection has taken over.');
    link.onClose = () => this.link === link && this.lose();
    if (!link.isOpen) this.lose();
    else if (this.briefing) this.welcome(link, this.briefing);
  }

  cutOff(reason: string): void {
    this.link?.refuse(reason);
  }

  forfeit(): void {
    this.start();
    this.order({ forfeit: true });
  }

  /** Stops the clock, and leaves the episode to go on from its log. */
  stop(): void {
    this.isStopped = true;
    this.stopping.resolve(null);
    this.tellClock([{ stop: true }]);
  }

  /** Whether a failure of `run` may be the player's doing. */
  mayHaveCaused(error: unknown): boolean {
    if (this.whyIdle) return false;
    return (
      (this.hasBegun && this.taken > 0) ||
      (error instanceof Crash && (this.hasBegun || this.job.claimed.files !== null))
    );
  }

  /** Settles when this server has let go of the episode. Gives its result, or null if it is still open. */
  async run(): Promise<RecordedEpisode | null> {
    const { key, plan, rubric, claimed, lease, threads } = this.job;
    const stop = () => this.stop();
    lease.signal.addEventListener('abort', stop);
    const scratch = makeScratch(this.job.scratch);
    const port = this.keeper.port2;
    const isIdle = this.whyIdle !== undefined;
    const keep: KeepJob = { ...claimed, plan, rubric, place: key.place, isIdle, scratch: scratch.path, port };
    const kept = threads
      .keeper()
      .then(async (pool) => unlessCrashed<Kept>(await pool.run(keep, { transferList: [port] })));
    // The keeper ends early only by failing, and whatever waits for it must hear of that.
    const keeperFailed = kept.then(() => new Promise<never>(() => {}));
    keeperFailed.catch(stop);
    try {
      const end = await Promise.race([keeperFailed, this.play()]);
      if (end) this.result = await this.seal(end, kept);
      return this.result;
    } finally {
      this.stop();
      this.tellKeeper({ drop: true });
      lease.signal.removeEventListener('abort', stop);
      if (this.link) this.dismiss(this.link);
      await Promise.allSettled([kept, this.lastStored]);
      if (!this.result) await lease.write((tx) => episodeRow(tx, key).set({ server: null }).execute()).catch(() => {});
      this.keeper.port1.close();
      this.clock.port1.close();
      await scratch.removeInBackground();
    }
  }

  private async play(): Promise<EpisodeEnd | null> {
    const { plan, threads } = this.job;
    const { job } = (await this.hearKeeper()) as { job: HostJob<CellSpec> };
    this.isUnlogged = job.timing === 'none';
    const pool = await threads.clocks(job);
    this.clock.port1.on('message', (message: FromClock) => this.hearClock(message));
    const port: MessagePort = this.clock.port2;
    const played = pool
      .run({ job, port }, { transferList: [port] })
      .then(unlessCrashed<Omit<EpisodeEnd, 'origin'> | null>);
    const ended = new AbortController();
    const saving = this.keepSaving(job, ended.signal);
    saving.catch(() => this.stop());
    const end = await played.finally(() => ended.abort());
    await saving;
    if (end?.ended.how === 'setup-failed') throw new Error(`The game did not start: ${end.ended.cause}`);
    return (
      end && { ...end, ended: { ...end.ended, ...(this.isUnlogged && { cause: this.whyIdle }) }, origin: plan.origin }
    );
  }

  /** An engine's game is all in its log. Any other has files too, which are saved as they are sealed. */
  private async keepSaving({ spec }: HostJob<CellSpec>, ended: AbortSignal): Promise<void> {
    await Promise.race([this.starting.promise, new Promise((resolve) => ended.addEventListener('abort', resolve))]);
    if (this.isUnlogged) return this.begun.resolve();
    while (!ended.aborted) {
      const { logged } = this;
      this.tellKeeper({ save: true });
      const saved = (await Promise.race([this.hearKeeper(), this.stopping.promise])) as { files: string | null } | null;
      const files = saved?.files;
      if (files) await this.job.lease.write((tx) => noteFiles(tx, this.job.key, { files, logged }));
      this.hasBegun ||= saved !== null;
      if (saved) this.begun.resolve();
      if (!saved || spec.host === 'engine') return;
      await sleep(SAVE_MS, undefined, { signal: ended }).catch(() => {});
    }
  }

  private async seal(end: EpisodeEnd, kept: Promise<Kept>) {
    const { key, lease, silentMs } = this.job;
    const { how, cause } = end.ended;
    this.over = { type: 'over', ended: { how, ...(cause && !this.isHeldOut && { cause }) } };
    this.link?.say(this.over);
    // A meter has the cost of the last requests only once their answers have come.
    if (this.link) await within(silentMs, Promise.race([this.finished.promise, this.stopping.promise]));
    this.isSealing = true;
    await this.lastStored;
    this.tellKeeper({ end });
    const { files, result } = await kept;
    // Its own id has the seed, which other cells may share.
    const shown = { ...result, id: this.game };
    await lease.write((tx) =>
      noteFiles(tx, key, { files, logged: this.logged, result: JSON.stringify(shown), server: null, retryAt: null }),
    );
    return shown;
  }

  /** Ends a connection with the result, or else has it come again. */
  private dismiss(link: Link): void {
    if (this.result) link.say({ type: 'result', result: this.result });
    link.close(this.result ? CLOSE.done : CLOSE.restarting);
  }

  private start(): void {
    this.isStarted = true;
    this.starting.resolve();
  }

  /** An episode whose clock has not started is let go with its connection, and nothing is kept of that. */
  private lose(): void {
    this.link = undefined;
    if (this.over) this.finished.resolve();
    else if (!this.isStarted) this.stop();
  }

  private welcome(link: Link, briefing: Briefing): void {
    link.onMessage = (message) => this.hearPlayer(link, message);
    link.say({ type: 'ready', briefing, hosting: this.id, taken: this.taken });
    if (this.over) link.say(this.over);
    after(this.job.silentMs, () => link.isStarted || link.close(CLOSE.silent, 'It did not start in time.')).unref();
  }

  private hearPlayer(link: Link, message: PlayerMessage): void {
    const { timing } = this.job.plan;
    if (message.type === 'finish') return void (this.over && this.finished.resolve());
    if (FOR_TIMING[timing].includes(message.type)) return void link.refuse(`That is not for the timing "${timing}".`);
    if (link.isStarted === (message.type === 'start')) return void link.refuse('Send "start" first, and once.');
    if (isCounted(message)) this.taken++;
    if (message.type === 'requests') return void this.noteRequests(link, message.lines);
    if (message.type !== 'start') return void this.order({ message, taken: this.taken });
    link.isStarted = true;
    this.start();
    this.order({ start: { link: link.number, onlyChanges: message.pictures === 'changes' } });
  }

  private noteRequests(link: Link, text: string): void {
    const lines = text.split('\n').filter((line) => line.trim() !== '');
    try {
      for (const line of lines) checkLine(REQUESTS, line, REQUESTS, 1);
    } catch {
      return void link.refuse('That is no line of a request ledger.');
    }
    if (this.isSealing || this.ledgerBytes > LEDGER_BYTES) return;
    this.ledgerBytes += text.length + ENTRY_BYTES;
    if (this.ledgerBytes > LEDGER_BYTES)
      lines.push(JSON.stringify({ gap: 'The ledger was too large for the league.' }));
    const entry = { [REQUESTS]: lines.map((line) => `${line.trim()}\n`).join('') };
    if (this.over) this.store(entry, () => {});
    else void this.begun.promise.then(() => this.store(entry, () => {}));
  }

  private hearClock(message: FromClock): void {
    if ('send' in message) {
      if (this.link?.number === message.link) this.link.send(message.send);
    } else if ('lines' in message) {
      this.store(message.lines, () => this.tellClock([{ stored: true }]));
    } else {
      this.opened.resolve();
      this.briefing = { ...message.briefing, game: this.game };
      if (message.hasEnded) this.isStarted = true;
      if (this.link) this.welcome(this.link, this.briefing);
    }
  }

  /** A failure ends the lease, which stops the episode. */
  private store(lines: Lines, onStored: () => void): void {
    const entry = { ...this.job.key, number: ++this.numbered, lines: JSON.stringify(lines) };
    this.lastStored = (this.isUnlogged ? Promise.resolve() : this.job.lease.append(entry)).then(
      () => {
        this.logged = entry.number;
        onStored();
        this.unkept.push(lines);
        this.unkeptBytes += entry.lines.length;
        if (this.unkeptBytes > UNKEPT_BYTES) this.handOver();
      },
      () => {},
    );
  }

  /** Orders that come together go to the clock's thread together. */
  private order(order: ToClock): void {
    if (this.orders.push(order) === 1) void this.begun.promise.then(() => this.tellClock(this.orders.splice(0)));
  }

  private tellClock(orders: ToClock[]): void {
    this.clock.port1.postMessage(orders);
  }

  private handOver(): void {
    this.keeper.port1.postMessage({ lines: this.unkept } satisfies ToKeeper);
    this.unkept = [];
    this.unkeptBytes = 0;
  }

  private tellKeeper(order: ToKeeper): void {
    this.handOver();
    this.keeper.port1.postMessage(order);
  }

  private hearKeeper(): Promise<FromKeeper> {
    return new Promise((resolve) => this.keeper.port1.once('message', resolve));
  }
}
