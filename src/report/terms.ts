import type { Board, ReportRun } from '../model/generated/report.js';
import { parsePace } from '../model/pace.js';
import { count } from '../model/wording.js';

export type Term = [term: string, meaning: string];

export const CLASS_MEANINGS: Record<Board['class'], string> = {
  official: 'A listed recorder witnessed the play, and a listed verifier sealed the score.',
  provisional: 'Each of these lacks something that an official score has, such as a listed witness or verifier.',
  human: "A person's play is a baseline, and is never ranked among agents.",
  simulated: "A built-in agent plays in simulated time and may see the game's state, so it is never ranked.",
};

export function paceMeaning(pace: string): string {
  const { mode, n } = parsePace(pace);
  return mode === 'ticks'
    ? `The game waits for the agent, then moves ${count(n, 'tick')}, so thinking is free.`
    : `The game moves ${count(n, 'tick')} a second, and never waits for the agent.`;
}

export const paceTerms = (paces: readonly (string | null)[]): Term[] =>
  [...new Set(paces)].flatMap((pace): Term[] => (pace === null ? [] : [[pace, paceMeaning(pace)]]));

export const HELD_OUT_MEANING =
  'A held-out game is kept secret, so that no agent can be tuned to it. It goes by an alias, and has no public replay.';

const RUN_TERMS = {
  '95% interval': [
    ({ interval }) => interval !== null,
    'Where the score would probably fall on other seeds or trials. Scores whose intervals overlap may not truly differ.',
  ],
  Weighted: [
    ({ weightedScore }) => weightedScore !== null,
    'The score blended with speed, as p95 measures it, in the shares that the rubric sets. It never changes a rank.',
  ],
  p50: [({ latency }) => latency !== null, "The agent's median time from a picture to its answer."],
  p95: [({ latency }) => latency !== null, 'The agent answered 95% of its pictures within this time.'],
  Cost: [
    ({ cost }) => cost !== null,
    'What the model\'s requests cost at frozen prices. "At least" means that some could not be priced.',
  ],
  Gap: [
    ({ gap }) => gap !== null,
    'The score on public games less that on their held-out counterparts, out of 100. A large gap suggests tuning.',
  ],
  Runs: [() => true, 'How many runs the agent has at this rubric and pace, those with no score included.'],
  Entrant: [
    ({ entrant }) => entrant !== undefined,
    "Who entered the agent in a league, and how many attempts they have made under all names. The agent's score is the mean of all its attempts, and one with no score counts as 0.",
  ],
  Reviewed: [({ reviewed }) => reviewed > 0, "How many episodes a reviewer's signed decision settled."],
  Trust: [
    () => true,
    'Attested: a listed recorder witnessed the run. Self-signed: it is sealed, with no such witness. Unsigned: it has no seal.',
  ],
} satisfies Record<string, [appliesTo: (run: ReportRun) => boolean, meaning: string]>;

type RunTerm = keyof typeof RUN_TERMS;

/** Those of the terms that any of these runs has a figure for. */
export function runTerms(runs: readonly ReportRun[], terms = Object.keys(RUN_TERMS) as RunTerm[]): Term[] {
  return terms.filter((term) => runs.some(RUN_TERMS[term][0])).map((term) => [term, RUN_TERMS[term][1]]);
}
