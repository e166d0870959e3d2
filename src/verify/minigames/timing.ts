import type { Result } from '../../evidence/minigames/episode.js';
import type { MinigamesExpected } from '../../evidence/minigames/read.js';
import { EvidenceError, UnscoredError } from '../../model/errors.js';
import type { Pace } from '../../model/pace.js';

/** Bounds on wall time, from the time that is due. A game's shutdown is counted in, and a busy host falls behind. */
const soonest = (due: number) => due * 0.99 - 0.05;
const onTime = (due: number) => due * 1.1 + 5;
const latest = (due: number) => due * 1.5 + 12;

/** @throws EvidenceError for a wall time that the pace, the timeout or the length of the run rules out. */
export function checkSeconds({ seconds, ticks }: Result, pace: Pace, expected: MinigamesExpected, file: string): void {
  const impossible = (cause: string) =>
    new EvidenceError('timing-impossible', `${file} says that the game took ${seconds} seconds, and ${cause}.`, {
      file,
    });
  const { runSeconds, timeouts } = expected;
  const timeout = timeouts['total-timeout'];
  const due = ticks / pace.n;
  const clock = `${ticks} ticks at clock:${pace.n} take ${Number(due.toFixed(3))}`;

  if (pace.mode === 'clock' && (seconds < soonest(due - 1 / pace.n) || seconds > latest(due))) throw impossible(clock);
  if (timeout !== null && seconds > latest(timeout)) throw impossible(`the total timeout is ${timeout}`);
  if (runSeconds !== null && soonest(seconds) > runSeconds)
    throw impossible('the whole run took less. It may be left from an earlier run in the same folder');
}

/** A clock that ran slow gave the agent more time than its pace allows, through no proven fault of the submitter. */
export function checkClockKeptUp({ seconds, ticks }: Result, pace: Pace, file: string): void {
  if (pace.mode !== 'clock' || seconds <= onTime(ticks / pace.n)) return;
  const message = `The game took ${seconds} seconds over ${ticks} ticks, so it ran slower than clock:${pace.n}. Play it again on a host with less to do.`;
  throw new UnscoredError('rules-differ', message, { file });
}
