import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { limitUs, startClock, tickAt, timeOf, US_PER_SECOND, wallUs } from '../formats/native/clock.js';
import type { Decision } from '../formats/native/decision-log.js';
import { TURNS } from '../formats/native/layout.js';
import { formatTurn, type Turn } from '../formats/native/turn-log.js';
import type { Frame, Input } from '../model/engine.js';
import { messageOf } from '../model/errors.js';
import type { Ending } from '../model/generated/episode.js';
import type { RunManifest } from '../model/generated/run.js';
import { formatPace, type Pace, turnTicks } from '../model/pace.js';
import { after } from '../system/within.js';
import { DeviceState } from './device.js';
import type { Lines } from './journal.js';
import { type Briefing, type Observation, type PlaySession, playerFault, type Timing } from './session.js';

/** What the referee needs of a game that a host runs on this machine. */
export interface HostedGame {
  readonly tick: number;
  readonly over: boolean;
  /** When a clock must next move it, for a game that does not need every tick. */
  readonly dueTick?: number;
  briefing(pace: Pace): Briefing;
  frame(): Frame;
  /** @throws, and logs none of them, if the game refuses one. */
  act(actions: readonly string[]): void;
  /** Moves the game up to a tick, or to its end. */
  advanceTo(tick: number): void;
  note(decision: Decision): void;
  /** The lines that its logs have gained since the last call. */
  takeLines(): Lines;
}

export interface TimeRules {
  pace: Pace;
  timing: Timing;
  timeouts: NonNullable<RunManifest['timeouts']>;
}

/** What was logged before an interruption: decisions where responses are timed, and otherwise inputs and turns. */
export interface Logged {
  decisions?: readonly Decision[];
  inputs?: readonly Input[];
  turns?: readonly Turn[];
}

/** An observation that waits for its reply. */
interface Question {
  nonce: string;
  tick: number;
  askedUs: number;
}

/** When a game ends after the agent has been silent for this long, the ending says so. */
const LONG_SILENCE_US = 5 * US_PER_SECOND;

const newNonce = () => randomBytes(16).toString('hex');

/**
 * Keeps an episode's clock, timeouts and logs while a player drives it. Every call first brings the game up to the
 * present, and a timer does so between calls. Times are microseconds on the episode's clock.
 */
export class Referee implements PlaySession {
  readonly briefing: Briefing;
  readonly ended: Promise<Ending>;
  ending: Ending | undefined;
  /** What the game threw, if it refused an action. */
  refusal: { error: unknown } | undefined;
  /** False after the end, and after a failure of the game or the disk, with which `ended` rejects. */
  running = true;
  private settle!: { resolve(ending: Ending): void; reject(error: unknown): void };
  private readonly onClock: boolean;
  private readonly watchers = new Set<(frame: Frame, tick: number) => void>();
  private now: () => number;
  private timer: NodeJS.Timeout | undefined;
  private question: Question | undefined;
  /** When the player last took a turn. */
  private turnUs: number;
  /** The tick of the last reply, or undefined if there has been none. */
  private replyTick: number | undefined;
  /** Only where the timing is `episode`. */
  private readonly device: DeviceState | undefined;
  /** What to say of a player that left a game on a clock. */
  private departure: string | undefined;

  /** `game` has been brought to where the logs left it. */
  constructor(
    private readonly game: HostedGame,
    private readonly rules: TimeRules,
    private readonly emit: (lines: Lines) => void,
    { decisions: past = [], inputs = [], turns = [] }: Logged = {},
  ) {
    this.briefing = game.briefing(rules.pace);
    this.ended = new Promise((resolve, reject) => {
      this.settle = { resolve, reject };
    });
    // A failure also reaches whichever call met it, so nobody need be waiting here.
    this.ended.catch(() => {});
    this.onClock = rules.pace.mode === 'clock' && rules.timing !== 'none';
    this.turnUs = past.reduce((us, { pauseUs = 0, responseUs = 0 }) => us + pauseUs + responseUs, 0);
    if (rules.timing === 'episode') {
      this.turnUs = wallUs(rules.pace, turns.at(-1)?.us ?? 0, game.tick);
      this.device = new DeviceState(this.briefing);
      this.device.fit(inputs.map(({ action }) => action));
    }
    this.replyTick = past.findLast(({ reply }) => reply)?.reply?.tick;
    this.now = () => this.wallUs;
    // An interruption that came after the end gives the agent no second try.
    const ending = past.at(-1)?.fault ?? (game.over ? ({ how: 'game-over' } as const) : undefined);
    if (ending) this.end(ending, this.turnUs);
  }

