import { climb, ladderScore } from '../grade/ladder.js';
import { UnscoredError } from '../model/errors.js';
import type { Interruption } from '../model/generated/episode.js';
import type { Snapshot } from '../model/generated/saves-table.js';
import type { Rung } from '../model/generated/sheet.js';
import { AUDIT_POINTERS, SHEET_HINTS } from '../model/hints.js';
import type { Problem } from '../model/problems.js';
import type { SaveRules } from '../model/rubric.js';
import { clockTime } from '../model/wording.js';

/** Which rungs one player's files meet, together with the files that all share. */
export interface Progress {
  player: string | null;
  rungs: { met: boolean; detail: string }[];
}

export interface DamagedFile {
  /** Its path in the save. */
  path: string;
  /** The sealed file that holds it. */
  file: string;
  cause: string;
  isTooLarge: boolean;
}

/** What the rules find in one snapshot. */
export interface SaveState extends Pick<Snapshot, 'kind' | 'seconds'> {
  /** The kinds of file that it has. */
  kinds: string[];
  damaged: DamagedFile[];
  /** For each file that a rung reads, by its path, a digest of the values that only play can change. */
  substance: ReadonlyMap<string, string>;
  /** The files of no player, alone. */
  shared: Progress;
  players: Progress[];
  signs: { sign: string; detail: string }[];
}

export interface SaveHistory {
  /** This attempt's snapshots, from its start. */
  states: [SaveState, ...SaveState[]];
  /** On a superseded cell, the start of the first attempt that sealed one. */
  firstStart?: SaveState;
  interruptions: readonly Interruption[];
}

/** For each rung, how a starting save already met it. */
type HadAtStart = (string | undefined)[];

/** How far, in seconds, a resume's snapshot may lie from its interruption. */
const RESUME_SLACK = 1;

const everyone = ({ shared, players }: SaveState) => (players.length > 0 ? players : [shared]);
const meeting = (state: SaveState, n: number) => everyone(state).find(({ rungs }) => rungs[n]?.met)?.rungs[n];
const quoted = (names: string[]) => names.map((name) => `"${name}"`).join(', ');

function named({ kind, seconds }: SaveState): string {
  if (kind === 'start') return 'the starting save';
  return kind === 'end' ? 'the final save' : `the save at ${clockTime(seconds)}`;
}

function cannotRead(where: string, { path, cause }: DamagedFile): string {
  return `In ${where}, ${path} cannot be read: ${cause}.`;
}

function forReview(code: Problem['code'], cause: string, seconds?: number): Problem {
  return { code, message: cause, hint: AUDIT_POINTERS.settle, ...(seconds !== undefined && { seconds }) };
}

/** Any player's counts, or progress could be paid again by copying it to a new name. */
function hadAtStart(rules: SaveRules, { states: [start], firstStart }: SaveHistory): HadAtStart {
  return rules.ladder.map((_, n) => {
    const first = firstStart && meeting(firstStart, n);
    const own = meeting(start, n);
    if (first) return `In the first attempt's starting save, ${first.detail}.`;
    return own && `In the starting save, ${own.detail}.`;
  });
}

function climbFor(rules: SaveRules, { rungs }: Progress, had: HadAtStart): Rung[] {
  return climb(
    rules.ladder.map(({ name, points }, n) => ({
      name,
      points,
      met: rungs[n]?.met ?? false,
      hadAtStart: had[n] !== undefined,
      detail: had[n] ?? `${rungs[n]?.met ? '' : 'Not met: '}${rungs[n]?.detail}.`,
    })),
  );
}

/** One player's ladder, never a sum of several. */
function bestLadder(rules: SaveRules, state: SaveState, had: HadAtStart): Rung[] {
  const worth = (ladder: Rung[]) =>
    ladderScore(ladder) + ladder.filter(({ status }) => status !== 'missing').length / 1e9;
  return everyone(state)
    .map((progress) => climbFor(rules, progress, had))
    .reduce((best, ladder) => (worth(ladder) > worth(best) ? ladder : best));
}

function* cheatSigns(states: readonly SaveState[]): Generator<Problem> {
  const told = new Set<string>();
  for (const state of states) {
    for (const { sign, detail } of state.signs.filter((each) => !told.has(each.sign))) {
      told.add(sign);
      yield forReview('cheat-sign', `${sign.replace(/\.$/, '')}: in ${named(state)}, ${detail}.`, state.seconds);
    }
  }
}

/** A player may be able to make a save unreadable, as by a name with a quote in it, and cheat until it is mended. */
function* unwatchedPlay({ cheats = [] }: SaveRules, counted: SaveState[]): Generator<Problem> {
  // A recorder that is stopped seals the save as it finds it, which may be half written.
  const state = counted.find(
    ({ kind, damaged }, n) => kind === 'interval' && damaged.length > 0 && counted[n + 1]?.kind !== 'resume',
  );
  const damage = state?.damaged[0];
  if (!damage || cheats.length === 0) return;
  yield forReview(
    'save-ambiguous',
    `${cannotRead(named(state), damage)} So it may hide a sign of cheating.`,
    state.seconds,
  );
}

/** An interruption whose resume took no snapshot makes a gap of the whole step that it lies in. */
function followsGap({ states, interruptions }: SaveHistory): (state: SaveState, before: SaveState) => boolean {
  const resumes = states.filter(({ kind }) => kind === 'resume');
  const unmarked = interruptions
    .map(({ seconds }) => seconds)
    .filter((at) => at === undefined || !resumes.some(({ seconds }) => Math.abs(seconds - at) <= RESUME_SLACK));
  return ({ kind, seconds }, before) =>
    kind === 'resume' ||
    unmarked.some(
      (at) => at === undefined || (before.seconds <= at && (at < seconds || (at === seconds && kind === 'end'))),
    );
}

