import picomatch from 'picomatch';
import { compareText } from '../model/cell.js';
import type { SaveRules } from '../model/rubric.js';

/** In a glob, matches as `*` does, and says whose file it is. */
export const PLAYER = '<player>';

/** Only `*`, `?`, `**` and `<player>` are special, so that `Slot [1] (copy).json` means itself. */
export function compileGlob(glob: string): RegExp {
  const escaped = glob
    .normalize('NFC')
    .replace(/[()[\]{}!+@|^$"]/g, '\\$&')
    .replace(PLAYER, '(?<player>[^/]+)');
  return picomatch.makeRe(escaped, { dot: true, windows: false, fastpaths: false, literalBrackets: false });
}

/** Every glob of the rules. A recorder seals them as `saves.globs`. */
export function globsOf(rules: SaveRules): string[] {
  return [...new Set(Object.values(rules.files).flatMap(({ globs }) => globs))].sort();
}

/** A file of a save, as one of the kinds that the rules name. */
export interface FileMatch {
  kind: string;
  format: string;
  /** Null for a file that all players share. */
  player: string | null;
}

/** Tells which kinds a path in a save is of. Most are of none. */
export function fileMatcher(rules: SaveRules): (path: string) => FileMatch[] {
  const kinds = Object.entries(rules.files)
    .sort(([a], [b]) => compareText(a, b))
    .map(([kind, { format, globs }]) => ({ kind, format, patterns: globs.map(compileGlob) }));
  return (path) =>
    kinds.flatMap(({ kind, format, patterns }) => {
      const found = patterns.find((pattern) => pattern.test(path))?.exec(path);
      return found ? [{ kind, format, player: found.groups?.player ?? null }] : [];
    });
}

/** Tells whether a folder can hold a named file, so that the bulk of a world is never listed. */
export function folderMatcher(rules: SaveRules): (path: string) => boolean {
  const patterns = globsOf(rules).flatMap((glob) => {
    const parts = glob.split('/');
    const folders = parts.at(-1) === '**' ? parts : parts.slice(0, -1);
    return folders.map((_, last) => compileGlob(parts.slice(0, last + 1).join('/')));
  });
  return (path) => patterns.some((pattern) => pattern.test(path));
}