  /** How long the episode has lasted, by what is logged. */
  get wallUs(): number {
    return wallUs(this.rules.pace, this.turnUs, this.game.tick);
  }

  /** Starts the clock, once the player is ready. */
  start(): void {
    this.now = startClock(this.wallUs);
    // A player who takes over knows nothing of what the last one held down.
    this.update(() => this.device && this.act(this.device.releases()));
  }

  /** Stops the clock without ending the episode, which a resume can then take up. */
  stop(): void {
    this.running = false;
    clearTimeout(this.timer);
  }

  async observe(): Promise<Observation | null> {
    // The next picture must show the last reply, and no agent may thin its slow answers with many quick ones on a tick.
    if (this.replyTick === this.game.tick) await this.advance();
    // Logs are written before the response's time starts.
    this.update(() => this.flush());
    const nonce = this.question?.nonce ?? newNonce();
    this.update((askedUs) => {
      if (this.rules.timing === 'responses') this.question ??= { nonce, tick: this.game.tick, askedUs };
    });
    if (!this.running) return null;
    const { game, instructions, actions, pace } = this.briefing;
    const { tick } = this.game;
    return { nonce, game, instructions, actions, pace: formatPace(pace), tick, frame: this.game.frame() };
  }

  act(actions: readonly string[]): void {
    this.update((us) => {
      this.requireOfResponses(this.question !== undefined);
      try {
        this.game.act(this.device?.fit(actions) ?? actions);
      } catch (error) {
        this.refusal = { error };
        return this.end(playerFault('protocol-error', `The game refused an action: ${messageOf(error)}`), us);
      }
      if (this.question) this.replyTick = this.game.tick;
      this.noteDecision({ tick: this.game.tick, actions: [...actions] }, us);
      if (this.onClock) this.turnUs = us;
      // So that a reply can be stored during the wait for the next tick, and not in the next response's time.
      if (this.onClock && this.rules.timing === 'responses') this.flush();
    });
  }

  async advance(): Promise<void> {
    if (!this.onClock) return this.passTurn();
    const dueUs = timeOf(this.game.tick + 1, this.rules.pace.n);
    while (this.running && this.now() < dueUs) await sleep(Math.ceil((dueUs - this.now()) / 1000));
    this.update(() => {});
  }

  /** `advance` for a game that waits, which needs no `await`. */
  passTurn(): void {
    this.update((us) => {
      this.requireOfResponses(this.replyTick === this.game.tick);
      if (this.rules.timing === 'episode') {
        this.turnUs = us;
        // Before the turn's inputs and frames, so that no interruption leaves a turn without its time.
        this.emit({ [TURNS]: formatTurn({ tick: this.game.tick, us }) });
      }
      this.moveTo(this.game.tick + turnTicks(this.rules.pace), us);
      this.flush();
    });
  }

  watch(listener: (frame: Frame, tick: number) => void): () => void {
    // A player could otherwise think over a picture before its response's time had started.
    this.requireOfResponses(false);
    this.watchers.add(listener);
    listener(this.game.frame(), this.game.tick);
    return () => this.watchers.delete(listener);
  }

  fail(fault: Ending): void {
    this.update((us) => {
      this.requireOfResponses(this.question !== undefined);
      this.end(fault, us);
    });
  }

