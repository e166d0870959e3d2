import { compareSeeds, compareText, episodeId } from '../model/cell.js';
import { distinct } from '../model/collections.js';
import type { DisclosedReview, Sheet, SheetEpisode, SheetProblem } from '../model/generated/sheet.js';
import { SHEET_HINTS } from '../model/hints.js';
import { MEANINGS, type ProblemCode } from '../model/problems.js';
import { poolActivity } from './activity.js';
import { roundScore } from './statistics.js';

// Nothing here looks for a secret in text: whoever wrote the text would learn from what was taken out. A public sheet
// is put together from what is listed below, and a new field does not compile until it is listed.

const WITHHELD = 'Withheld, since the game is held out.';
const MAY_NAME_ONE = 'Withheld, since it could name a held-out game.';

/** The files that every sealed run has, and the problems with them whose messages quote nothing. */
const RUN_FILES = ['run.json', 'run.seal.json', 'submission.seal.json'];
const QUOTE_NOTHING: ProblemCode[] = ['seal-missing', 'file-missing', 'file-changed', 'signer-untrusted'];

/** Each key is there even where its value is not, so that the compiler can tell which have been listed. */
function pick<T, const Key extends keyof T & string>(from: T, keys: Key[]) {
  return Object.fromEntries(keys.map((key) => [key, from[key]])) as unknown as { [Each in Key & string]: T[Each] };
}

/** By its code alone, since a message may quote any name or line of the evidence. */
function plainProblem({ code }: SheetProblem, hint: string, where = ''): SheetProblem {
  return { code, message: code === 'not-played' ? MEANINGS[code] : `${where}${MEANINGS[code]} ${hint}` };
}

/** The number and order of problems follow the names of files, so neither is kept. */
function eachOnce(problems: SheetProblem[]): SheetProblem[] {
  const codes = Object.keys(MEANINGS);
  const moment = ({ tick, seconds }: SheetProblem) => tick ?? seconds ?? -1;
  return distinct(problems, (each) => JSON.stringify(each)).sort(
    (a, b) =>
      codes.indexOf(a.code) - codes.indexOf(b.code) || moment(a) - moment(b) || compareText(a.message, b.message),
  );
}

function runProblem(problem: SheetProblem): SheetProblem {
  const { code, file = '' } = problem;
  if (!RUN_FILES.includes(file)) return plainProblem(problem, SHEET_HINTS.someHeldOut);
  return QUOTE_NOTHING.includes(code)
    ? problem
    : { ...plainProblem(problem, SHEET_HINTS.someHeldOut, `${file}: `), file };
}

function publicProblem(problem: SheetProblem): SheetProblem {
  const { tick, seconds } = problem;
  const where = tick !== undefined ? `Tick ${tick}: ` : seconds !== undefined ? `At ${seconds} s: ` : '';
  return { ...plainProblem(problem, SHEET_HINTS.someHeldOut, where), tick, seconds };
}

function plainReview(review: DisclosedReview, rung: string | null, reason: string): DisclosedReview {
  return {
    ...pick(review, ['digest', 'reviewer', 'decision', 'corrects', 'effect']),
    rung,
    reason,
    attachments: review.attachments.map(({ digest }) => ({ name: 'withheld', digest })),
  } satisfies Record<keyof DisclosedReview, unknown>;
}

/**
 * All that is shown of a game that is not public. It has no ticks and nothing of its inputs, since anyone can play
 * each likely game with a known agent and compare.
 */
function hiddenEpisode(episode: SheetEpisode, game: string, seed: string | null) {
  return {
    id: episodeId({ game, seed }),
    game,
    seed,
    ...pick(episode, ['verdict', 'score']),
    ticks: null,
    checks: episode.checks,
    problems: eachOnce(episode.problems.map((each) => plainProblem(each, SHEET_HINTS.heldOut))),
    counts: episode.counts,
    heldOut: true,
    ...pick(episode, ['outcome', 'origin', 'evidence', 'earlierSeals', 'wallSeconds', 'cost', 'automatic']),
    ended: episode.ended && { how: episode.ended.how },
    interruptions: episode.interruptions?.map(({ cause, resumedAt }) => ({ cause, resumedAt })),
    attempts: episode.attempts?.map(({ number }) => ({ number, reason: WITHHELD })),
    reviews: episode.reviews?.map((each) => plainReview(each, each.rung === null ? null : 'withheld', WITHHELD)),
  } satisfies SheetEpisode;
}

