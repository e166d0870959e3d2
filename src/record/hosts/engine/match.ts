import { type Decision, formatDecision } from '../../../formats/native/decision-log.js';
import { DECISIONS, FRAMES, INPUTS } from '../../../formats/native/layout.js';
import { formatFrames } from '../../../formats/native/logs.js';
import { formatInputs, KEYS } from '../../../model/actions.js';
import {
  type Frame,
  type FrameDigest,
  findGame,
  type LiveEngine,
  type Outcome,
  type Session,
} from '../../../model/engine.js';
import { UsageError } from '../../../model/errors.js';
import type { ReplayClaim } from '../../../model/generated/episode.js';
import { describeBytes, LIMITS } from '../../../model/limits.js';
import type { Pace } from '../../../model/pace.js';
import { digestOfSession } from '../../../replay/live.js';
import { flatFrames } from '../../flat-frame.js';
import type { HostedGame } from '../../referee.js';
import type { Briefing } from '../../session.js';

/** One cell and its rules, as plain data. */
export interface EngineSpec {
  host: 'engine';
  engine: string;
  game: string;
  seed: string;
  version: string;
  limitTicks: number;
  frameDigest: FrameDigest;
}

/** The logs of a match, in the order in which they are written: each can be rebuilt from those before it. */
export const MATCH_LOGS = [DECISIONS, INPUTS, FRAMES] as const;
export type MatchLines = Record<(typeof MATCH_LOGS)[number], string>;

/** What a log adds to each action: its tick and its separators. */
const LINE_BYTES = 8;
/** A line of decisions, less its actions. */
const DECISION_BYTES = 160;
const TICK_BYTES = LIMITS.lineBytes + LIMITS.actionsPerTick * LINE_BYTES;

const noLines = (): MatchLines => ({ [DECISIONS]: '', [INPUTS]: '', [FRAMES]: '' });

/** A game in play, which notes the lines of its logs as it goes. */
export class Match implements HostedGame {
  /** As of the last update, since a replay never applies an action that no update follows. */
  outcome: Outcome = 'unfinished';
  private score = 0;
  private readonly session: Session;
  private readonly flatFrame = flatFrames();
  private lines = noLines();
  /** This tick's inputs. They are logged by the next update, since a replay refuses any that no update follows. */
  private heldInputs = '';
  private digest: string | undefined;
  private actionsThisTick = 0;
  private actionsInAll = 0;
  private bytesThisTick = 0;
  private bytesInAll = 0;

  constructor(
    private readonly live: LiveEngine,
    readonly spec: EngineSpec,
  ) {
    this.session = live.start(spec.game, spec.seed, spec.limitTicks, spec.version);
    this.noteFrame();
  }

  get tick(): number {
    return this.session.tick;
  }

  get over(): boolean {
    return this.outcome !== 'unfinished';
  }

  briefing(pace: Pace): Briefing {
    const { game, version, limitTicks } = this.spec;
    const info = findGame(this.live, game, version);
    if (!info) throw this.brokenEngine('keep the games that it listed');
    const { width, height } = this.frame();
    const { brief: instructions, actions } = info;
    return { game, instructions, actions, pace, screen: { width, height }, keys: actions ? [] : KEYS, limitTicks };
  }

  /** For connections, which only read it. */
  frame(): Frame {
    return this.session.flat ? this.flatFrame(this.session.flat()) : this.pixels();
  }

  /** For a caller who may do anything with it. */
  pixels(): Frame {
    return this.session.frame();
  }

  solve(ticksPerTurn: number): string[] {
    return this.session.solve?.(ticksPerTurn) ?? [];
  }

  /** Applies actions before the next update. @throws, and logs none of them, if the game refuses one. */
  act(actions: readonly string[]): void {
    if (this.actionsThisTick + actions.length > LIMITS.actionsPerTick) {
      throw new UsageError(`One tick takes at most ${LIMITS.actionsPerTick} actions.`, { code: 'too-large' });
    }
    if (this.actionsInAll + actions.length > LIMITS.inputs) {
      throw new UsageError(`One episode takes at most ${LIMITS.inputs} actions.`, { code: 'too-large' });
    }
    const bytes = actions.reduce((sum, action) => sum + Buffer.byteLength(JSON.stringify(action)) + LINE_BYTES, 0);
    this.checkRoom(bytes);
    for (const action of actions) {
      if (!/^[^\r\n\p{Cs}]+$/u.test(action)) throw new UsageError('An action must be one line of text.');
      this.session.act(action);
    }
    this.actionsThisTick += actions.length;
    this.actionsInAll += actions.length;
    this.bytesThisTick += bytes;
    this.bytesInAll += bytes;
    this.heldInputs += formatInputs(actions.map((action) => ({ tick: this.tick, action })));
  }

  note(decision: Decision): void {
    this.lines[DECISIONS] += formatDecision(decision);
  }

  /** Updates the game up to a tick, or to its end. */
  advanceTo(tick: number): void {
    while (this.tick < tick && !this.over) {
      const next = this.tick + 1;
      this.session.step();
      if (this.tick !== next) throw this.brokenEngine('add 1 to `tick` at each step');
      this.lines[INPUTS] += this.heldInputs;
      this.heldInputs = '';
      this.actionsThisTick = 0;
      this.bytesThisTick = 0;
      this.noteFrame();
      if (!this.over && next >= this.spec.limitTicks) throw this.brokenEngine('end each game by its time limit');
    }
  }

  /** The lines noted since the last call. */
  takeLines(): MatchLines {
    const { lines } = this;
    this.lines = noLines();
    return lines;
  }

  claim(): ReplayClaim {
    const { engine, version, frameDigest, limitTicks } = this.spec;
    return { engine, version, frameDigest, limitTicks, outcome: this.outcome, score: this.score, ticks: this.tick };
  }

  /** Actions are refused before they could make a line or a log that `verify` would refuse. */
  private checkRoom(bytes: number): void {
    const room = LIMITS.logBytes - Math.min(this.spec.limitTicks * DECISION_BYTES, LIMITS.logBytes / 2);
    const tooLarge = (what: string, most: number) =>
      new UsageError(`${what} takes at most ${describeBytes(most)} of actions.`, { code: 'too-large' });
    if (this.bytesThisTick + bytes > TICK_BYTES) throw tooLarge('One tick', TICK_BYTES);
    if (this.bytesInAll + bytes > room) throw tooLarge('This episode', room);
  }

  private noteFrame(): void {
    const digest = digestOfSession(this.live, this.session, this.spec.frameDigest);
    this.lines[FRAMES] += formatFrames([digest], this.tick, this.digest);
    this.digest = digest;
    this.outcome = this.session.outcome;
    this.score = this.session.score;
  }

  private brokenEngine(duty: string): UsageError {
    return new UsageError(`The ${this.spec.engine} engine must ${duty}, and in ${this.spec.game} it did not.`);
  }
}