  leave(why: Ending): void {
    this.update(() => {
      if (this.onClock) this.departure ??= `The agent left at tick ${this.game.tick}. ${why.cause ?? ''}`.trim();
      else this.fail(why);
    });
  }

  /** Brings the game up to the present, does `work` if the episode goes on, and sets the timer. */
  private update(work: (us: number) => void): void {
    if (!this.running) return;
    try {
      const us = Math.max(this.now(), this.question ? this.question.askedUs + 1 : this.turnUs);
      if (this.onClock) this.moveTo(tickAt(us, this.rules.pace.n), us);
      if (this.running) this.checkTimeouts(us);
      if (this.running) work(us);
      if (this.running && this.rules.timing !== 'none') this.setTimer();
    } catch (error) {
      this.stop();
      this.settle.reject(error);
      throw error;
    }
  }

  private setTimer(): void {
    const { tick, dueTick = tick + 1 } = this.game;
    const nextTickUs = this.onClock ? timeOf(dueTick, this.rules.pace.n) : Number.POSITIVE_INFINITY;
    clearTimeout(this.timer);
    this.timer = after((Math.min(nextTickUs, ...Object.values(this.deadlines())) - this.now()) / 1000, () => {
      try {
        this.update(() => this.flush());
      } catch {
        // `ended` has the failure.
      }
    });
  }

  /** There are none between a reply and the next observation, or once the player has left, when it owes nothing. */
  private deadlines(): { idle?: number; total?: number } {
    const { idleSeconds, totalSeconds } = this.rules.timeouts;
    const owedSinceUs = this.rules.timing === 'episode' ? this.turnUs : this.question?.askedUs;
    if (owedSinceUs === undefined || this.departure) return {};
    return { idle: owedSinceUs + limitUs(idleSeconds), total: limitUs(totalSeconds) };
  }

  private checkTimeouts(us: number): void {
    const { idleSeconds, totalSeconds } = this.rules.timeouts;
    const { idle = us, total = us } = this.deadlines();
    if (us > idle) this.end(playerFault('idle-timeout', `It did not answer within ${idleSeconds} s.`), us);
    else if (us > total) this.end(playerFault('total-timeout', `It used up the episode's ${totalSeconds} s.`), us);
  }

  private moveTo(tick: number, us: number): void {
    if (tick <= this.game.tick) return;
    this.game.advanceTo(tick);
    if (this.game.over) this.end({ how: 'game-over', ...this.silence(us) }, us);
    for (const listener of this.watchers) listener(this.game.frame(), this.game.tick);
  }

  /** What to say of a game that ended while the agent owed a reply, or after it had left. */
  private silence(us: number): Pick<Ending, 'cause'> {
    if (!this.question) return this.departure ? { cause: this.departure } : {};
    if (this.replyTick === undefined) return { cause: 'The agent never answered.' };
    const { tick, askedUs } = this.question;
    return us - askedUs < LONG_SILENCE_US ? {} : { cause: `The agent had not answered since tick ${tick}.` };
  }

  private noteDecision(reply: Decision['reply'], us: number, fault?: Ending): void {
    if (!this.question) return;
    const { nonce, tick, askedUs } = this.question;
    this.game.note({ nonce, tick, reply, pauseUs: askedUs - this.turnUs, responseUs: us - askedUs, fault });
    this.question = undefined;
    this.turnUs = us;
  }

  private end(ending: Ending, us: number): void {
    const fault = ending.how === 'game-over' ? undefined : ending;
    this.noteDecision(null, us, fault);
    if (fault) this.turnUs = us;
    this.flush();
    this.stop();
    this.ending = ending;
    this.settle.resolve(ending);
  }

  private flush(): void {
    this.emit(this.game.takeLines());
  }

  /** A call out of turn is a connection's bug, and would seal decisions that `verify` rejects. */
  private requireOfResponses(isInTurn: boolean): void {
    if (this.rules.timing === 'responses' && !isInTurn) throw new Error('A timed turn is observe, act, then advance.');
  }
}
