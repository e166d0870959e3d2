import { collectProblem } from '../model/errors.js';
import type { Sighting } from '../model/generated/audit.js';
import type { Rung } from '../model/generated/sheet.js';
import { type Problem, type Verdict, verdictOf } from '../model/problems.js';
import type { CapturedRules, Screenshots } from '../model/rubric.js';
import type { CapturedEpisode } from './kind.js';
import { capturedKindOf } from './table.js';

/** What `verify` would make of the evidence, were it imported under these rules. */
export interface DraftGrade {
  verdict: Verdict;
  /** From 0 to 1. Null where there is none. */
  score: number | null;
  problems: Pick<Problem, 'code' | 'message' | 'seconds'>[];
  ladder: Rung[];
  /** Of a recording: its length, and each result and discarded candidate in order of time. */
  seconds?: number;
  sightings?: Sighting[];
}

export async function gradeDraft(
  episode: CapturedEpisode,
  rules: CapturedRules,
  screenshots: Screenshots,
): Promise<DraftGrade> {
  const problems: Problem[] = [];
  const found = await collectProblem(problems, () => capturedKindOf(rules).grade(episode, rules, screenshots));
  problems.push(...(found?.problems ?? []));
  return {
    verdict: verdictOf(problems),
    score: found?.score ?? null,
    // Their hints and files are about a sealed run, and there is none.
    problems: problems.map(({ code, message, seconds }) => ({ code, message, seconds })),
    ladder: found?.ladder ?? [],
    seconds: found?.video?.seconds,
    sightings: found?.sightings,
  };
}
