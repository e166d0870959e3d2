import { formatInputs } from '../formats/input-log.js';
import { wallUs } from '../formats/native/clock.js';
import { type Decision, formatDecision } from '../formats/native/decision-log.js';
import { formatFrames } from '../formats/native/logs.js';
import type { Frame, FrameDigest, LiveEngine, Outcome, Session } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import type { ReplayClaim } from '../model/generated/episode.js';
import { LIMITS } from '../model/limits.js';
import type { Pace } from '../model/pace.js';
import { digestOfSession } from '../replay/live.js';

/** One cell and its rules, as plain data. */
export interface Fixture {
  engine: string;
  game: string;
  seed: string;
  version: string;
  limitTicks: number;
  frameDigest: FrameDigest;
}

/** The logs of a match, in the order in which they are written: each can be rebuilt from those before it. */
export const MATCH_LOGS = ['decisions.jsonl', 'inputs.txt', 'frames.txt'] as const;
export type Lines = Record<(typeof MATCH_LOGS)[number], string>;

const noLines = (): Lines => ({ 'decisions.jsonl': '', 'inputs.txt': '', 'frames.txt': '' });

/** A game in play, which notes the lines of its logs as it goes. */
export class Match {
  /** As of the last update, since a replay never applies an action that no update follows. */
  outcome: Outcome = 'unfinished';
  /** The time on the episode's clock at the end of the last decision. */
  decidedUs = 0;
  /** Whether any reply has landed. */
  answered = false;
  private score = 0;
  private readonly session: Session;
  private lines = noLines();
  private digest: string | undefined;
  private actionsThisTick = 0;
  private actionsInAll = 0;

  constructor(
    private readonly live: LiveEngine,
    readonly fixture: Fixture,
  ) {
    this.session = live.start(fixture.game, fixture.seed, fixture.limitTicks);
    this.look();
  }

  get tick(): number {
    return this.session.tick;
  }

  get over(): boolean {
    return this.outcome !== 'unfinished';
  }

  frame(): Frame {
    return this.session.frame();
  }

  solve(ticksPerTurn: number): string[] {
    return this.session.solve?.(ticksPerTurn) ?? [];
  }

  /** Applies actions before the next update. @throws, and logs none of them, if the game refuses one. */
  act(actions: readonly string[]): void {
    if (this.actionsThisTick + actions.length > LIMITS.actionsPerTick) {
      throw new UsageError(`One tick takes at most ${LIMITS.actionsPerTick} actions.`);
    }
    if (this.actionsInAll + actions.length > LIMITS.inputs) {
      throw new UsageError(`One episode takes at most ${LIMITS.inputs} actions.`);
    }
    for (const action of actions) {
      if (!/^[^\r\n\p{Cs}]+$/u.test(action)) throw new UsageError('An action must be one line of text.');
      this.session.act(action);
    }
    this.actionsThisTick += actions.length;
    this.actionsInAll += actions.length;
    this.lines['inputs.txt'] += formatInputs(actions.map((action) => ({ tick: this.tick, action })));
  }

  note(decision: Decision): void {
    this.lines['decisions.jsonl'] += formatDecision(decision);
    this.answered ||= decision.reply !== null;
    this.decidedUs += (decision.pauseUs ?? 0) + (decision.responseUs ?? 0);
  }

  wallUs(pace: Pace): number {
    return wallUs(pace, this.decidedUs, this.tick);
  }

  /** Updates the game up to a tick, or to its end. */
  advanceTo(tick: number): void {
    while (this.tick < tick && !this.over) {
      const next = this.tick + 1;
      this.session.step();
      if (this.tick !== next) throw this.brokenEngine('add 1 to `tick` at each step');
      this.actionsThisTick = 0;
      this.look();
      if (!this.over && next >= this.fixture.limitTicks) throw this.brokenEngine('end each game by its time limit');
    }
  }

  /** The lines noted since the last call. */
  takeLines(): Lines {
    const { lines } = this;
    this.lines = noLines();
    return lines;
  }

  claim(): ReplayClaim {
    const { engine, version, frameDigest, limitTicks } = this.fixture;
    return { engine, version, frameDigest, limitTicks, outcome: this.outcome, score: this.score, ticks: this.tick };
  }

  private look(): void {
    const digest = digestOfSession(this.live, this.session, this.fixture.frameDigest);
    this.lines['frames.txt'] += formatFrames([digest], this.tick, this.digest);
    this.digest = digest;
    this.outcome = this.session.outcome;
    this.score = this.session.score;
  }

  private brokenEngine(duty: string): UsageError {
    return new UsageError(`The ${this.fixture.engine} engine must ${duty}, and in ${this.fixture.game} it did not.`);
  }
}
