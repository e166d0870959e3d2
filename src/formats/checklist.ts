import { describeError, errnoOf, ProblemError } from '../model/errors.js';
import { type Findings, type Found, noFindings } from '../model/findings.js';
import type { CheckName } from '../model/generated/sheet.js';
import type { Problem } from '../model/problems.js';
import { causeOf } from '../system/user-file.js';

/**
 * The checks of one episode, in order: a generator that yields what each has found, so that a later check can use
 * what an earlier one read. A ProblemError ends the list, and what was yielded before it stays on the sheet.
 */
export type Checklist<Result = void> = AsyncGenerator<Found, Result, undefined>;

/** Names a check that has returned, with whatever it found. */
// biome-ignore lint/suspicious/noConfusingVoidType: most checks find nothing, and only throw.
export function passed(name: CheckName, found: Found | void): Found {
  return { ...(found ?? {}), checks: [name] };
}

/** Checks, problems and notes add up. Any other finding replaces the one before it. */
function merge(findings: Findings, found: Found): Findings {
  return {
    ...findings,
    ...found,
    checks: findings.checks.concat(found.checks ?? []),
    problems: findings.problems.concat(found.problems ?? []),
    notes: findings.notes?.concat(found.notes ?? []) ?? found.notes,
  };
}

function asProblem(error: unknown): Problem {
  if (error instanceof ProblemError) return error.problem;
  const cause = errnoOf(error) ? causeOf(error) : describeError(error);
  return { code: 'verifier-fault', message: `The check could not be completed: ${cause}` };
}

/** Whatever goes wrong becomes the last problem, so that one bad episode never stops the others. */
export async function runChecklist(checklist: Checklist): Promise<Findings> {
  let findings = noFindings();
  try {
    for await (const found of checklist) findings = merge(findings, found);
    return findings;
  } catch (error) {
    return merge(findings, { problems: [asProblem(error)] });
  }
}
