import { digestOf } from '../model/digest.js';
import { UnscoredError } from '../model/errors.js';
import type { Files } from '../model/files.js';
import { LIMITS } from '../model/limits.js';
import type { ReplayRules } from '../model/rubric.js';
import type { Checking } from './checker.js';

/** Identifies unsealed text files, whatever their line ends and with or without a byte order mark. */
export function digestOfTexts(files: Files, names: readonly string[]): string {
  const textOf = (file: string) => new TextDecoder().decode(files.read(file, LIMITS.logBytes)).replaceAll('\r\n', '\n');
  return digestOf(JSON.stringify(names.map((file) => (files.sizes.has(file) ? digestOf(textOf(file)) : null))));
}

/**
 * The rubric's rules for a game that `engine` played at `version`, or null where it has none.
 * @throws UnscoredError where its game of that name is another engine's, or of another version.
 */
export function rulesFor({ rules, episode }: Checking, engine: string, version: string): ReplayRules | null {
  if (rules === null) return null;
  if (rules.evidence !== 'replay' || rules.engine !== engine)
    throw new UnscoredError('rules-differ', `The rubric's ${episode.game} is not a game of the ${engine} engine.`);
  if (rules.version === version) return rules;
  const message = `It was played on version ${version} of ${engine}, and the rubric asks for version ${rules.version}.`;
  throw new UnscoredError('engine-version', message);
}
