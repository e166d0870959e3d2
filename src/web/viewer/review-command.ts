/** The parts of a `review` command that do not depend on the decision. */
export interface ReviewCall {
  /** The words before the decision, and after the reason. */
  before: string[];
  after: string[];
  /** The rungs at which the episode can be settled, `none` first. Empty where it can only be rejected. */
  rungs: string[];
}

const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu;

/** One word for a POSIX shell. What a terminal would obey is written as bytes, so the command is safe to print. */
export function shellWord(word: string): string {
  if (/^[\w./][\w./:=@%+,-]*$|^--[a-z-]+$/.test(word)) return word;
  const bytes = (text: string) =>
    [...new TextEncoder().encode(text)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`);
  return `'${word.replaceAll("'", "'\\''").replace(UNPRINTABLE, (text) => `'$'${bytes(text).join('')}''`)}'`;
}

const flag = (name: string) => `--${name}`;

/** A flag and its value, joined where the value could be taken for another flag. */
export function flagWords(name: string, value: string | number | undefined): string[] {
  if (value === undefined) return [];
  return `${value}`.startsWith('-') ? [`${flag(name)}=${value}`] : [flag(name), `${value}`];
}

/**
 * The whole command. A `rung` of null rejects the episode. `review` refuses an empty reason, so a command that is
 * copied in haste signs nothing.
 */
export function reviewCommand({ before, after }: ReviewCall, rung: string | null, reason = ''): string {
  const decision = rung === null ? [flag('reject')] : flagWords('rung', rung);
  return [...before, ...decision, ...flagWords('reason', reason), ...after].map(shellWord).join(' ');
}
