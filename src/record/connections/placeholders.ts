/** What closes the quotes or the nested command that a piece of text opens. */
const CLOSERS: Record<string, string> = { "'": "'", '"': '"', '`': '`', '$(': ')', '(': ')' };

/**
 * Turns each `{name}` in a line for the shell into a reference to its variable, quoted for where it stands. The value
 * is never part of the line, so the shell neither splits it nor runs it.
 */
export function fillPlaceholders(command: string, variables: Record<string, string>): string {
  const open: string[] = [];
  return command.replace(/\\?(?:\$\(|\$?\{[a-z-]+\}|["'`()])|\\\\/g, (piece) => {
    const closer = open.at(-1);
    const [, before = '', name = ''] = /^(.*)\{(.+)\}$/.exec(piece) ?? [];
    // `${task}` is the shell's own, and `\{task}` is escaped.
    if (before === '' && Object.hasOwn(variables, name)) {
      const reference = `\${${variables[name]}}`;
      return closer === '"' ? reference : closer === "'" ? `'"${reference}"'` : `"${reference}"`;
    }
    // Within single quotes a backslash escapes nothing.
    if (closer === "'" ? piece.endsWith("'") : piece === closer) open.pop();
    else if (closer !== "'" && !(closer === '"' && /^['(]$/.test(piece))) open.push(...(CLOSERS[piece] ?? ''));
    return piece;
  });
}
