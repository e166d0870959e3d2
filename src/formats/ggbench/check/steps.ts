import { firstRepeat } from '../../../model/collections.js';
import { EvidenceError } from '../../../model/errors.js';
import type { RejectedCode } from '../../../model/problems.js';
import { isLegacy, LEGACY_DEADLINE_MS, type Ledger, type Step } from '../ledger.js';

/** The clock covers encoding a PNG and handing it to the agent, which no machine does in less. */
const LEAST_MS = 0.01;
const ROUNDING_MS = 1e-6;

function faultAt({ file }: Ledger, tick: number, code: RejectedCode, cause: string): EvidenceError {
  return new EvidenceError(code, `Step ${tick} of ${file} ${cause}.`, { file, tick });
}

export function checkNonces(ledger: Ledger): void {
  const step = firstRepeat(ledger.steps, ({ nonce }) => nonce);
  if (step) throw faultAt(ledger, ledger.steps.indexOf(step), 'nonce-reused', 'has the nonce of an earlier step');
}

/** The benchmark leaves the timeout to each kind of agent, and over HTTP a slow reply can outlast it and be taken. */
export function checkTimings(ledger: Ledger): void {
  const { steps } = ledger;
  steps.forEach(({ startedNs, acceptedNs, latency_ms }, tick) => {
    const impossible = (cause: string) => faultAt(ledger, tick, 'timing-impossible', cause);
    const elapsed = Number(acceptedNs - startedNs) / 1e6;
    if (Math.abs(elapsed - latency_ms) > ROUNDING_MS) {
      throw impossible(`states ${latency_ms} ms, but its clock readings are ${elapsed} ms apart`);
    }
    if (elapsed < LEAST_MS) throw impossible(`took ${elapsed} ms, which is too short to send a frame and get a reply`);
    if (startedNs < (steps[tick - 1]?.acceptedNs ?? startedNs)) throw impossible('began before the last one ended');
  });
}

/** Each action that the game was given is the one that the agent's reply calls for. */
export function checkDecisions(ledger: Ledger): void {
  const { steps, manifest } = ledger;
  const hasDeadline = isLegacy(manifest) && manifest.mode === 'realtime';

  function dueAction({ error, answer, latency_ms }: Step, tick: number): number {
    if (error !== null) {
      if (tick === steps.length - 1) return 0;
      throw faultAt(ledger, tick, 'inconsistent', 'has an error, which ends an episode, yet more steps follow');
    }
    if (answer === undefined) {
      const cause = 'took a reply that is not exactly its nonce and an integer action';
      throw faultAt(ledger, tick, 'decisions-differ', cause);
    }
    if (answer < 0 || answer >= manifest.actions.length) {
      throw faultAt(ledger, tick, 'bad-input', `took action ${answer}, which the game does not have`);
    }
    return hasDeadline && latency_ms >= LEGACY_DEADLINE_MS ? 0 : answer;
  }

  steps.forEach((step, tick) => {
    if (step.step !== tick) throw faultAt(ledger, tick, 'inconsistent', `is numbered ${step.step}`);
    const due = dueAction(step, tick);
    if (step.applied_action !== due) {
      throw faultAt(ledger, tick, 'decisions-differ', `applied action ${step.applied_action}, where ${due} was due`);
    }
  });
}
