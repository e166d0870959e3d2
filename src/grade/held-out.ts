import { compareText, episodeId } from '../model/cell.js';
import type { Sheet, SheetEpisode, SheetProblem } from '../model/generated/sheet.js';
import { SHEET_HINTS } from '../model/hints.js';
import { MEANINGS, type ProblemCode } from '../model/problems.js';
import { isSecretPath, textHider } from './secrets.js';

const WITHHELD = 'Withheld, since the game is held out.';

function genericProblem({ code }: SheetProblem): SheetProblem {
  return { code, message: `${MEANINGS[code as ProblemCode]} ${SHEET_HINTS.heldOut}` };
}

function pick<T, Key extends keyof T>(from: T, keys: Key[]): Pick<T, Key> {
  return Object.fromEntries(keys.map((key) => [key, from[key]])) as Pick<T, Key>;
}

/** Names each field that may stay, so that a new one is hidden until someone decides otherwise. */
function hiddenEpisode(episode: SheetEpisode, alias: string): SheetEpisode {
  const problems = [...new Map(episode.problems.map((each) => [each.code, genericProblem(each)])).values()];
  return {
    id: episodeId({ game: alias, seed: episode.seed }),
    game: alias,
    ...pick(episode, ['seed', 'verdict', 'score', 'ticks', 'checks']),
    problems,
    counts: episode.counts,
    heldOut: true,
    ...pick(episode, ['outcome', 'origin', 'evidence', 'gameSeconds', 'wallSeconds', 'interruptions']),
    ...pick(episode, ['activity', 'cost', 'inputsDigest', 'automatic']),
    ended: episode.ended && { how: episode.ended.how },
    attempts: episode.attempts?.map(({ number }) => ({ number, reason: WITHHELD })),
    reviews: episode.reviews?.map((review) => ({
      ...review,
      rung: review.rung === null ? null : 'withheld',
      reason: WITHHELD,
      attachments: review.attachments.map(({ digest }) => ({ name: 'withheld', digest })),
    })),
  };
}

/** What people typed about a public game may mention a held-out one. */
function publicEpisode(episode: SheetEpisode, hide: (text: string) => string): SheetEpisode {
  const { ended } = episode;
  return {
    ...episode,
    ended: ended?.cause === undefined ? ended : { ...ended, cause: hide(ended.cause) },
    problems: episode.problems.map((each) =>
      each.code === 'setup-failed' || each.code === 'file-unlisted' ? hiddenProblem(each, hide) : each,
    ),
    attempts: episode.attempts?.map((attempt) => ({ ...attempt, reason: hide(attempt.reason) })),
    reviews: episode.reviews?.map((review) => ({
      ...review,
      reason: hide(review.reason),
      attachments: review.attachments.map((each) => ({ ...each, name: hide(each.name) })),
    })),
  };
}

function hiddenProblem(problem: SheetProblem, hide: (text: string) => string): SheetProblem {
  return { ...problem, message: hide(problem.message), file: problem.file && hide(problem.file) };
}

/** The sheet as it may be published. This is the one place that hides held-out games, before any renderer. */
export function hideHeldOut({ secrets, ...sheet }: Sheet): Sheet {
  if (!secrets) return sheet;
  const hide = textHider(secrets);
  const aliasOf = (name: string) => secrets.find(({ game }) => game === name)?.alias;
  const { model, harness, hardware, command } = sheet.played;
  const episodes = sheet.episodes.map((episode) => {
    const alias = aliasOf(episode.game);
    return alias === undefined ? publicEpisode(episode, hide) : hiddenEpisode(episode, alias);
  });
  const games = sheet.games.map((each) => ({
    ...each,
    game: aliasOf(each.game) ?? each.game,
    tags: each.tags.map((tag) => (each.heldOut ? hide(tag) : tag)),
  }));
  // A place in the alphabet would be a hint, so held-out games come last, by alias.
  const lastByAlias = (a: { heldOut?: boolean; game: string }, b: { heldOut?: boolean; game: string }) =>
    Number(!!a.heldOut) - Number(!!b.heldOut) || (a.heldOut ? compareText(a.game, b.game) : 0);
  return {
    ...sheet,
    agent: hide(sheet.agent),
    played: {
      model: model && hide(model),
      harness: harness && hide(harness),
      hardware: hardware && hide(hardware),
      command: command?.map(hide),
    },
    rubric: sheet.rubric && {
      ...sheet.rubric,
      name: hide(sheet.rubric.name),
      recordedUnder: sheet.rubric.recordedUnder && {
        ...sheet.rubric.recordedUnder,
        name: hide(sheet.rubric.recordedUnder.name),
      },
    },
    games: games.sort(lastByAlias),
    gaps: sheet.gaps
      .map((gap) => ({ ...gap, heldOut: aliasOf(gap.heldOut) ?? '' }))
      .sort((a, b) => compareText(a.heldOut, b.heldOut)),
    notes: sheet.notes.map(hide),
    problems: sheet.problems.map((each) =>
      isSecretPath(secrets, each.file ?? '') ? genericProblem(each) : hiddenProblem(each, hide),
    ),
    episodes: episodes.sort(lastByAlias),
  };
}
