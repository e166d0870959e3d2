import { EvidenceError, UnscoredError } from '../../../model/errors.js';
import type { Result } from '../episode.js';
import type { MinigamesExpected } from '../read.js';

/** Bounds on wall time, from the time that is due. A game's shutdown is counted in, and a busy host falls behind. */
const soonest = (due: number) => due * 0.99 - 0.05;
const onTime = (due: number) => due * 1.1 + 5;

/** A host can stall for any length of time, so only a time that one of these clocks takes shows a relabelled pace. */
const SLOWER_CLOCKS = [6, 20];
const SHUTDOWN_SECONDS = 0.2;

/** @throws EvidenceError for a wall time that the pace or the length of the run rules out. */
export function checkSeconds({ seconds, ticks }: Result, expected: MinigamesExpected, file: string): void {
  const { pace } = expected;
  const impossible = (cause: string) =>
    new EvidenceError('timing-impossible', `${file} says that the game took ${seconds} seconds, and ${cause}.`, {
      file,
    });
  if (pace.mode === 'clock') {
    const due = ticks / pace.n;
    const clock = `${ticks} ticks at clock:${pace.n} take ${Number(due.toFixed(3))}`;
    if (seconds < soonest(due - 1 / pace.n)) throw impossible(clock);
    const slower = SLOWER_CLOCKS.find((n) => Math.abs(seconds - ticks / n) <= SHUTDOWN_SECONDS);
    if (slower && seconds > onTime(due)) throw impossible(`${clock}. Its time is that of clock:${slower}`);
  }
  if (expected.runSeconds !== null && soonest(seconds) > expected.runSeconds)
    throw impossible('the whole run took less. It may be left from an earlier run in the same folder');
}

/** A game that ran late may have given the agent more time than its settings allow, through no fault of the submitter. */
export function checkOnTime({ seconds, ticks }: Result, expected: MinigamesExpected, file: string): void {
  const { pace } = expected;
  const isClock = pace.mode === 'clock';
  const allowed = isClock ? ticks / pace.n : expected.timeouts['total-timeout'];
  if (allowed === null || seconds <= onTime(allowed)) return;
  const late = isClock ? `slower than clock:${pace.n}` : `past its total timeout of ${allowed}`;
  const message = `The game took ${seconds} seconds over ${ticks} ticks, so it ran ${late}.`;
  throw new UnscoredError('rules-differ', message, {
    file,
    hint: `Delete ${file} and resume the run, on a host with less to do.`,
  });
}
