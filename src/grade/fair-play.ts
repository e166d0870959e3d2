// Whether an agent could have known its seeds, reached the key or stopped the clock, and what a sheet says of that.
import type { Cell } from '../model/cell.js';
import type { Sheet, SheetEpisode } from '../model/generated/sheet.js';
import type { ProblemCode } from '../model/problems.js';
import { drawsOf, gamesOf, isReplayed, type LoadedRubric, type Rubric } from '../model/rubric.js';
import type { Run } from '../model/run.js';
import { count } from '../model/wording.js';
import { listedName, type Trust } from '../sign/trust.js';

export const SEEDS_NOT_DRAWN =
  "The rubric's seeds were not drawn for this run, so its games could be solved beforehand.";

/** An episode with one of these may still be played, by a resume. */
const STILL_TO_PLAY: ProblemCode[] = ['still-open', 'setup-failed', 'not-checked'];

/** `drawn` only where the rubric draws the seeds of every replayable game. Undefined where it has no such game. */
export function seedKind(rubric: Rubric | null): Sheet['seeds'] {
  const replayed = rubric ? gamesOf(rubric).filter(([, rules]) => isReplayed(rules)) : [];
  if (!rubric || replayed.length === 0) return undefined;
  return replayed.every(([, rules]) => drawsOf(rubric, rules) > 0) ? 'drawn' : 'fixed';
}

/** Only the key that sealed the run saw its agent start. A seal that is wrapped around it later cannot say how. */
const recorderOf = (run: Run) => run.signers.find(({ sealed, witnessed }) => sealed === 'run' && witnessed);

export const isolationOf = (run: Run) => recorderOf(run)?.isolation;

/** Anyone can write an entrant into a run of their own, so only a listed recorder's word is shown. */
export function entrantOf(run: Run, trust: Trust | null): Sheet['entrant'] {
  const recorder = recorderOf(run);
  return recorder && listedName(trust, recorder.publicKey, 'recorder') !== null ? recorder.entrant : undefined;
}

/** How often an episode was left open in a way that its agent can bring about at a moment of its choosing. */
export function pausesOf({ interruptions = [] }: Pick<SheetEpisode, 'interruptions'>): number {
  return interruptions.filter(({ cause }) => cause !== undefined).length;
}

/** Why a run of replays or trials is not official, however well it is signed. Another benchmark's has its own rules. */
export function unfairBecause(
  run: Run,
  sheet: Pick<Sheet, 'trust'>,
  episodes: readonly SheetEpisode[],
  loaded: LoadedRubric | null,
  trust: Trust | null,
): string[] {
  const seeds = seedKind(loaded?.rubric ?? null);
  if (!run.isSealed || (seeds === undefined && run.pace === null)) return [];
  const recorder = recorderOf(run);
  const isIsolated = recorder?.isolation !== undefined && listedName(trust, recorder.publicKey, 'recorder') !== null;
  const wasClockStopped = run.pace?.startsWith('clock:') === true && episodes.some((each) => pausesOf(each) > 0);
  return [
    seeds === 'fixed' && SEEDS_NOT_DRAWN,
    sheet.trust === 'attested' && !isIsolated && 'The witness did not record the run with the agent isolated.',
    wasClockStopped && 'The agent left a game on a clock open, which stopped the clock.',
  ].filter((reason) => reason !== false);
}

export function fairPlayNotes(run: Run, episodes: readonly SheetEpisode[], loaded: LoadedRubric | null): string[] {
  const hasOwnSeeds = !run.isSealed && seedKind(loaded?.rubric ?? null) === 'fixed';
  const pauses = episodes.reduce((sum, each) => sum + pausesOf(each), 0);
  const stops = isolationOf(run) === 'league' ? episodes.flatMap((each) => each.interruptions ?? []).length : 0;
  return [
    stops > 0 &&
      `The league stopped in mid-episode ${count(stops, 'time')}, and went on from its log. No clock ran in the meantime.`,
    hasOwnSeeds &&
      `The seeds are this benchmark's own rule. They were ${loaded?.builtIn ? 'public' : 'fixed'} before the run, so its games could be solved beforehand.`,
    pauses > 0 &&
      `The agent stopped in mid-episode ${count(pauses, 'time')} and was resumed. It may have thought in the meantime, so the run has no response times.`,
  ].filter((note) => note !== false);
}

/** A sheet of a run that is under way must not give away a seed on which the agent is yet to play. */
export function withholdOpenSeeds(sheet: Sheet, drawnCells: readonly Cell[] = []): Sheet {
  const drawn = new Set(drawnCells.flatMap(({ seed }) => seed ?? []));
  const isOpen = ({ seed, problems }: SheetEpisode) =>
    seed !== null && drawn.has(seed) && problems.some(({ code }) => STILL_TO_PLAY.includes(code));
  const open = new Set(sheet.episodes.filter(isOpen).map(({ seed }) => seed));
  if (open.size === 0) return sheet;
  // Ids and files in messages hold the seed too, after a dash.
  const text = JSON.stringify(sheet, (field, value) => (field === 'seed' && open.has(value) ? null : value));
  return JSON.parse(text.replace(/-(\d+)/g, (whole, seed) => (open.has(seed) ? '' : whole)));
}
