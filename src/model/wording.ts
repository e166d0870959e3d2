/** `1 game`, `12 games`. */
export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? '' : 's'}`;
}

/** The start of a list, and how many more there are. */
export function firstFew(items: readonly string[], most = 5): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}

/** The first `most` characters, and a mark where there were more. */
export function clip(text: string, most: number, mark = '…'): string {
  return text.length > most ? text.slice(0, most) + mark : text;
}

/** H:MM:SS.mmm, which names one frame of any recording. */
export function exactTime(milliseconds: number): string {
  const whole = Math.round(milliseconds);
  const part = (size: number, wrap: number, digits = 2) => `${Math.floor(whole / size) % wrap}`.padStart(digits, '0');
  return `${Math.floor(whole / 3_600_000)}:${part(60_000, 60)}:${part(1000, 60)}.${part(1, 1000, 3)}`;
}

/** H:MM:SS.s. It is rounded up, so that an audit at that time shows a screen that had just appeared. */
export function clockTime(seconds: number): string {
  const tenths = Math.ceil(Math.round(seconds * 1000) / 100);
  return exactTime(tenths * 100).slice(0, -2);
}

/** With at most that many decimals, and no zeros at the end. */
export function rounded(value: number, decimals = 3): string {
  return String(Number(value.toFixed(decimals)));
}

export function millisecondsText(value: number): string {
  return `${rounded(value, 1)} ms`;
}

/** Text that a terminal shows and does not obey: controls and direction marks become visible escapes. */
export function plainText(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
