import { SaveDamage } from '../damage.js';

/** What lies between the tokens of both formats that use it: spaces, and comments from `;` to the line's end. */
const BLANK = /\s+|;[^\r\n]*/y;

export function lineAt(text: string, at: number): number {
  return (
    text
      .slice(0, at)
      .replace(/\r\n/g, '\n')
      .replace(/[^\r\n]+/g, '').length + 1
  );
}

/** Reads a text from left to right, for the formats that no library reads rightly. */
export class Scanner {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly format: string,
  ) {}

  get isDone(): boolean {
    this.skipBlanks();
    return this.at === this.text.length;
  }

  /** Takes the next token if it is these characters. */
  takes(token: string): boolean {
    this.skipBlanks();
    if (!this.text.startsWith(token, this.at)) return false;
    this.at += token.length;
    return true;
  }

  /** The pattern must be sticky. */
  match(pattern: RegExp): string | undefined {
    this.skipBlanks();
    return this.advance(pattern);
  }

  /** Takes a text in double quotes, and gives it with its escapes as they are written. */
  quoted(): string | undefined {
    if (!this.takes('"')) return undefined;
    const start = this.at;
    // One pattern for the whole text would need a stack as deep as the text is long.
    for (this.advance(/[^"\\]*/y); this.text[this.at] === '\\'; this.advance(/[^"\\]*/y)) this.at += 2;
    if (this.text[this.at] !== '"') this.fail('a closing quote');
    return this.text.slice(start, this.at++);
  }

  /** @throws SaveDamage */
  fail(expected: string): never {
    const line = lineAt(this.text, this.at);
    throw new SaveDamage(`it is not ${this.format}, or is cut short: line ${line} needs ${expected}`);
  }

  private skipBlanks(): void {
    while (this.advance(BLANK));
  }

  private advance(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const token = pattern.exec(this.text)?.[0];
    this.at += token?.length ?? 0;
    return token;
  }
}

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f' };

export function unescaped(text: string): string {
  return text.replace(/\\(?:u([0-9a-fA-F]{4})|([\s\S]))/g, (_, hex: string | undefined, letter: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPES[letter] ?? letter),
  );
}
