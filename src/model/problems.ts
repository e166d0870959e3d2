import type { ProblemCode } from './generated/sheet.js';

export type { ProblemCode };
export type Verdict = 'verified' | 'rejected' | 'unscored' | 'needs-review';

/** The evidence contradicts itself, its seal or the replay. */
const REJECTED = {
  'seal-missing': 'A seal is missing.',
  'seal-invalid': 'A seal does not hold.',
  'signer-untrusted': 'The signer is not in the trust file.',
  'file-changed': 'A sealed file was changed.',
  'file-missing': 'A file that the evidence lists is gone.',
  'file-unlisted': 'There is a file that the evidence does not list.',
  malformed: 'A file does not follow its format.',
  'too-large': 'A stated limit was passed.',
  inconsistent: 'Two parts of the evidence disagree.',
  'wrong-run': 'The episode was sealed for another run or cell.',
  'duplicate-cell': 'Two episodes fill one cell.',
  'chain-broken': 'The hash chain is broken.',
  'bad-input': 'An input is not one that the game takes.',
  'pace-violated': 'The inputs do not fit the pace.',
  'timing-impossible': 'The recorded times cannot be true.',
  'nonce-reused': 'A nonce is used twice.',
  'decisions-differ': "The agent's decisions do not match the inputs.",
  'frame-differs': 'A frame differs from the replay.',
  'reward-differs': 'A reward differs from the replay.',
  'outcome-differs': 'The outcome differs from the replay.',
  'video-damaged': 'The recording does not match its chunk table.',
  'video-differs': 'The recording does not show the replayed game.',
  'review-rejected': 'A reviewer rejected the episode.',
} as const;

/** It cannot be judged. This is never a zero. */
const UNSCORED = {
  'not-played': 'The cell was not played.',
  'not-checked': 'The episode was not among those asked for.',
  'still-open': 'The episode was started and not finished.',
  'setup-failed': 'The game or the agent could not be started.',
  'rules-differ': "The episode was not played under the rubric's rules.",
  'evidence-missing': 'The evidence that the rubric asks for was never made.',
  'video-blank': 'The recording is blank.',
  'save-unreadable': 'A save file cannot be read.',
  'engine-missing': 'The engine is not installed.',
  'engine-version': 'The engine is of another version.',
  'engine-failed': 'The engine failed.',
  'engine-unstable': 'The engine disagrees with itself.',
  'tool-missing': 'A system tool is not installed.',
  'verifier-fault': 'The check could not be completed.',
} as const;

/** The evidence is whole but ambiguous. */
const NEEDS_REVIEW = {
  'screen-ambiguous': 'A result screen reads both ways.',
  'win-unconfirmed': 'A likely win could not be confirmed.',
  'progress-in-gap': 'Progress appeared during an interruption.',
  'cheat-sign': 'The save or the inputs show a sign of cheating.',
  'save-ambiguous': 'The saves do not tell one story.',
  'reviews-disagree': 'Two reviews disagree.',
} as const;

export type RejectedCode = keyof typeof REJECTED;
export type UnscoredCode = keyof typeof UNSCORED;

/** What each code means, in words that give nothing away about a held-out game. */
export const MEANINGS: Readonly<Record<ProblemCode, string>> = { ...REJECTED, ...UNSCORED, ...NEEDS_REVIEW };

/** Where in the evidence a problem lies. `file` is a path from the root of the run. */
export interface Place {
  tick?: number;
  seconds?: number;
  file?: string;
}

export interface ProblemDetails extends Place {
  /** What to do about it. A sheet gives it after the cause. */
  hint?: string;
}

export interface Problem extends ProblemDetails {
  code: ProblemCode;
  /** The cause. It never holds a path of the verifying machine. */
  message: string;
}

/** A problem as a sheet stores it, with the hint in its message. */
export function withHintInMessage({ hint, ...problem }: Problem): Problem {
  return hint === undefined ? problem : { ...problem, message: `${problem.message} ${hint}` };
}

/** The one place where problems become a verdict. */
export function verdictOf(problems: readonly Pick<Problem, 'code'>[]): Verdict {
  if (problems.some(({ code }) => code in REJECTED)) return 'rejected';
  if (problems.some(({ code }) => code in UNSCORED)) return 'unscored';
  return problems.length > 0 ? 'needs-review' : 'verified';
}

const BROKEN_SEAL: ProblemCode[] = [
  'seal-missing',
  'seal-invalid',
  'file-changed',
  'file-missing',
  'file-unlisted',
  'wrong-run',
];

/** Whether the files are not the ones that were sealed or listed, whatever they hold. */
export function breaksSeal({ code }: Pick<Problem, 'code'>): boolean {
  return BROKEN_SEAL.includes(code);
}
