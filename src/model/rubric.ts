import { type Cell, compareSeeds, compareText } from './cell.js';
import { groupBy } from './collections.js';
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

/** Undefined for a game that is not held out. */
export function aliasOf(rubric: RubricFile, game: string): string | undefined {
  return rulesOf(rubric, game)?.heldOut?.alias;
}

/** What may be printed for a game: its alias if it is held out, and otherwise its name. */
export function shownName(rubric: RubricFile, game: string): string {
  return aliasOf(rubric, game) ?? game;
}

/** The alias of each held-out game, or undefined where there is none. */
export function aliasesOf(rubric: RubricFile | null): Record<string, string> | undefined {
  const aliases = (rubric ? gamesOf(rubric) : []).flatMap(([game, { heldOut }]) =>
    heldOut ? [[game, heldOut.alias]] : [],
  );
  return aliases.length > 0 ? Object.fromEntries(aliases) : undefined;
}

/**
 * The games in the rubric's order. The order of keys in its file is not frozen, so it plays no part. By default
 * held-out games come last, by alias, since a place in the alphabet would be a hint.
 */
export function gamesOf(rubric: RubricFile): [game: string, rules: GameRules][] {
  const place = (game: string) => rubric.order?.indexOf(game) ?? 0;
  const alias = ({ heldOut }: GameRules) => heldOut?.alias ?? '';
  return Object.entries(rubric.games).sort(
    ([a, ofA], [b, ofB]) => place(a) - place(b) || compareText(alias(ofA), alias(ofB)) || compareText(a, b),
  );
}

const seedRule = (rubric: RubricFile, rules: ReplayRules) => rules.seeds ?? rubric.seeds ?? ['0'];

/** How many seeds each run draws for a game. It is 0 where they are listed, or the game has none. */
export function drawsOf(rubric: RubricFile, rules: GameRules | undefined): number {
  const seeds = isReplayed(rules) ? seedRule(rubric, rules) : [];
  return 'draw' in seeds ? seeds.draw : 0;
}

/** A game that is played more than once has each trial's number, from 1, in place of a seed. */
function trialsOf({ trials = 1 }: CapturedRules): (string | null)[] {
  return trials === 1 ? [null] : Array.from({ length: trials }, (_, at) => `${at + 1}`);
}

/** Where they are drawn, they are the first that a run `drew`, and null for each that it lacks. */
export function seedsOf(rubric: RubricFile, rules: GameRules, drew: readonly Cell[] = []): (string | null)[] {
  if (!isReplayed(rules)) return trialsOf(rules);
  const seeds = seedRule(rubric, rules);
  if ('draw' in seeds) return Array.from({ length: seeds.draw }, (_, at) => drew[at]?.seed ?? null);
  return seeds.toSorted(compareSeeds);
}

/** The cells that make up a score, given those whose seeds a run `drew`. */
export function cellsOf(rubric: RubricFile, drew: readonly Cell[] = []): Cell[] {
  const byGame = groupBy(drew, ({ game }) => game);
  return gamesOf(rubric).flatMap(([game, rules]) =>
    seedsOf(rubric, rules, byGame.get(game)).map((seed) => ({ game, seed })),
  );
}

/** Whether a cell of the rubric still waits for its seed to be drawn. */
export function isUndrawn(rubric: RubricFile, { game, seed }: Cell): boolean {
  return seed === null && drawsOf(rubric, rulesOf(rubric, game)) > 0;
}
