import { existsSync, statSync } from 'node:fs';
import { type DraftGrade, gradeDraft } from '../evidence/grade-draft.js';
import { capturedKindOf, kindOf } from '../evidence/table.js';
import { digestOf } from '../model/digest.js';
import { UsageError } from '../model/errors.js';
import { type CapturedRules, gamesOf, isCaptured, type RubricFile, type Screenshots } from '../model/rubric.js';
import { firstFew } from '../model/wording.js';
import { checkRubric, rubricDigest } from '../rubric/check.js';
import { loadRubric } from '../rubric/find.js';
import { inBase64, type RubricSource, readDraft } from '../rubric/source.js';
import type { SaveListing, ValueQuery } from '../saves/list-values.js';
import { causeOf, readFailureCode } from '../system/user-file.js';
import { draftPath } from './editor/draft-file.js';
import { openLooseEpisode } from './loose-episode.js';
import { unlessRefused } from './refusal.js';

export interface TryOptions extends ValueQuery {
  /** The game's name or alias, where the rubric has several that take such evidence. */
  game?: string;
  /** The save as it was before play. The default has no files. */
  startSaves?: string;
  onNotice?(notice: string): void;
}

export interface TriedRubric extends DraftGrade {
  game: string;
  /** Whether the rubric is frozen, and as it was then. */
  frozen: boolean;
  /** Why `freeze` would refuse it. The evidence is then graded only if the rules still allow that. */
  refusal: { message: string; hint?: string } | null;
  /** The names of the game's screens, seen or not. */
  screens?: string[];
  save?: SaveListing;
}

const SAVE_OPTIONS = ['startSaves', 'under', 'containing', 'changed', 'mostValues'] as const;
const NOT_GRADED: DraftGrade = { verdict: 'unscored', score: null, problems: [], ladder: [] };

function readRubric(source: RubricSource) {
  const isName = typeof source === 'string' && !(existsSync(source) && statSync(source).isFile());
  const { rubric, shown, readScreenshots } = readDraft(isName ? loadRubric(source) : source);
  const pictures = readScreenshots();
  const isPinned = [...pictures].every(([like, bytes]) => rubric.images?.[like] === digestOf(bytes));
  const frozen = isPinned && rubric.digest === rubricDigest(rubric);
  return { rubric, shown: isName ? source : shown, screenshots: inBase64(pictures), frozen };
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${causeOf(error)}.`, { code: readFailureCode(error), cause: error });
  }
}

function chooseGame(rubric: RubricFile, shown: string, path: string, name?: string): [string, CapturedRules] {
  const captured = gamesOf(rubric).filter((entry): entry is [string, CapturedRules] => isCaptured(entry[1]));
  const namesOf = (games: typeof captured) =>
    firstFew(
      games.map(([game]) => game),
      20,
    );
  const named = captured.filter(([game, { heldOut }]) => name === undefined || [game, heldOut?.alias].includes(name));
  const [first] = named;
  if (!first) {
    const message = `${shown} has no game${name === undefined ? '' : ` "${name}"`} that is graded from a recording or a save.`;
    throw new UsageError(message, { code: 'not-found', hint: captured[0] && `It has ${namesOf(captured)}.` });
  }
  const given = isFolder(path);
  const fitting = named.filter(([, rules]) => capturedKindOf(rules).loose.isFolder === given);
  if (!fitting[0]) {
    const { noun } = capturedKindOf(first[1]).loose;
    throw new UsageError(`${first[0]} is graded from ${noun}, and ${path} is a ${given ? 'folder' : 'file'}.`);
  }
  if (fitting.length === 1) return fitting[0];
  throw new UsageError(`${shown} has several such games: ${namesOf(fitting)}.`, {
    hint: (option) => `Choose one with ${option('game')}.`,
  });
}

async function gradeLoose(
  stage: Parameters<typeof openLooseEpisode>[0],
  rules: CapturedRules,
  screenshots: Screenshots,
  isSound: boolean,
) {
  const episode = await openLooseEpisode(stage);
  try {
    return await gradeDraft(episode, rules, screenshots);
  } catch (error) {
    // A grader may rely on whatever freezing checks, and the refusal names the cause.
    if (isSound) throw error;
    return NOT_GRADED;
  } finally {
    episode.remove();
  }
}

/**
 * Grades a recording, or a save's folder, as `verify` would after an import. The rubric need not be frozen, and
 * nothing is sealed or kept. The result shows held-out games. @throws UsageError
 */
export async function tryRubric(source: RubricSource, path: string, options: TryOptions = {}): Promise<TriedRubric> {
  if (typeof source === 'string' && existsSync(draftPath(source)))
    options.onNotice?.(`The editor's changes are in ${draftPath(source)}, and are tried only if that file is given.`);
  const { rubric, shown, screenshots, frozen } = readRubric(source);
  const [game, rules] = chooseGame(rubric, shown, path, options.game);
  const kind = capturedKindOf(rules);
  const astray = !kind.listValues && SAVE_OPTIONS.find((name) => options[name] !== undefined);
  if (astray)
    throw new UsageError((option) => `${game} is graded from ${kind.loose.noun}, so ${option(astray)} does not apply.`);
  const { refusal } = await unlessRefused(async () => {
    checkRubric(rubric, shown);
    if (!frozen) await kindOf(rules).tryRules?.(game, rules, screenshots);
  });
  const evidence = { path, startSaves: options.startSaves, onNotice: options.onNotice };
  const save = await kind.listValues?.(evidence, rules, options);
  const grade = await gradeLoose((folder) => kind.stage(evidence, rules, folder), rules, screenshots, !refusal);
  const screens = 'screens' in rules ? Object.keys(rules.screens) : undefined;
  return { game, frozen, refusal, ...grade, screens, save };
}
