import { kindOf } from '../evidence/table.js';
import type { Secret } from '../model/generated/sheet.js';
import { type GameRules, gamesOf, type Rubric, rulesOf } from '../model/rubric.js';
import type { Run } from '../model/run.js';

const wordsOf = (rules: GameRules) => kindOf(rules).secretWords?.(rules) ?? [];

export function secretsOfRubric(rubric: Rubric): Secret[] {
  const games = gamesOf(rubric);
  const open = games.flatMap(([game, rules]) => (rules.heldOut ? [] : [game, ...wordsOf(rules)]));
  const known = new Set(open.map((word) => word.toLowerCase()));
  return games.flatMap(([game, rules]) => {
    const words = new Set(wordsOf(rules).filter((word) => !known.has(word.toLowerCase()) && /\p{L}/u.test(word)));
    const titles = rules.title ? [rules.title] : [];
    return rules.heldOut ? [{ game, alias: rules.heldOut.alias, titles, words: [...words].sort() }] : [];
  });
}

/** The rubric's held-out games, and those of the run's own rubric that this one does not have. */
export function secretsOf(rubric: Rubric | null, run: Run): Secret[] {
  const ofRubric = rubric ? secretsOfRubric(rubric) : [];
  const ofRun = Object.entries(run.heldOut ?? {}).filter(([game]) => !(rubric && rulesOf(rubric, game)));
  return [...ofRubric, ...ofRun.map(([game, alias]) => ({ game, alias, titles: [], words: [] }))];
}
