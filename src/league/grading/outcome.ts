// What becomes of a run when verifying it fails. No failure keeps an attempt out of its agent's mean for long, none
// takes a sound sheet away, and nothing is tried often for ever.
import { errnoOf } from '../../model/errors.js';
import type { Database } from '../database/tables.js';
import { TURN } from '../runs.js';
import type { Outage } from './grader.worker.js';
import { withdraw } from './withdraw.js';
import { hasFault, isWhole, type Outcome, postpone, retryLater, type Work, waitOut } from './work.js';

/** An outcome to store, or `no-score` for an attempt's sheet that has none, or else how the work is given back. */
export type Next = Outcome | 'no-score' | ((db: Database, work: Work) => Promise<void>);

/** After this many failures, a sheet that blames the verifier is better than none. */
const FAULTS_TO_RETRY = 3;
/** Ten servers in a row have then died of it, the last two after a pause that parted it from other runs. */
const FAILURES_TO_WITHDRAW = 12;
/** An attempt that cannot be fetched, or is being verified, for this long stops waiting outside its agent's mean. */
export const LONGEST_DELAY_MS = 3600_000;

const TOO_LARGE = 'Verifying it takes more memory than the league gives one run.';
const FAILED = "Verifying it failed each time. The cause is in the log of the league's operator.";
const DEADLY = 'Each server that verified it stopped.';
const WITHDRAWN = 'Each server that verified it stopped, so the league withdrew it.';

/** Under any other rubric than its own, an attempt is no try that counts. */
export const isUncounted = ({ kind, hasSheet, rubric, ownRubric }: Work) =>
  kind === 'attempt' && !hasSheet && rubric === ownRubric;

const isLastTry = ({ failures }: Work) => failures >= FAULTS_TO_RETRY;
const isLate = ({ acceptedAt }: Work) => Date.now() - acceptedAt > LONGEST_DELAY_MS;

/** For work whose claims keep lapsing. */
export function afterDeaths(work: Work): Next {
  if (work.hasSheet) return retryLater;
  if (work.kind === 'attempt') return 'no-score';
  if (work.failures < FAILURES_TO_WITHDRAW) return postpone;
  // Withdrawing it for another rubric would take away its sheet under its own.
  return work.rubric === work.ownRubric ? (db, { run }) => withdraw(db, run, WITHDRAWN) : { refusal: DEADLY };
}

export function afterError(work: Work, error: unknown): Next {
  if (!isLastTry(work)) return postpone;
  if (work.hasSheet) return !work.isSound && work.turn === TURN.review ? postpone : retryLater;
  if (work.kind === 'attempt') return 'no-score';
  return { refusal: errnoOf(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? TOO_LARGE : FAILED };
}

/** A full disk may be anyone's doing. But one that is always full for this run is the run's. */
export function afterOutage(work: Work, { mayBeOwn }: Outage): Next {
  if (!isLate(work)) return waitOut;
  if (isUncounted(work)) return 'no-score';
  return mayBeOwn ? afterError(work, undefined) : waitOut;
}

export function afterOutcome(work: Work, outcome: Outcome): Next {
  if ('refusal' in outcome || isWhole(outcome)) return outcome;
  if (work.isSound) return isLastTry(work) ? retryLater : postpone;
  return hasFault(outcome) && !isLastTry(work) ? postpone : outcome;
}
