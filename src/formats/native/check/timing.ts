import { EvidenceError } from '../../../model/errors.js';
import { limitUs, tickAt, US_PER_SECOND, wallUs } from '../clock.js';
import type { Decision } from '../decision-log.js';
import { EPISODE } from '../layout.js';
import { decisionsFile } from './decisions.js';
import type { ReplayChecking } from './replay.js';

// Every check here is an identity of the logged numbers, and none limits how long the referee may take. So a stall
// or a resume cannot fail one.

/** How far the wall time of a clock may be from its ticks, where no decisions account for it. */
const UNTIMED_SLACK = { share: 0.05, seconds: 1 };

function impossible({ episode }: ReplayChecking, tick: number, cause: string): EvidenceError {
  const file = decisionsFile(episode.folder);
  return new EvidenceError('timing-impossible', `${file}, at tick ${tick}: ${cause}.`, { file, tick });
}

function badClaim({ episode }: ReplayChecking, cause: string): EvidenceError {
  const file = episode.folder + EPISODE;
  return new EvidenceError('timing-impossible', `${file} ${cause}.`, { file });
}

/** Tick mode asks at each turn. A clock asks at most once a tick, and never before the last reply has landed. */
function checkTurns(checking: ReplayChecking, decisions: readonly Decision[]): void {
  const { atPace, claim, episode, pace } = checking;
  const file = decisionsFile(episode.folder);
  const violation = (tick: number, what: string) =>
    new EvidenceError('pace-violated', `${file} ${what} at tick ${tick}, which ${pace} does not allow.`, {
      file,
      tick,
    });
  const waits = atPace.mode === 'ticks';
  let due = 0;
  for (const { tick, reply, fault } of decisions) {
    if (waits && tick > due) throw violation(due, 'has no decision');
    if (tick < due || tick > claim.ticks - (fault ? 0 : 1)) throw violation(tick, 'has an observation');
    if (reply && (reply.tick < tick || reply.tick >= claim.ticks || (waits && reply.tick !== tick))) {
      throw violation(reply.tick, 'has a reply that lands');
    }
    if (waits && !reply && !fault) throw violation(tick, 'has no reply');
    due = reply ? reply.tick + (waits ? atPace.n : 1) : tick;
  }
  if (waits && due < claim.ticks) throw violation(due, 'has no decision');
}

function checkOnClock(
  checking: ReplayChecking,
  { tick, reply, fault }: Decision,
  askedUs: number,
  endUs: number,
): void {
  const { atPace, claim, pace } = checking;
  const [asked, ended] = [tickAt(askedUs, atPace.n), tickAt(endUs, atPace.n)];
  if (asked !== tick)
    throw impossible(checking, tick, `by the logged times, a game on ${pace} was then at tick ${asked}`);
  const landed = reply?.tick ?? claim.ticks;
  if (reply || fault ? ended !== landed : ended < landed) {
    throw impossible(checking, tick, `the response time on ${pace} leads to tick ${ended}, and not to tick ${landed}`);
  }
}

function checkTimeouts(
  checking: ReplayChecking,
  { tick, reply, fault }: Decision,
  responseUs: number,
  endUs: number,
): void {
  const { idleSeconds, totalSeconds } = checking.timeouts ?? {};
  const passed = { 'idle-timeout': responseUs > limitUs(idleSeconds), 'total-timeout': endUs > limitUs(totalSeconds) };
  for (const [timeout, isPassed] of Object.entries(passed)) {
    if (isPassed && reply) throw impossible(checking, tick, `a reply was taken after the run's ${timeout}`);
    if (!isPassed && fault?.how === timeout) throw impossible(checking, tick, `the run's ${timeout} had not passed`);
  }
}

/** Gives each response time in milliseconds. */
function checkTimes(checking: ReplayChecking, decisions: readonly Decision[], wallSeconds: number): number[] {
  const { atPace, claim } = checking;
  let us = 0;
  const latencies = decisions.map((decision) => {
    const { tick, pauseUs, responseUs } = decision;
    if (pauseUs === undefined || !responseUs) throw impossible(checking, tick, 'a live decision took no time');
    us += pauseUs + responseUs;
    if (atPace.mode === 'clock') checkOnClock(checking, decision, us - responseUs, us);
    checkTimeouts(checking, decision, responseUs, us);
    return responseUs / 1000;
  });
  const expected = wallUs(atPace, us, claim.ticks);
  if (Math.round(wallSeconds * US_PER_SECOND) !== expected) {
    throw badClaim(checking, `claims ${wallSeconds} s, and its ticks and decisions take ${expected / US_PER_SECOND} s`);
  }
  return latencies;
}

function checkWallTimeAlone(checking: ReplayChecking, wallSeconds: number): void {
  const { atPace, claim, pace, timeouts } = checking;
  const expected = claim.ticks / atPace.n;
  if (
    atPace.mode === 'clock' &&
    Math.abs(wallSeconds - expected) > expected * UNTIMED_SLACK.share + UNTIMED_SLACK.seconds
  ) {
    throw badClaim(checking, `claims ${claim.ticks} ticks in ${wallSeconds} s, which is not ${pace}`);
  }
  if (claim.outcome !== 'unfinished' && wallSeconds > (timeouts?.totalSeconds ?? wallSeconds)) {
    throw badClaim(checking, `claims a game that ended after the run's total-timeout`);
  }
}

function checkUntimed(checking: ReplayChecking, decisions: readonly Decision[]): void {
  const { origin } = checking.record;
  const timed = decisions.find(({ pauseUs, responseUs }) => (pauseUs ?? responseUs) !== undefined);
  if (timed) throw impossible(checking, timed.tick, `a decision has times, in an episode that is ${origin}`);
}

/** Checks that the times, the ticks and the pace tell one story, and notes a live episode's response times. */
export function checkTiming(checking: ReplayChecking, decisions: readonly Decision[] | null): void {
  const { record, findings, claim } = checking;
  const { origin, wallSeconds, interruptions } = record;
  if (interruptions.some(({ tick = 0 }) => tick > claim.ticks)) throw badClaim(checking, 'was resumed after its end');
  if (origin === 'simulated' && wallSeconds !== null) throw badClaim(checking, 'has a wall time, in simulated time');
  if (origin === 'live' && wallSeconds === null) throw badClaim(checking, 'is live, and has no wall time');
  if (!decisions) {
    if (wallSeconds !== null) checkWallTimeAlone(checking, wallSeconds);
    return;
  }
  checkTurns(checking, decisions);
  if (origin === 'live' && wallSeconds !== null) {
    const latencies = checkTimes(checking, decisions, wallSeconds);
    // An emptied log must cost the run its latency, as a missing one does.
    if (latencies.length > 0) findings.latencies = latencies;
  } else checkUntimed(checking, decisions);
  findings.checks.push('timing');
}
