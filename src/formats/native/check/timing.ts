import { EvidenceError } from '../../../model/errors.js';
import type { Found } from '../../../model/findings.js';
import { formatPace } from '../../../model/pace.js';
import { passed } from '../../checklist.js';
import { limitUs, tickAt, US_PER_SECOND, wallUs } from '../clock.js';
import type { Decision } from '../decision-log.js';
import { DECISIONS, EPISODE } from '../layout.js';
import type { ReplayEpisode } from './context.js';

// Every check here is an identity of the logged numbers, and none limits how long the referee may take. So a stall
// or a resume cannot fail one.

/** How far the wall time of a clock may be from its ticks, where no decisions account for it. */
const UNTIMED_SLACK = { share: 0.05, seconds: 1 };

function impossible({ episode }: ReplayEpisode, tick: number, cause: string): EvidenceError {
  const file = episode.folder + DECISIONS;
  return new EvidenceError('timing-impossible', `${file}, at tick ${tick}: ${cause}.`, { file, tick });
}

export function badClaim({ episode }: ReplayEpisode, cause: string): EvidenceError {
  const file = episode.folder + EPISODE;
  return new EvidenceError('timing-impossible', `${file} ${cause}.`, { file });
}

/** Tick mode asks at each turn. A clock asks at most once a tick, and never before the last reply has landed. */
function checkTurns(context: ReplayEpisode, decisions: readonly Decision[]): void {
  const { pace, claim, episode } = context;
  const file = episode.folder + DECISIONS;
  const violation = (tick: number, what: string) =>
    new EvidenceError('pace-violated', `${file} ${what} at tick ${tick}, which ${formatPace(pace)} does not allow.`, {
      file,
      tick,
    });
  const waits = pace.mode === 'ticks';
  let due = 0;
  for (const { tick, reply, fault } of decisions) {
    if (waits && tick > due) throw violation(due, 'has no decision');
    if (tick < due || tick > claim.ticks - (fault ? 0 : 1)) throw violation(tick, 'has an observation');
    if (reply && (reply.tick < tick || reply.tick >= claim.ticks || (waits && reply.tick !== tick))) {
      throw violation(reply.tick, 'has a reply that lands');
    }
    if (waits && !reply && !fault) throw violation(tick, 'has no reply');
    due = reply ? reply.tick + (waits ? pace.n : 1) : tick;
  }
  if (waits && due < claim.ticks) throw violation(due, 'has no decision');
}

function checkOnClock(context: ReplayEpisode, { tick, reply, fault }: Decision, askedUs: number, endUs: number): void {
  const { pace, claim } = context;
  const asked = tickAt(askedUs, pace.n);
  const ended = tickAt(endUs, pace.n);
  if (asked !== tick)
    throw impossible(context, tick, `by the logged times, a game on ${formatPace(pace)} was then at tick ${asked}`);
  const landed = reply?.tick ?? claim.ticks;
  if (reply || fault ? ended !== landed : ended < landed) {
    throw impossible(
      context,
      tick,
      `the response time on ${formatPace(pace)} leads to tick ${ended}, and not to tick ${landed}`,
    );
  }
}

function checkTimeouts(
  context: ReplayEpisode,
  { tick, reply, fault }: Decision,
  responseUs: number,
  endUs: number,
): void {
  const { idleSeconds, totalSeconds } = context.run.timeouts ?? {};
  const passed = { 'idle-timeout': responseUs > limitUs(idleSeconds), 'total-timeout': endUs > limitUs(totalSeconds) };
  for (const [timeout, isPassed] of Object.entries(passed)) {
    if (isPassed && reply) throw impossible(context, tick, `a reply was taken after the run's ${timeout}`);
    if (!isPassed && fault?.how === timeout) throw impossible(context, tick, `the run's ${timeout} had not passed`);
  }
}

/** Gives each response time in milliseconds. */
function checkTimes(context: ReplayEpisode, decisions: readonly Decision[], wallSeconds: number): number[] {
  const { pace, claim } = context;
  let us = 0;
  const latencies = decisions.map((decision) => {
    const { tick, pauseUs, responseUs } = decision;
    if (pauseUs === undefined || !responseUs) throw impossible(context, tick, 'a live decision took no time');
    us += pauseUs + responseUs;
    if (pace.mode === 'clock') checkOnClock(context, decision, us - responseUs, us);
    checkTimeouts(context, decision, responseUs, us);
    return responseUs / 1000;
  });
  const expected = wallUs(pace, us, claim.ticks);
  if (Math.round(wallSeconds * US_PER_SECOND) !== expected) {
    throw badClaim(context, `claims ${wallSeconds} s, and its ticks and decisions take ${expected / US_PER_SECOND} s`);
  }
  return latencies;
}

function checkWallTimeAlone(context: ReplayEpisode, wallSeconds: number): void {
  const { pace, claim, run } = context;
  const expected = claim.ticks / pace.n;
  if (
    pace.mode === 'clock' &&
    Math.abs(wallSeconds - expected) > expected * UNTIMED_SLACK.share + UNTIMED_SLACK.seconds
  ) {
    throw badClaim(context, `claims ${claim.ticks} ticks in ${wallSeconds} s, which is not ${formatPace(pace)}`);
  }
  if (claim.outcome !== 'unfinished' && Math.round(wallSeconds * US_PER_SECOND) > limitUs(run.timeouts?.totalSeconds)) {
    throw badClaim(context, `claims a game that ended after the run's total-timeout`);
  }
}

function checkUntimed(context: ReplayEpisode, decisions: readonly Decision[]): void {
  const { origin } = context.record;
  const timed = decisions.find(({ pauseUs, responseUs }) => (pauseUs ?? responseUs) !== undefined);
  if (timed) throw impossible(context, timed.tick, `a decision has times, in an episode that is ${origin}`);
}

/** Checks that the times, the ticks and the pace tell one story, and finds a live episode's response times. */
export function checkTiming(context: ReplayEpisode, decisions: readonly Decision[] | null): Found {
  const { record, claim } = context;
  const { origin, wallSeconds, interruptions } = record;
  if (interruptions.some(({ tick = 0 }) => tick > claim.ticks)) throw badClaim(context, 'was resumed after its end');
  if (origin === 'simulated' && wallSeconds !== null) throw badClaim(context, 'has a wall time, in simulated time');
  if ((origin === 'live' || origin === 'human') && wallSeconds === null)
    throw badClaim(context, `is ${origin}, and has no wall time`);
  if (!decisions) {
    if (wallSeconds !== null) checkWallTimeAlone(context, wallSeconds);
    return {};
  }
  checkTurns(context, decisions);
  if (origin !== 'live' || wallSeconds === null) return passed('timing', checkUntimed(context, decisions));
  const latencies = checkTimes(context, decisions, wallSeconds);
  // An emptied log must cost the run its latency, as a missing one does.
  const last = decisions.at(-1);
  if (!last) return passed('timing');
  // A game that ends while a quick agent is at work on its next answer says nothing against it.
  const endsUnanswered = last.fault !== undefined || decisions.every(({ reply }) => !reply);
  return passed('timing', { latencies, ...(endsUnanswered && { endsUnanswered }) });
}
