// Changes to a rubric in the making. Each works in place, on a copy that the caller has made.
import type { GameRules, RubricFile, VideoRules } from '../../model/rubric.js';

export type Screen = VideoRules['screens'][string];
export type Rung = VideoRules['ladder'][number];
export type Reads = NonNullable<Rung['reads']>;
export type LineKind = 'text' | 'like' | 'number';

/** A region that can be drawn: a screen's header, a sample of its digits, or the line that a rung reads. */
export type Focus = { screen: string; sample?: number } | { rung: number };

export const GAME_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_./-]{0,99}$/u;
const FIRST_BUDGET_SECONDS = 600;

export const undrawn = () => [0, 0, 0, 0];
export const isDrawn = ([, , width = 0, height = 0]: readonly number[]) => width > 0 && height > 0;
export const isFilmed = (rules: GameRules | undefined): rules is VideoRules => rules?.evidence === 'video';

export const filmedGames = ({ games }: RubricFile) => Object.keys(games).filter((game) => isFilmed(games[game]));

export function lineKind({ reads }: Rung): LineKind | undefined {
  return (['text', 'like', 'number'] as const).find((kind) => reads?.[kind] !== undefined);
}

export function screenOf({ screens }: VideoRules, name: string): Screen | undefined {
  return Object.hasOwn(screens, name) ? screens[name] : undefined;
}

export function freeName(stem: string, taken: readonly string[]): string {
  for (let n = 1; ; n++) {
    const name = n === 1 ? stem : `${stem}-${n}`;
    if (!taken.includes(name)) return name;
  }
}

function withKeyRenamed<Value>(object: Record<string, Value>, from: string, to: string): Record<string, Value> {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key === from ? to : key, value]));
}

export function addGame(rubric: RubricFile, game: string): void {
  rubric.games[game] = { evidence: 'video', budgetSeconds: FIRST_BUDGET_SECONDS, screens: {}, ladder: [] };
  rubric.order?.push(game);
}

export function removeGame(rubric: RubricFile, game: string): void {
  delete rubric.games[game];
  if (rubric.order) rubric.order = rubric.order.filter((each) => each !== game);
}

/** A rubric's file as it is now, with all that the page edits of each game taken from the draft. */
export function withWorkOf(draft: RubricFile, file: RubricFile): RubricFile {
  const merged = structuredClone(file);
  for (const [game, rules] of Object.entries(draft.games)) {
    if (!isFilmed(rules)) continue;
    const { budgetSeconds, playSeconds, screens, ladder } = rules;
    const own = Object.hasOwn(merged.games, game) ? merged.games[game] : undefined;
    merged.games[game] = isFilmed(own) ? { ...own, budgetSeconds, playSeconds, screens, ladder } : rules;
    if (!own) merged.order?.push(game);
  }
  return merged;
}

export function renameGame(rubric: RubricFile, from: string, to: string): void {
  rubric.games = withKeyRenamed(rubric.games, from, to);
  if (rubric.order) rubric.order = rubric.order.map((game) => (game === from ? to : game));
  for (const { heldOut } of Object.values(rubric.games)) if (heldOut?.pair === from) heldOut.pair = to;
}

export function renameScreen(rules: VideoRules, from: string, to: string): void {
  rules.screens = withKeyRenamed(rules.screens, from, to);
  for (const rung of rules.ladder) if (rung.screen === from) rung.screen = to;
}

/** Equal shares of 100, in hundredths, with what is left over on the last. */
function evenPoints(rungs: number): number[] {
  const share = Math.floor(10_000 / rungs);
  return Array.from({ length: rungs }, (_, n) => (n === rungs - 1 ? 10_000 - share * n : share) / 100);
}

export function sharePoints({ ladder }: VideoRules): void {
  const points = evenPoints(ladder.length);
  for (const [n, rung] of ladder.entries()) rung.points = points[n] ?? 0;
}

/** Points that were even stay even. Those that the author chose are left alone. */
export function setLadder(rules: VideoRules, ladder: Rung[]): void {
  const wasEven = `${rules.ladder.map(({ points }) => points)}` === `${evenPoints(rules.ladder.length)}`;
  rules.ladder = ladder;
  if (wasEven) sharePoints(rules);
}

/** A new top rung, which reads what the last one on its screen does. */
export function addRung(rules: VideoRules, screen: string): Rung {
  const last = rules.ladder.findLast((rung) => rung.screen === screen);
  const name = freeName(
    screen,
    rules.ladder.map((each) => each.name),
  );
  const rung: Rung = { name, points: 0, screen };
  if (last?.reads) rung.reads = structuredClone(last.reads);
  else if (screenOf(rules, screen)?.result === 'progress') rung.reads = { region: undrawn(), number: { atLeast: 0 } };
  setLadder(rules, [...rules.ladder, rung]);
  return rung;
}

export function addScreen(rules: VideoRules, name: string, like: string, result: Screen['result']): void {
  rules.screens[name] = { like, region: undrawn(), text: '', result };
  if (result !== 'loss') addRung(rules, name);
}

export function removeScreen(rules: VideoRules, name: string): void {
  delete rules.screens[name];
  setLadder(
    rules,
    rules.ladder.filter(({ screen }) => screen !== name),
  );
}

export function setLineKind(rules: VideoRules, rung: Rung, kind: LineKind | undefined): void {
  const neighbour = rules.ladder.find((other) => other.screen === rung.screen && kind && lineKind(other) === kind);
  const region = [...((rung.reads ?? neighbour?.reads)?.region ?? undrawn())];
  const starts = { text: '', like: screenOf(rules, rung.screen)?.like ?? '', number: { atLeast: 0 } };
  if (kind) rung.reads = { region, [kind]: starts[kind] };
  else delete rung.reads;
}

/** What holds the region in focus, and the screenshot that it is drawn on. */
export function targetOf(
  rules: VideoRules,
  focus: Focus,
): { holder: Partial<Reads> & { region: number[] }; like: string } | undefined {
  if ('rung' in focus) {
    const rung = rules.ladder[focus.rung];
    const like = rung && (rung.reads?.like ?? screenOf(rules, rung.screen)?.like);
    return rung?.reads && like ? { holder: rung.reads, like } : undefined;
  }
  const screen = screenOf(rules, focus.screen);
  const holder = focus.sample === undefined ? screen : screen?.digits?.[focus.sample];
  return holder && { holder, like: holder.like };
}

/** Rungs that read one region go on sharing it. */
export function setRegion(rules: VideoRules, focus: Focus, region: number[]): void {
  const holder = targetOf(rules, focus)?.holder;
  if (!holder) return;
  const own = 'rung' in focus ? rules.ladder[focus.rung] : undefined;
  const before = `${holder.region}`;
  for (const rung of rules.ladder) {
    const shares = own && rung.screen === own.screen && lineKind(rung) === lineKind(own);
    if (shares && rung.reads && `${rung.reads.region}` === before) rung.reads.region = [...region];
  }
  holder.region = region;
}
