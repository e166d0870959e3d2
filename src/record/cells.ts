import { type Cell, parseSeed } from '../model/cell.js';
import type { LiveEngine } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import { type GameRules, gamesOf, type Rubric, rulesOf, seedsOf, shownName } from '../model/rubric.js';
import { withholding } from '../model/withheld.js';
import { type CellSpec, HOSTS } from './hosts/table.js';

/** Narrows or replaces a rubric's cells. */
export interface Selection {
  games?: readonly string[];
  /** Keeps the games that have any of these tags. */
  tags?: readonly string[];
  seeds?: readonly (string | number | bigint)[];
}

type Entry = [game: string, rules: GameRules];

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
  const cells = chosenGames(rubric, selection).flatMap(([game, rules]) =>
    (seeds ?? seedsOf(rubric, rules)).map((seed) => ({ game, seed })),
  );
  if (cells.length === 0) throw new UsageError('Together, the games, tags and seeds leave nothing to play.');
  return cells;
}

/** @throws UsageError unless a host can play the cell as the rubric asks. */
export async function planCell(rubric: Rubric, cell: Cell, own?: LiveEngine): Promise<CellSpec> {
  const rules = rulesOf(rubric, cell.game);
  for (const host of Object.values(HOSTS)) {
    const spec = rules && (await withholding(rules.heldOut?.alias, () => host.plan(cell, rules, own)));
    if (spec) return spec;
  }
  throw new UsageError(
    `${shownName(rubric, cell.game)} is not a game that an engine can replay, and the rubric does not say how to launch it.`,
    {
      hint: (option) => `Use \`tickproof capture\` for it, or leave it out with ${option('games')}.`,
    },
  );
}
