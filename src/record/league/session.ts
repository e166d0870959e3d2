import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from '../../model/engine.js';
import { UsageError } from '../../model/errors.js';
import type { Ending } from '../../model/generated/episode.js';
import { formatPace } from '../../model/pace.js';
import { deferred } from '../../system/within.js';
import { DeviceState } from '../device.js';
import type { RecordedEpisode } from '../episode.js';
import { type Briefing, type Observation, type PlaySession, playerFault } from '../session.js';
import { type LeagueLink, PATIENCE_MS, patiently } from './client.js';
import { pictureReader } from './pictures.js';
import {
  type AttemptView,
  CLOSE,
  type LeagueMessage,
  type PictureHead,
  PLAYER_FAULTS,
  type PlayerMessage,
  SOCKET_LIMITS,
} from './protocol.js';
import { type Closed, type EpisodeSocket, openSocket } from './socket.js';

/** A message that the league may not have yet. */
interface Pending {
  message: PlayerMessage;
  /** Its count, once it has been sent. */
  taken?: number;
  answer?(observation: Observation | null): void;
}

/** How many pictures may be on their way at once. More would only show a slow link older ones. */
const WATCH_AHEAD = 4;
const gapLine = (gap: string) => `${JSON.stringify({ gap })}\n`;
const fits = (message: PlayerMessage) => Buffer.byteLength(JSON.stringify(message)) <= SOCKET_LIMITS.messageBytes;

/** An episode that a league hosts. It connects again by itself, and the league takes each message once. */
export class RemoteSession implements PlaySession {
  briefing!: Briefing;
  ending: Ending | undefined;
  private readonly over = deferred<Ending>();
  readonly ended = this.over.promise;
  private readonly sealed = deferred<RecordedEpisode>();
  private socket: EpisodeSocket | undefined;
  private hosting: string | undefined;
  private sent = 0;
  private pending: Pending[] = [];
  private hasLedger = false;
  private stage: 'waiting' | 'playing' | 'finishing' | 'closed' = 'waiting';
  private heardAt = 0;
  private device: DeviceState | undefined;
  private readonly watchers = new Set<(frame: Frame, tick: number) => void>();
  /** Where responses are timed: the picture that has come and not been observed, and the nonce of the last that was. */
  private question = deferred<Observation | null>();
  private nonce = '';

  private constructor(
    private readonly link: LeagueLink,
    private readonly attempt: Pick<AttemptView, 'id' | 'timing'>,
    private readonly place: number,
  ) {
    for (const { promise } of [this.over, this.sealed]) promise.catch(() => {});
  }

  /** Opens an episode, with its clock not yet started unless it had been before. @throws UsageError */
  static async open(link: LeagueLink, attempt: RemoteSession['attempt'], place: number): Promise<RemoteSession> {
    const session = new RemoteSession(link, attempt, place);
    await session.connect();
    return session;
  }

  async start(): Promise<void> {
    this.stage = 'playing';
    this.heardAt = performance.now();
    if (this.socket) this.greet();
    else await this.connect();
  }

  async observe(): Promise<Observation | null> {
    if (this.attempt.timing === 'episode') return this.ask({ type: 'observe' });
    const observation = this.ending ? null : await this.question.promise;
    this.question = deferred();
    this.nonce = observation?.nonce ?? '';
    return observation;
  }

  act(actions: readonly string[]): void {
    const choice = this.briefing.actions ? { action: Number(actions[0]) } : { actions: [...actions] };
    const message: PlayerMessage =
      this.attempt.timing === 'episode'
        ? { type: 'act', actions: [...actions] }
        : { type: 'reply', nonce: this.nonce, ...choice };
    if (!fits(message)) return void this.fail(playerFault('protocol-error', 'Its actions were too long for a league.'));
    this.device?.fit(actions);
    if (!this.ending) this.post({ message });
  }

  /** Where responses are timed, the league passes the turn by itself, which saves a trip. */
  async advance(): Promise<void> {
    if (this.attempt.timing === 'episode') await this.ask({ type: 'advance' });
  }

  watch(listener: (frame: Frame, tick: number) => void): () => void {
    this.watchers.add(listener);
    if (this.watchers.size === 1) this.askForPictures();
    return () => this.watchers.delete(listener);
  }

  fail(fault: Ending): void {
    this.quit('fail', fault);
  }

  leave(why: Ending): void {
    this.quit('leave', why);
  }

  /** Adds whole lines to the episode's request ledger. */
  noteRequests(lines: string): void {
    for (const line of lines.match(/.*\n/g) ?? []) {
      const isShort = fits({ type: 'requests', lines: line });
      this.post({
        message: { type: 'requests', lines: isShort ? line : gapLine('A line was too long for a league.') },
      });
      this.hasLedger = true;
    }
  }

  /** After the end: says that nothing more will come, and waits for the seal. */
  async finish(): Promise<RecordedEpisode> {
    const isStarted = this.stage !== 'waiting';
    if (this.stage !== 'closed') this.stage = 'finishing';
    if (this.socket) this.socket.send({ type: 'finish' });
    else if (!isStarted) await this.connect();
    return this.sealed.promise;
  }

  /** Hangs up. A clock that has started runs on. */
  close(): void {
    this.stage = 'closed';
    this.socket?.close();
  }

  private quit(type: 'fail' | 'leave', { how, cause = '' }: Ending): void {
    const owned = PLAYER_FAULTS.find((each) => each === how) ?? 'agent-crashed';
    if (!this.ending) this.post({ message: { type, how: owned, cause } });
  }

  private ask(message: PlayerMessage): Promise<Observation | null> {
    return new Promise((answer) => (this.ending ? answer(null) : this.post({ message, answer })));
  }