/** A public game adds what its own rules measured. What people typed about it could be about any game. */
function publicEpisode(episode: SheetEpisode): SheetEpisode {
  return {
    ...hiddenEpisode(episode, episode.game, episode.seed),
    ...pick(episode, ['ticks', 'gameSeconds', 'rawScore', 'activity', 'inputsDigest', 'interruptions']),
    ...pick(episode, ['ladder', 'video']),
    heldOut: undefined,
    engine: episode.verdict === 'verified' ? episode.engine : undefined,
    problems: eachOnce(episode.problems.map(publicProblem)),
    attempts: episode.attempts?.map(({ number }) => ({ number, reason: MAY_NAME_ONE })),
    reviews: episode.reviews?.map((each) => plainReview(each, each.rung, MAY_NAME_ONE)),
  } satisfies Record<keyof SheetEpisode, unknown>;
}

/** Episodes that fill no cell, and are of no public game, are numbered in an order that owes nothing to their names. */
function otherEpisodes(episodes: SheetEpisode[]): SheetEpisode[] {
  const keyed = episodes.map((episode) => {
    const hidden = hiddenEpisode(episode, '', null);
    return { hidden, key: JSON.stringify(hidden).replace(/sha256:\w+/g, '') };
  });
  return keyed
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ hidden }, index) => ({ ...hidden, id: `other-${index + 1}`, game: 'other' }));
}

/** Whether a sheet's public form names this episode's game: it is one of the rubric's, and nobody held it out. */
export function isShownOn({ games, secrets }: Sheet): (episode: SheetEpisode) => boolean {
  if (!secrets) return ({ heldOut }) => !heldOut;
  const open = new Set(games.flatMap(({ game, heldOut }) => (heldOut ? [] : game)));
  const secret = new Set(secrets.map(({ game }) => game));
  return ({ game, counts }) => open.has(game) && (counts || !secret.has(game));
}

/**
 * The sheet as it may be published. This is the one place that hides held-out games, before any renderer.
 * A sheet does not tell where its notes came from, so they are replaced by `notes`.
 */
export function hideHeldOut(
  sheet: Sheet,
  notes: string[] = [`Its notes are withheld. ${SHEET_HINTS.someHeldOut}`],
): Sheet {
  if (!sheet.secrets) return sheet;
  const aliases = new Map(sheet.secrets.map(({ game, alias }) => [game, alias]));
  const aliasOf = (game: string) => aliases.get(game) ?? 'other';
  const isShown = isShownOn(sheet);
  const shown = sheet.episodes.filter(isShown).map(publicEpisode);
  const rest = sheet.episodes.filter((each) => !isShown(each));
  // A place in the alphabet would be a hint, so held-out games come last, by alias.
  const heldOut = rest
    .filter(({ counts }) => counts)
    .map((each) => hiddenEpisode(each, aliasOf(each.game), each.seed))
    .sort(
      (a, b) =>
        compareText(a.game, b.game) ||
        compareSeeds(a.seed, b.seed) ||
        compareText(JSON.stringify(a.problems), JSON.stringify(b.problems)),
    );

  const openGames = sheet.games.filter((each) => !each.heldOut);
  const openTags = new Set(openGames.flatMap(({ tags }) => tags));
  const heldOutGames = sheet.games
    .filter((each) => each.heldOut)
    .map((each) => ({ ...each, game: aliasOf(each.game), tags: each.tags.filter((tag) => openTags.has(tag)) }))
    .sort((a, b) => compareText(a.game, b.game));

  // A total over every game, less the public ones, would give back what their rows leave out.
  const counted = shown.filter(({ counts }) => counts);
  const seconds = counted.flatMap(({ gameSeconds }) => gameSeconds ?? []);
  return {
    ...pick(sheet, ['format', 'tickproof', 'source', 'run', 'agent']),
    // Release 0.1.0, whose sheets have `words`, promised to take a held-out game's name out of these labels.
    played: sheet.secrets.some(({ words }) => words) ? {} : pick(sheet.played, ['model', 'harness', 'hardware']),
    ...pick(sheet, ['pace', 'mode', 'rubric', 'seeds', 'trust', 'isolation', 'entrant']),
    ...pick(sheet, ['standing', 'provisionalBecause']),
    ...pick(sheet, ['score', 'outOf', 'interval', 'latency', 'weightedScore']),
    gameSeconds: seconds.length > 0 ? roundScore(seconds.reduce((sum, each) => sum + each, 0)) : null,
    wallSeconds: sheet.wallSeconds,
    activity: poolActivity(counted.flatMap(({ activity }) => activity ?? [])),
    ...pick(sheet, ['cost', 'prices', 'origins', 'evidence', 'signers']),
    games: [...openGames, ...heldOutGames],
    gaps: sheet.gaps
      .map((gap) => ({ ...gap, heldOut: aliasOf(gap.heldOut) }))
      .sort((a, b) => compareText(a.heldOut, b.heldOut)),
    ...pick(sheet, ['proves', 'doesNotProve']),
    notes,
    problems: eachOnce(sheet.problems.map(runProblem)),
    episodes: [...shown, ...heldOut, ...otherEpisodes(rest.filter(({ counts }) => !counts))],
  } satisfies Record<Exclude<keyof Sheet, 'secrets'>, unknown>;
}
