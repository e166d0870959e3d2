import { basename, extname } from 'node:path';
import { parse } from 'shell-quote';

const SCRIPT = /^[^=:]+\.(py|[cm]?[jt]s|sh|rb|pl|jar|lua)$/;

/** None where the line is beyond the parser. The shell is the judge of it. */
function wordsOf(command: string): string[] {
  try {
    return parse(command).filter((word) => typeof word === 'string');
  } catch {
    return [];
  }
}

/** What a line for the shell runs, as far as its words show. */
export function partsOfCommand(command: string): { program?: string; scripts: string[]; module?: string } {
  const words = wordsOf(command).filter((word) => !/^\w+=/.test(word));
  const module = /^python/.test(basename(words[0] ?? '')) && words[1] === '-m' ? words[2] : undefined;
  return { program: words[0], scripts: words.filter((word) => SCRIPT.test(word)), module };
}

/** A name for the sheet: that of the script or program, and never its arguments, which may hold a secret. */
export function nameOfCommand(command: string): string {
  const { program = '', scripts, module } = partsOfCommand(command);
  const script = scripts.at(-1);
  return (script ? basename(script, extname(script)) : (module ?? basename(program))) || 'agent';
}
