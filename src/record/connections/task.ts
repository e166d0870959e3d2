import { DEFAULT_TICKS_PER_SECOND } from '../../model/engine.js';
import { formatPace } from '../../model/pace.js';
import { count } from '../../model/wording.js';
import type { Shared } from '../agent/invocation.js';
import type { Launch } from '../agent/launch.js';
import { type AgentProcess, startAgent } from '../agent/process.js';
import type { Briefing } from '../session.js';
import { fillPlaceholders } from './placeholders.js';

/** What a connection says of itself in the task. */
export interface Manner {
  via: string;
  /** How to see the game and send it inputs. */
  controls: string;
  /** How to let a turn of tick mode pass. */
  turns: string;
}

const ONE_ATTEMPT =
  'You have one attempt, which ends by itself. Nobody will answer questions or tell you the result, so keep playing until you are stopped.';

function describeTime({ pace: { mode, n }, limitTicks, trial }: Briefing, manner: Manner): string {
  if (trial) {
    const resumed = trial.isResumed ? ' It was interrupted, and has been started again from its own save.' : '';
    return `The game is already running, in real time, and never waits for you.${resumed} You have ${count(trial.secondsLeft, 'second')}. The pictures do not show the pointer, which starts in the middle.`;
  }
  if (mode === 'ticks') {
    const limit = limitTicks ? ` The game ends after ${count(Math.ceil(limitTicks / n), 'turn')} at the latest.` : '';
    const turn = `Each turn is ${count(n, 'tick')}, and ${DEFAULT_TICKS_PER_SECOND} ticks are a second of game time.`;
    return `The game stands still until you let a turn pass. ${manner.turns} ${turn}${limit}`;
  }
  const limit = limitTicks ? ` It ends after ${count(Math.ceil(limitTicks / n), 'second')} at the latest.` : '';
  return `The game is already running, and never waits for you. It reads your inputs and moves on ${count(n, 'time')} a second, and each time is a tick.${limit}`;
}

/** All that an agent needs to know, as one text. It names neither the game nor the seed. */
export function taskText(briefing: Briefing, manner: Manner): string {
  const { screen, instructions, actions } = briefing;
  const numbered = actions?.map((name, index) => `${index} is ${name}`).join(', ');
  return [
    `Play a game on a screen of ${screen.width} by ${screen.height} pixels, where x runs right and y runs down from 0. ${manner.controls}`,
    ONE_ATTEMPT,
    describeTime(briefing, manner),
    `The game: ${instructions}${numbered ? `\nIts actions have numbers: ${numbered}.` : ''}`,
  ]
    .join('\n\n')
    .replaceAll('\0', '');
}

/** What a connection says of a keyboard and pointer, where the game takes a numbered action instead. */
export const DIGIT_KEYS = 'Choose the action of the next tick by pressing the digit key with its number.';

/** Starts an agent whose command may hold `{task}`, and other placeholders that stand for variables in `shared.env`. */
export function startWithTask(
  launch: Launch,
  briefing: Briefing,
  manner: Manner,
  { placeholders, ...shared }: Shared & { placeholders?: Record<string, string> } = {},
): AgentProcess {
  const command = fillPlaceholders(launch.command, { task: 'TICKPROOF_TASK', ...placeholders });
  const env = {
    ...shared.env,
    TICKPROOF_TASK: taskText(briefing, manner),
    TICKPROOF_VIA: manner.via,
    TICKPROOF_PACE: formatPace(briefing.pace),
  };
  return startAgent({ ...launch, command }, { ...shared, env });
}
