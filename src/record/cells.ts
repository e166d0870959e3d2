import { type Cell, parseSeed } from '../model/cell.js';
import { type OptionNamer, UsageError } from '../model/errors.js';
import { type GameRules, gamesOf, isCaptured, type Rubric, seedsOf, shownName } from '../model/rubric.js';

/** Narrows or replaces a rubric's cells. */
export interface Selection {
  games?: readonly string[];
  /** Keeps the games that have any of these tags. */
  tags?: readonly string[];
  seeds?: readonly (string | number | bigint)[];
  /** Keeps these trials, by their number from 1, of each game that keeps its own time. */
  trials?: readonly (string | number)[];
}

type Entry = [game: string, rules: GameRules];

const trialOf = (seed: string | null) => seed ?? '1';
const tagsOf = ([, rules]: Entry) => rules.tags ?? [];

function chosenGames(rubric: Rubric, { games, tags }: Selection): Entry[] {
  const all = gamesOf(rubric);
  const isNamed = (entry: Entry, name: string) => name === entry[0] || name === shownName(rubric, entry[0]);
  for (const name of games ?? []) {
    if (all.some((entry) => isNamed(entry, name))) continue;
    const known = all.map(([game]) => shownName(rubric, game)).join(', ');
    throw new UsageError(`The rubric ${rubric.name} has no game "${name}".`, {
      code: 'not-found',
      hint: `Its games are ${known}.`,
    });
  }
  for (const tag of tags ?? []) {
    if (all.some((entry) => tagsOf(entry).includes(tag))) continue;
    const known = [...new Set(all.filter(([, rules]) => !rules.heldOut).flatMap(tagsOf))].sort().join(', ');
    throw new UsageError(`No game of ${rubric.name} has the tag "${tag}".`, {
      code: 'not-found',
      hint: known ? `Its tags are ${known}.` : undefined,
    });
  }
  return all
    .filter((entry) => games?.some((name) => isNamed(entry, name)) ?? true)
    .filter((entry) => tags?.some((tag) => tagsOf(entry).includes(tag)) ?? true);
}

/** A seed that is still to be drawn is null. @throws UsageError for a game, a tag or a seed that the rubric cannot give. */
export function chooseCells(rubric: Rubric, selection: Selection): Cell[] {
  if (selection.seeds?.some((seed) => typeof seed === 'number' && seed > Number.MAX_SAFE_INTEGER)) {
    throw new UsageError('Give a seed above 2^53 as a string or a bigint, since a number would round it.');
  }
  const seeds = selection.seeds && [...new Set(selection.seeds.map((seed) => parseSeed(String(seed))))];
  const games = chosenGames(rubric, selection);
  const trials = selection.trials?.map(String);
  const offered = games.flatMap(([, rules]) => (isCaptured(rules) ? seedsOf(rubric, rules).map(trialOf) : []));
  const absent = trials?.find((trial) => !offered.includes(trial));
  if (absent !== undefined) throw new UsageError(`None of these games has a trial ${absent}.`, { code: 'not-found' });
  if (seeds && games.every(([, rules]) => isCaptured(rules))) {
    const hint = (option: OptionNamer) => `Choose among their trials with ${option('trials')}.`;
    throw new UsageError('These games have no seeds.', { hint });
  }
  const cells = games.flatMap(([game, rules]) => {
    const own = seedsOf(rubric, rules);
    const chosen = isCaptured(rules) ? own.filter((seed) => trials?.includes(trialOf(seed)) ?? true) : (seeds ?? own);
    return chosen.map((seed) => ({ game, seed }));
  });
  if (cells.length === 0) throw new UsageError('Together, the games, tags and seeds leave nothing to play.');
  return cells;
}