/** The rungs that some player meets in `after`, and did not in `before` or at the start. */
function gainedRungs(rules: SaveRules, before: SaveState, after: SaveState, had: HadAtStart): string[] {
  const earlier = new Map(before.players.map((each) => [each.player, each]));
  const isNew = ({ player, rungs }: Progress, n: number) =>
    rungs[n]?.met && !had[n] && !(earlier.get(player) ?? before.shared).rungs[n]?.met;
  return rules.ladder.filter((_, n) => everyone(after).some((each) => isNew(each, n))).map(({ name }) => name);
}

function changedFile({ substance: before }: SaveState, { substance: after }: SaveState): string | undefined {
  return [...after.keys(), ...before.keys()].find((path) => before.get(path) !== after.get(path));
}

function* progressInGaps(
  rules: SaveRules,
  history: SaveHistory,
  counted: SaveState[],
  had: HadAtStart,
): Generator<Problem> {
  const isGap = followsGap(history);
  let whole = history.states[0];
  for (const [index, state] of counted.entries()) {
    const [damage] = state.damaged;
    if (index > 0 && isGap(state, counted[index - 1] as SaveState)) {
      const gained = gainedRungs(rules, whole, state, had);
      // Work short of a rung matters only if a rung follows, which it may have led to.
      const later = gainedRungs(rules, state, counted.at(-1) as SaveState, had);
      const changed = changedFile(whole, state);
      if (damage) {
        const cause = `${cannotRead(named(state), damage)} So the interruption before it may hide progress.`;
        yield forReview('save-ambiguous', cause, state.seconds);
      } else if (gained.length > 0) {
        const cause = `After an interruption, ${named(state)} meets ${quoted(gained)}, and ${named(whole)} before it did not.`;
        yield forReview('progress-in-gap', cause, state.seconds);
      } else if (changed !== undefined && later.length > 0) {
        const cause = `${changed} changed across the interruption before ${named(state)}, so play that was not recorded may have led to ${quoted(later)}.`;
        yield forReview('progress-in-gap', cause, state.seconds);
      }
    }
    if (!damage) whole = state;
  }
}

function* severalPlayers({ players, shared }: SaveState, had: HadAtStart): Generator<Problem> {
  const active = players.filter(({ rungs }) => rungs.some(({ met }, n) => met && !had[n] && !shared.rungs[n]?.met));
  if (active.length < 2) return;
  const names = quoted(active.slice(0, 5).map(({ player }) => player ?? ''));
  const cause = `${active.length} players made progress (${names}), and the save does not say which is the agent. The ladder is that of the one who got furthest.`;
  yield forReview('save-ambiguous', cause);
}

function* lostRungs(rules: SaveRules, counted: SaveState[], had: HadAtStart, final: Rung[]): Generator<Problem> {
  for (const state of counted.toReversed()) {
    const lost = bestLadder(rules, state, had).filter(
      ({ status }, n) => status === 'earned' && final[n]?.status === 'missing',
    );
    if (lost.length === 0) continue;
    const cause = `There is ${quoted(lost.map(({ name }) => name))} in ${named(state)}, and not in the last one that counts. The save may have been replaced or rolled back.`;
    yield forReview('save-ambiguous', cause, state.seconds);
    return;
  }
}

/** @throws UnscoredError unless there is a whole start, and a whole save after it to grade. */
function checkGradable(start: SaveState, last: SaveState, states: readonly SaveState[]): void {
  if (last === start) {
    const message = `No save was sealed after the start${states.length > 1 ? ' and within the time budget' : ''}.`;
    throw new UnscoredError('evidence-missing', message);
  }
  if (last.kinds.length === 0) {
    const message = `None of the files that the rubric reads is in ${named(last)}.`;
    throw new UnscoredError('evidence-missing', message, { hint: SHEET_HINTS.wrongSaveFolder });
  }
  for (const state of [last, start]) {
    const [damage] = state.damaged;
    if (!damage) continue;
    const details = { file: damage.file, hint: SHEET_HINTS.damagedSave };
    throw new UnscoredError('save-unreadable', cannotRead(named(state), damage), details);
  }
}

/**
 * Grades the last save within the budget against the start. The ladder is filled whatever the problems, which are
 * all for a review to settle. `seconds` is the time of the save that was graded.
 * @throws UnscoredError when there is no such save, or it or the start is damaged.
 */
export function climbSaves(
  rules: SaveRules,
  history: SaveHistory,
): { ladder: Rung[]; problems: Problem[]; seconds: number } {
  const { states, firstStart } = history;
  const counted = states.filter(({ seconds }, n) => n === 0 || seconds <= rules.budgetSeconds);
  const last = counted.at(-1) as SaveState;
  checkGradable(states[0], last, states);
  const had = hadAtStart(rules, history);
  const ladder = bestLadder(rules, last, had);
  const unknownStart = (firstStart?.damaged ?? []).map((damage) =>
    forReview(
      'save-ambiguous',
      `${cannotRead("the first attempt's starting save", damage)} So it may have had some rungs.`,
    ),
  );
  const problems = [
    ...cheatSigns(states),
    ...unwatchedPlay(rules, counted),
    ...progressInGaps(rules, history, counted, had),
    ...severalPlayers(last, had),
    ...lostRungs(rules, counted, had, ladder),
    ...unknownStart,
  ];
  return { ladder, problems, seconds: last.seconds };
}
