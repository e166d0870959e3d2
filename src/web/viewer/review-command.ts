/** The parts of a `review` command that do not depend on the decision. */
export interface ReviewCall {
  /** The shell that it is quoted for. The default is a POSIX one. */
  shell?: 'powershell';
  /** The words before the decision, and after the reason. */
  before: string[];
  after: string[];
  /** The rungs at which the episode can be settled, `none` first. Empty where it can only be rejected. */
  rungs: string[];
  /** It waits for a rung. */
  isOpen: boolean;
  /** The checks verified it, so a rung overrules theirs. */
  corrects: boolean;
  /** With its earlier reviews set aside, the checks' own verdict would settle it. */
  canTakeBack: boolean;
  /** The reviews that the new one replaces. */
  earlier: { file: string; summary: string }[];
}

export type Decision = { rung: string } | 'reject' | 'take-back';

const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu;

/** One word for a POSIX shell. What a terminal would obey is written as bytes, so the command is safe to print. */
export function shellWord(word: string): string {
  if (/^[\w./][\w./:=@%+,-]*$|^--[a-z-]+$/.test(word)) return word;
  const bytes = (text: string) =>
    [...new TextEncoder().encode(text)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`);
  return `'${word.replaceAll("'", "'\\''").replace(UNPRINTABLE, (text) => `'$'${bytes(text).join('')}''`)}'`;
}

/** The same for PowerShell, which also takes curly quotes for straight ones. */
export function powerShellWord(word: string): string {
  if (/^[\w./][\w./:=%+-]*$|^--[a-z-]+$/.test(word)) return word;
  const characters = (text: string) => [...text].map((each) => `$([char]${each.charCodeAt(0)})`).join('');
  return `"${word.replace(/[`$"\u201c-\u201e]/g, '`$&').replace(UNPRINTABLE, characters)}"`;
}

const flag = (name: string) => `--${name}`;

/** A flag and its value, joined where the value could be taken for another flag. */
export function flagWords(name: string, value: string | number | undefined): string[] {
  if (value === undefined) return [];
  return `${value}`.startsWith('-') ? [`${flag(name)}=${value}`] : [flag(name), `${value}`];
}

export function firstDecision({ isOpen }: ReviewCall): Decision {
  return isOpen ? { rung: 'RUNG' } : 'reject';
}

function decisionWords({ corrects }: ReviewCall, decision: Decision): string[] {
  if (decision === 'reject') return [flag('reject')];
  if (decision === 'take-back') return flagWords('rung', 'none');
  return [...flagWords('rung', decision.rung), ...(corrects ? [flag('correct')] : [])];
}

/** The whole command. `review` refuses an empty reason, so a command that is copied in haste signs nothing. */
export function reviewCommand(call: ReviewCall, decision = firstDecision(call), reason = ''): string {
  const replaces = call.earlier.flatMap(({ file }) => flagWords('replaces', file));
  const words = [...call.before, ...decisionWords(call, decision), ...flagWords('reason', reason), ...replaces];
  return [...words, ...call.after].map(call.shell === 'powershell' ? powerShellWord : shellWord).join(' ');
}
