import { LIVE_ENGINES } from '../formats/engines.js';
import type { Cell } from '../model/cell.js';
import { episodeId, parseSeed } from '../model/cell.js';
import type { LiveEngine } from '../model/engine.js';
import { messageOf, UsageError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { type GameRules, gamesOf, type Rubric, rulesOf, seedsOf, shownName } from '../model/rubric.js';
import type { Fixture } from './match.js';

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
    throw new UsageError(`The rubric ${rubric.name} has no game "${name}". Its games are ${known}.`);
  }
  for (const tag of tags ?? []) {
    if (all.some((entry) => tagsOf(entry).includes(tag))) continue;
    const known = [...new Set(all.filter(([, rules]) => !rules.heldOut).flatMap(tagsOf))].sort().join(', ');
    throw new UsageError(`No game of ${rubric.name} has the tag "${tag}".${known && ` Its tags are ${known}.`}`);
  }
  return all
    .filter((entry) => games?.some((name) => isNamed(entry, name)) ?? true)
    .filter((entry) => tags?.some((tag) => tagsOf(entry).includes(tag)) ?? true);
}

/** @throws UsageError for a game, a tag or a seed that the rubric cannot give. */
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

/** `own` is an engine of the caller's, which goes before a built-in one of its name. */
export async function liveEngine(name: string, own?: LiveEngine): Promise<LiveEngine> {
  const live = own?.name === name ? own : await LIVE_ENGINES.get(name)?.();
  if (live) return live;
  const known = [...LIVE_ENGINES.keys(), ...(own ? [own.name] : [])].join(' and ');
  throw new UsageError(
    `The rubric asks for the ${name} engine, and the recorder has only ${known}. A TypeScript engine can be given to the library's \`record\`.`,
  );
}

/** @throws UsageError unless the engine can play the cell as the rubric asks. */
export async function fixtureOf(rubric: Rubric, { game, seed }: Cell, own?: LiveEngine): Promise<Fixture> {
  const rules = rulesOf(rubric, game);
  if (rules?.evidence !== 'replay' || seed === null) {
    throw new UsageError(
      `${game} is not a game that an engine can replay. Use \`tickproof capture\` for it, or leave it out with --games.`,
    );
  }
  const { engine, version, limitTicks } = rules;
  const live = await liveEngine(engine, own);
  const info = Object.hasOwn(live.games, game) ? live.games[game] : undefined;
  if (info?.version !== version) {
    const has = info ? `version ${info.version}` : 'no such game';
    throw new UsageError(`The rubric asks for version ${version} of ${game}, and the ${engine} engine has ${has}.`);
  }
  if (limitTicks > LIMITS.ticks) throw new UsageError(`${game} allows more than ${LIMITS.ticks} ticks.`);
  try {
    live.start(game, seed, limitTicks);
  } catch (error) {
    throw new UsageError(`Cannot play ${episodeId({ game, seed })}: ${messageOf(error)}`, { cause: error });
  }
  return { engine, game, seed, version, limitTicks, frameDigest: rules.frameDigest ?? live.frameDigest };
}
