import { episodeId } from '../model/cell.js';
import type { Secret } from '../model/generated/sheet.js';

const LETTER = '[\\p{L}\\p{N}]';
/** A shorter name may well be part of an innocent word, and taking that word out would be a hint. */
const SHORTEST_NAME_WITHIN_A_WORD = 6;

/** Matches the words in any case, and however they are joined. */
function spellingPatterns(text: string, withinWords: boolean): string[] {
  const words = text.match(new RegExp(`${LETTER}+`, 'gu'));
  const pattern = words?.join('[^\\p{L}\\p{N}]{0,3}');
  if (!pattern) return [];
  return [withinWords ? `(?<!${LETTER})${LETTER}*?${pattern}${LETTER}*` : `(?<!\\p{L})${pattern}(?!\\p{L})`];
}

/** For free text: takes out the names of held-out games, and the words that only they use. */
export function textHider(secrets: readonly Secret[]): (text: string) => string {
  const names = secrets.flatMap(({ game, titles }) => [game, ...titles]);
  const patterns = [
    ...names.flatMap((name) => spellingPatterns(name, name.length >= SHORTEST_NAME_WITHIN_A_WORD)),
    ...secrets.flatMap(({ words }) => words.flatMap((word) => spellingPatterns(word, false))),
  ];
  if (patterns.length === 0) return (text) => text;
  const any = new RegExp(patterns.sort((a, b) => b.length - a.length).join('|'), 'giu');
  return (text) => text.normalize('NFC').replace(any, '[withheld]');
}

/** Whether a path lies in the folder of a held-out game's episode. */
export function isSecretPath(secrets: readonly Secret[], path: string): boolean {
  const parts = path.split('/').flatMap((part) => [part, part.replace(/-\d+$/, '')]);
  return secrets.some(({ game }) => parts.includes(episodeId({ game, seed: null })));
}
