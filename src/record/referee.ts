import { randomBytes } from 'node:crypto';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { limitUs, startClock, tickAt, timeOf, US_PER_SECOND } from '../formats/native/clock.js';
import type { GameInfo } from '../model/engine.js';
import { messageOf } from '../model/errors.js';
import type { Ending } from '../model/generated/episode.js';
import type { RunManifest } from '../model/generated/run.js';
import type { Pace } from '../model/pace.js';
import { within } from '../system/within.js';
import { type Agent, type Answer, faultOf, NEVER_ANSWERED } from './agent/agent.js';
import type { Lines, Match } from './match.js';

export interface Terms {
  pace: Pace;
  timeouts: NonNullable<RunManifest['timeouts']>;
}

/** A game that ends while the agent has been silent for this long says so. */
const TELLING_SILENCE_US = 5 * US_PER_SECOND;

/** What differs between a clock and tick mode. Times are on the episode's clock. */
interface Pacing {
  /** Brings the game up to a time. */
  reach(us: number): void;
  /** When the game moves next by itself. */
  movesAt(): number;
  /** Moves on to where the next picture is due, once actions have landed. */
  endTurn(now: () => number): Promise<void>;
}

function onClock(match: Match, rate: number): Pacing {
  const nextTickAt = () => timeOf(match.tick + 1, rate);
  return {
    reach: (us) => match.advanceTo(tickAt(us, rate)),
    movesAt: nextTickAt,
    // The next picture shows the actions, and no agent can thin its slow answers with many quick ones on one tick.
    async endTurn(now) {
      while (now() < nextTickAt()) await sleep(Math.ceil((nextTickAt() - now()) / 1000));
    },
  };
}

function inTurns(match: Match, ticks: number): Pacing {
  return {
    reach() {},
    movesAt: () => Number.POSITIVE_INFINITY,
    endTurn: async () => match.advanceTo(match.tick + ticks),
  };
}

function timedOut({ idleSeconds, totalSeconds }: Terms['timeouts'], askedUs: number, us: number): Answer | undefined {
  if (us - askedUs > limitUs(idleSeconds)) return faultOf('idle-timeout', `It did not answer within ${idleSeconds} s.`);
  if (us > limitUs(totalSeconds)) return faultOf('total-timeout', `It used up the episode's ${totalSeconds} s.`);
  return undefined;
}

/** The end of a game on a clock, which came while the agent owed an answer. */
function endedUnanswered(match: Match, tick: number, waitedUs: number): Ending {
  if (!match.answered) return { how: 'game-over', cause: NEVER_ANSWERED };
  if (waitedUs < TELLING_SILENCE_US) return { how: 'game-over' };
  return { how: 'game-over', cause: `The agent had not answered since tick ${tick}.` };
}

function applied(match: Match, answer: Answer): Answer {
  try {
    if ('actions' in answer) match.act(answer.actions);
    return answer;
  } catch (error) {
    return faultOf('protocol-error', `The game refused an action: ${messageOf(error)}`);
  }
}

/** Plays a match, from where it stands, until it ends or the agent fails. `emit` gets the lines of its logs. */
export async function referee(
  match: Match,
  info: GameInfo,
  agent: Agent,
  { pace, timeouts }: Terms,
  emit: (lines: Lines) => void,
): Promise<Ending> {
  const pacing = pace.mode === 'clock' ? onClock(match, pace.n) : inTurns(match, pace.n);
  const told = {
    game: match.fixture.game,
    instructions: info.brief,
    actions: info.actions,
    pace: `${pace.mode}:${pace.n}`,
  };
  const now = startClock(match.wallUs(pace));

  while (!match.over) {
    pacing.reach(now());
    emit(match.takeLines());
    const nonce = randomBytes(16).toString('hex');
    const askedUs = Math.max(now(), match.decidedUs);
    pacing.reach(askedUs);
    if (match.over) break;
    const { tick } = match;

    const asking = agent.ask({ nonce, ...told, tick, frame: match.frame() });
    const deadline = Math.min(askedUs + limitUs(timeouts.idleSeconds), limitUs(timeouts.totalSeconds));
    let answer: Answer | undefined;
    let us = askedUs;
    while (!answer && !match.over) {
      answer = await within((Math.min(pacing.movesAt(), deadline) - now()) / 1000, asking);
      us = Math.max(now(), askedUs + 1);
      pacing.reach(us);
      answer = timedOut(timeouts, askedUs, us) ?? answer;
      if (!answer) emit(match.takeLines());
    }

    const times = { pauseUs: askedUs - match.decidedUs, responseUs: us - askedUs };
    if (!answer || match.over) {
      match.note({ nonce, tick, reply: null, ...times });
      return endedUnanswered(match, tick, times.responseUs);
    }
    const result = applied(match, answer);
    if ('fault' in result) {
      match.note({ nonce, tick, reply: null, ...times, fault: result.fault });
      return result.fault;
    }
    match.note({ nonce, tick, reply: { tick: match.tick, actions: result.actions }, ...times });
    await pacing.endTurn(now);
    // An agent in this process may never yield, and signals and other episodes must still be heard.
    await nextTurn();
  }
  return { how: 'game-over' };
}