  private post(pending: Pending): void {
    this.pending.push(pending);
    if (!this.socket || this.stage === 'waiting') return;
    pending.taken = ++this.sent;
    this.socket.send(pending.message);
  }

  private askForPictures(): void {
    for (let asked = 0; asked < WATCH_AHEAD; asked++) this.socket?.send({ type: 'watch' });
  }

  private greet(): void {
    this.socket?.send({ type: 'start', pictures: 'changes' });
    for (const each of this.pending.splice(0)) this.post(each);
    if (this.watchers.size > 0) this.askForPictures();
    if (this.stage === 'finishing') this.socket?.send({ type: 'finish' });
  }

  private connect(): Promise<void> {
    const path = `/api/attempts/${this.attempt.id}/episodes/${this.place}`;
    return patiently(async () => {
      if (this.stage === 'closed') return;
      const readPicture = pictureReader();
      await openSocket(this.link, path, {
        onMessage: (message, socket) => this.hear(message, socket),
        onPicture: (bytes) => this.see(readPicture(bytes)),
        onClose: (closed) => void this.reconnect(closed).catch((error: unknown) => this.abort(error)),
      });
    });
  }

  private async reconnect({ code, reason }: Closed): Promise<void> {
    this.socket = undefined;
    if (this.stage === 'closed') return;
    if (code === CLOSE.refused || code === CLOSE.replaced) {
      throw new UsageError(`The league ended the connection. ${reason}`, { code: 'conflict' });
    }
    if (this.stage === 'waiting') return;
    // A connection that had lasted was working, however long its player was quiet.
    if (code !== CLOSE.restarting) this.heardAt = performance.now();
    if (performance.now() - this.heardAt > PATIENCE_MS) {
      throw new UsageError('The league keeps failing to host the episode.', { code: 'unavailable' });
    }
    await sleep(20);
    await this.connect();
  }

  private hear(message: LeagueMessage, socket: EpisodeSocket): void {
    if (message.type === 'advanced') this.settle(message.taken, null);
    else if (message.type === 'over') this.end(message.ended);
    else if (message.type === 'ready') this.welcome(message, socket);
    else if (message.type === 'result') {
      this.stage = 'closed';
      this.end(message.result.ended);
      this.sealed.resolve(message.result);
    }
  }

  private welcome({ briefing, hosting, taken }: LeagueMessage & { type: 'ready' }, socket: EpisodeSocket): void {
    if (this.stage === 'closed') return void socket.close();
    const isRestart = this.sent > 0 && hosting !== this.hosting;
    const wasTaken = (each: Pending) => each.taken !== undefined && (isRestart || each.taken <= taken);
    const passed = ({ message }: Pending) => message.type === 'advance' && !isRestart;
    for (const each of this.pending.filter(wasTaken).filter(passed)) each.answer?.(null);
    // What a league that has stopped last took is not known. An input is never given twice, and the rest may be.
    const goesAgain = (each: Pending) => {
      const { type } = each.message;
      return !wasTaken(each) || type === 'observe' || (isRestart && ['advance', 'fail', 'leave'].includes(type));
    };
    this.pending = this.pending.filter(goesAgain);
    if (isRestart) this.pending.unshift(...this.afterRestart().map((message) => ({ message })));
    this.briefing = briefing;
    if (this.attempt.timing === 'episode') this.device ??= new DeviceState(briefing);
    this.hosting = hosting;
    this.sent = taken;
    this.socket = socket;
    if (this.stage !== 'waiting') this.greet();
  }

  /** An episode that goes on from its log lets go of every key, and may have lost the last of its ledger. */
  private afterRestart(): PlayerMessage[] {
    const held = this.briefing.actions ? [] : (this.device?.releases() ?? []);
    const actions = held.filter((action) => action.startsWith('up ')).map((action) => action.replace('up', 'down'));
    const lines = gapLine('The league stopped, and may have lost requests.');
    return [
      ...(actions.length > 0 ? [{ type: 'act', actions } as const] : []),
      ...(this.hasLedger ? [{ type: 'requests', lines } as const] : []),
    ];
  }

  private see({ head: { tick, nonce, taken }, frame }: { head: PictureHead; frame: Frame }): void {
    const { game, instructions, actions, pace } = this.briefing;
    const observation = { nonce: nonce ?? '', game, instructions, actions, pace: formatPace(pace), tick, frame };
    this.heardAt = performance.now();
    if (taken !== undefined) return void this.settle(taken, observation);
    if (nonce === undefined) {
      for (const listener of this.watchers) listener(frame, tick);
      if (this.watchers.size > 0) this.socket?.send({ type: 'watch' });
    } else if (nonce !== this.nonce) {
      // After a restart, a picture that nobody has observed yet gives way to the newer one.
      this.question.resolve(observation);
      this.question = { ...this.question, promise: Promise.resolve(observation) };
      this.pending = this.pending.filter(({ message }) => message.type !== 'reply');
    }
  }

  /** The league has dealt with every message up to this one. */
  private settle(taken: number, observation: Observation | null): void {
    const later = this.pending.findIndex((each) => each.taken === undefined || each.taken > taken);
    for (const each of this.pending.splice(0, later < 0 ? this.pending.length : later)) each.answer?.(observation);
  }

  private end(ending: Ending): void {
    this.ending ??= ending;
    this.over.resolve(ending);
    this.question.resolve(null);
    for (const each of this.pending) each.answer?.(null);
  }

  private abort(error: unknown): void {
    this.over.reject(error);
    this.sealed.reject(error);
    this.close();
    this.end({ how: 'agent-exited' });
  }
}
