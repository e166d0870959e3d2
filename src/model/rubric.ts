import { type Cell, compareSeeds, compareText } from './cell.js';
import type { RubricFile } from './generated/rubric.js';
import type { ReplayRules } from './generated/rubric-replay.js';
import type { SaveRules } from './generated/rubric-saves.js';
import type { VideoRules } from './generated/rubric-video.js';

export type { ReplayRules, RubricFile, SaveRules, VideoRules };
/** The rules of a game that keeps its own time, and so is captured. */
export type CapturedRules = VideoRules | SaveRules;
export type GameRules = ReplayRules | CapturedRules;

/** A frozen rubric whose digest and screenshots have been checked. */
export interface Rubric extends RubricFile {
  digest: string;
}

/** A rubric's screenshots in base64, by the path that the rubric gives. */
export type Screenshots = Record<string, string>;

export interface LoadedRubric {
  rubric: Rubric;
  builtIn: boolean;
  screenshots: Screenshots;
}

export function rulesOf(rubric: RubricFile, game: string): GameRules | undefined {
  return Object.hasOwn(rubric.games, game) ? rubric.games[game] : undefined;
}

export function isReplayed(rules: GameRules | null | undefined): rules is ReplayRules {
  return rules?.evidence === 'replay';
}

export function isCaptured(rules: GameRules | null | undefined): rules is CapturedRules {
  return Boolean(rules) && !isReplayed(rules);
}

/** What may be printed for a game: its alias if it is held out, and otherwise its name. */
export function shownName(rubric: RubricFile, game: string): string {
  return rulesOf(rubric, game)?.heldOut?.alias ?? game;
}

/** The games in the rubric's order. The order of keys in its file is not frozen, so it plays no part. */
export function gamesOf(rubric: RubricFile): [game: string, rules: GameRules][] {
  const place = (game: string) => rubric.order?.indexOf(game) ?? 0;
  return Object.entries(rubric.games).sort(([a], [b]) => place(a) - place(b) || compareText(a, b));
}

export function seedsOf(rubric: RubricFile, rules: GameRules): (string | null)[] {
  return isReplayed(rules) ? (rules.seeds ?? rubric.seeds ?? ['0']).toSorted(compareSeeds) : [null];
}

export function cellsOf(rubric: RubricFile): Cell[] {
  return gamesOf(rubric).flatMap(([game, rules]) => seedsOf(rubric, rules).map((seed) => ({ game, seed })));
}
