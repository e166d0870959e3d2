import { episodeId } from '../model/cell.js';
import type { Sheet } from '../model/generated/sheet.js';
import { type GameRules, gamesOf, type Rubric } from '../model/rubric.js';

/** What must not be shown of one held-out game. */
export interface Secret {
  game: string;
  alias: string;
  /** What else it is called. */
  titles: string[];
  /** Its rungs, texts and files, less those that a public game has too. */
  words: string[];
}

/** The text of the rules that could tell which game they are for. */
function wordsOf(rules: GameRules): string[] {
  if (rules.evidence === 'replay') return [];
  const rungs = rules.ladder.map(({ name }) => name);
  if (rules.evidence === 'saves') return rungs;
  const screens = Object.values(rules.screens).flatMap(({ like, text }) => [like, text]);
  return [...rungs, ...screens, ...rules.ladder.flatMap(({ reads }) => reads?.text ?? [])];
}

function secretsAmong(games: (Omit<Secret, 'alias'> & { alias: string | undefined })[]): Secret[] {
  const open = games.filter(({ alias }) => alias === undefined).flatMap(({ game, words }) => [game, ...words]);
  const known = new Set(open.map((word) => word.toLowerCase()));
  const isSecret = (word: string) => !known.has(word.toLowerCase()) && /\p{L}/u.test(word);
  return games.flatMap(({ alias, words, ...names }) =>
    alias === undefined ? [] : [{ ...names, alias, words: words.filter(isSecret) }],
  );
}

export function secretsOfRubric(rubric: Rubric): Secret[] {
  return secretsAmong(
    gamesOf(rubric).map(([game, rules]) => ({
      game,
      alias: rules.heldOut?.alias,
      titles: rules.title ? [rules.title] : [],
      words: wordsOf(rules),
    })),
  );
}

/** The secrets that a sheet made with `--reveal` shows. */
export function secretsOfSheet({ games, episodes }: Sheet): Secret[] {
  const rungsOf = (name: string) =>
    episodes.flatMap(({ game, ladder = [] }) => (game === name ? ladder.map((rung) => rung.name) : []));
  if (games.every(({ alias }) => alias === undefined)) return [];
  return secretsAmong(games.map(({ game, alias }) => ({ game, alias, titles: [], words: rungsOf(game) })));
}

const WORD_CHARACTER = '[\\p{L}\\p{N}]';

/** Matches the words in any case, and however they are joined. A short one must stand alone. */
function spellingsOf(text: string, wholeWord: boolean): string {
  const pattern = (text.match(new RegExp(`${WORD_CHARACTER}+`, 'gu')) ?? []).join('[^\\p{L}\\p{N}]{0,3}');
  return pattern && (wholeWord || text.length < 4) ? `(?<!${WORD_CHARACTER})${pattern}(?!${WORD_CHARACTER})` : pattern;
}

/** For free text: puts a held-out game's alias for its name, and takes out the words that only it uses. */
export function textHider(secrets: readonly Secret[]): (text: string) => string {
  const swaps = secrets
    .flatMap(({ game, alias, titles, words }) => [
      ...[game, ...titles].map((name) => ({ length: name.length, pattern: spellingsOf(name, false), by: alias })),
      ...words.map((word) => ({ length: word.length, pattern: spellingsOf(word, true), by: '[withheld]' })),
    ])
    .filter(({ pattern }) => pattern !== '')
    .sort((a, b) => b.length - a.length);
  if (swaps.length === 0) return (text) => text;
  const any = new RegExp(swaps.map(({ pattern }) => `(${pattern})`).join('|'), 'giu');
  return (text) =>
    text
      .normalize('NFC')
      .replace(any, (_, ...groups) => swaps[groups.findIndex((group) => group !== undefined)]?.by ?? '');
}

/** Whether a path lies in the folder of a held-out game's episode. */
export function isSecretPath(secrets: readonly Secret[], path: string): boolean {
  const parts = path.split('/').flatMap((part) => [part, part.replace(/-\d+$/, '')]);
  return secrets.some(({ game }) => parts.includes(episodeId({ game, seed: null })));
}
