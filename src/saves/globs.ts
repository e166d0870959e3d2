import picomatch from 'picomatch';
import { compareText } from '../model/cell.js';
import type { SaveRules } from '../model/rubric.js';
import type { Reading } from './formats/format.js';
import { SAVE_FORMATS } from './formats/table.js';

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
  reading: Reading;
  /** The path of the file that may hold some of its values. */
  companion: string | undefined;
  /** Null for a file that all players share. */
  player: string | null;
}

/** Tells which kinds a path in a save is of. Most are of none. */
export function fileMatcher(rules: SaveRules): (path: string) => FileMatch[] {
  const kinds = Object.entries(rules.files)
    .sort(([a], [b]) => compareText(a, b))
    .map(([kind, reading]) => ({ kind, reading, patterns: reading.globs.map(compileGlob) }));
  return (path) =>
    kinds.flatMap(({ kind, reading, patterns }) => {
      const found = patterns.find((pattern) => pattern.test(path))?.exec(path);
      if (!found) return [];
      const ending = SAVE_FORMATS.get(reading.format)?.companion;
      return { kind, reading, companion: ending && path + ending, player: found.groups?.player ?? null };
    });
}

/** Tells whether a path is to be sealed: a file of some kind, or the companion of one. */
export function sealedMatcher(rules: SaveRules): (path: string) => boolean {
  const patterns = Object.values(rules.files).flatMap(({ format, globs }) => {
    const ending = SAVE_FORMATS.get(format)?.companion;
    return [...globs, ...(ending ? globs.map((glob) => glob + ending) : [])].map(compileGlob);
  });
  return (path) => patterns.some((pattern) => pattern.test(path));
}

/** Matches the paths that a glob leads through, of those whose last part is `wanted`. */
function leadingMatcher(rules: SaveRules, wanted: (part: string) => boolean): (path: string) => boolean {
  const patterns = globsOf(rules).flatMap((glob) => {
    const parts = glob.split('/');
    const folders = parts.at(-1) === '**' ? parts : parts.slice(0, -1);
    return folders.flatMap((part, last) => (wanted(part) ? compileGlob(parts.slice(0, last + 1).join('/')) : []));
  });
  return (path) => patterns.some((pattern) => pattern.test(path));
}

/** Tells whether a folder can hold a named file, so that the bulk of a world is never listed. */
export function folderMatcher(rules: SaveRules): (path: string) => boolean {
  return leadingMatcher(rules, () => true);
}

/** Tells whether a glob leads into a file, as a zip. It must spell the file's ending, so that `*` opens no backup. */
export function zipMatcher(rules: SaveRules): (path: string) => boolean {
  return leadingMatcher(rules, (part) => /.\.\w+$/.test(part));
}
