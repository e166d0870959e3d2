import { type Decision, formatDecision } from '../../../formats/native/decision-log.js';
import { DECISIONS, INPUT_EVENTS } from '../../../formats/native/layout.js';
import { formatAction, readDesktopAction } from '../../../model/actions.js';
import { DESKTOP_PACE, screenOf } from '../../../model/desktop.js';
import type { Frame } from '../../../model/engine.js';
import { UsageError } from '../../../model/errors.js';
import { LIMITS } from '../../../model/limits.js';
import type { Lines } from '../../journal.js';
import type { HostedGame } from '../../referee.js';
import type { Briefing } from '../../session.js';
import type { Controls } from './controls.js';
import type { Pictures } from './pictures.js';
import type { DesktopSpec } from './spec.js';

/** No real action is longer, which keeps the logs within their limits. */
const LONGEST_ACTION = 48;
/** Between inputs a tick only tells a watcher the time, and each time that the referee wakes costs CPU. */
const TICKS_AT_ONCE = 15;

export function briefingOf({ game, rules }: DesktopSpec, usedSeconds = 0): Briefing {
  return {
    game: rules.heldOut?.alias ?? game,
    instructions: rules.brief ?? '',
    actions: undefined,
    pace: DESKTOP_PACE,
    screen: screenOf(rules),
    keys: null,
    limitTicks: Math.floor(rules.budgetSeconds * DESKTOP_PACE.n),
    trial: { secondsLeft: Math.floor(rules.budgetSeconds - usedSeconds), isResumed: usedSeconds > 0 },
  };
}

/** A real program as the referee sees it. It keeps its own time, so a tick is only a sixtieth of a second of budget. */
export class DesktopGame implements HostedGame {
  tick: number;
  private readonly told: Briefing;
  private inputs: number;
  private inputsThisTick = 0;
  private decisions = '';

  constructor(
    spec: DesktopSpec,
    past: { seconds: number; inputs: number },
    private readonly display: { controls: Controls; pictures: Pictures },
    private readonly emit: (lines: Lines) => void,
  ) {
    this.told = briefingOf(spec, past.seconds);
    this.tick = Math.ceil(past.seconds * DESKTOP_PACE.n);
    this.inputs = past.inputs;
  }

  get over(): boolean {
    return this.tick >= (this.told.limitTicks ?? 0);
  }

  get dueTick(): number {
    return Math.min(this.tick + TICKS_AT_ONCE, this.told.limitTicks ?? 0);
  }

  briefing(): Briefing {
    return this.told;
  }

  frame(): Frame {
    return this.display.pictures.frame;
  }

  act(texts: readonly string[]): void {
    if (this.inputsThisTick + texts.length > LIMITS.actionsPerTick || this.inputs + texts.length > LIMITS.inputs) {
      const message = `A trial takes at most ${LIMITS.inputs} actions, and ${LIMITS.actionsPerTick} at one tick.`;
      throw new UsageError(message, { code: 'too-large' });
    }
    const actions = texts.map((text) => {
      const action = text.length <= LONGEST_ACTION && readDesktopAction(text);
      if (action) return action;
      throw new UsageError(`${JSON.stringify(text.slice(0, LONGEST_ACTION))} is not an action.`);
    });
    this.inputsThisTick += actions.length;
    this.inputs += actions.length;
    const { controls } = this.display;
    const seconds = Math.round((this.tick * 1000) / DESKTOP_PACE.n) / 1000;
    let lines = '';
    for (const asked of actions) {
      const action = controls.admit(asked);
      if (!action) continue;
      lines += `${JSON.stringify({ seconds, action: formatAction(action) })}\n`;
      controls.send(action);
    }
    // The controls write only once this call has returned, so the log is ahead of the game.
    if (lines) this.emit({ [INPUT_EVENTS]: lines });
  }

  advanceTo(tick: number): void {
    this.tick = tick;
    this.inputsThisTick = 0;
  }

  note(decision: Decision): void {
    this.decisions += formatDecision(decision);
  }

  takeLines(): Lines {
    const { decisions } = this;
    this.decisions = '';
    return decisions ? { [DECISIONS]: decisions } : {};
  }
}
