import { parse } from 'node:path';
import { UsageError } from '../../model/errors.js';
import { gamesOf, type RubricFile, rulesOf } from '../../model/rubric.js';
import { addGame, GAME_NAME, isFilmed } from '../../web/editor/edits.js';
import { readDraftFile, readRubricFile } from './draft-file.js';

function nameFor(file: string): string {
  const name = parse(file)
    .name.normalize('NFC')
    .replace(/[^\p{L}\p{N}_.-]+/gu, '-');
  return GAME_NAME.test(name) ? name : 'game';
}

/** The saved draft, or else the rubric's file, or else a new rubric, with the game to edit in it. @throws UsageError */
export function startingPoint(file: string, wanted?: string): { rubric: RubricFile; game: string } {
  const onFile = readRubricFile(file);
  const blank: RubricFile = {
    format: 'tickproof-rubric/1',
    name: nameFor(file),
    version: '1',
    aggregate: 'mean',
    games: {},
  };
  const rubric = readDraftFile(file) ?? onFile ?? blank;
  const game =
    wanted?.normalize('NFC') ??
    gamesOf(rubric).find(([, rules]) => isFilmed(rules))?.[0] ??
    (rubric === blank ? blank.name : undefined);
  if (game === undefined) {
    throw new UsageError(`${file} has no game that is graded from a recording.`, {
      hint: (option) => `Add one by naming it with ${option('game')}. For a save, use \`tickproof rubric try\`.`,
    });
  }
  const rules = rulesOf(rubric, game);
  if (rules && !isFilmed(rules))
    throw new UsageError(`${game} is not graded from a recording, so it has no screens to edit.`);
  if (!GAME_NAME.test(game))
    throw new UsageError(`"${game}" cannot name a game.`, { hint: 'Use letters, digits and _ . / -.' });
  if (!rules) addGame(rubric, game);
  return { rubric, game };
}
