import { TextDecoder } from '@exodus/bytes/encoding.js';
import { jsonpath } from 'json-p3';
import { type Condition, partsOf } from '../grade/conditions.js';
import { messageOf, UsageError, withLead } from '../model/errors.js';
import type { SaveRules } from '../model/rubric.js';
import { asCondition, decideSave, type SaveTest, testsOf } from './conditions.js';
import type { Reading } from './formats/format.js';
import { SAVE_FORMATS } from './formats/table.js';
import { compilePattern } from './formats/text.js';
import { PLAYER } from './globs.js';
import { compilePath, type Path } from './path.js';

function checkGlob(glob: string): void {
  const refuse = (cause: string, hint?: string) => new UsageError(`The glob ${glob} ${cause}.`, { hint });
  const parts = glob.split('/');
  if (/[<>]/.test(glob.replace(PLAYER, '')))
    throw refuse(`is not filled in: only ${PLAYER} may be in angle brackets, once`);
  if (glob.includes('\\')) throw refuse('has a backslash', 'Separate folders with /.');
  if (/^(\/|~\/|[A-Za-z]:|%\w+%)/.test(glob))
    throw new UsageError(
      (option) => `The glob ${glob} must start from the save's folder, which ${option('saves')} names.`,
    );
  if (parts.some((part) => /^\.{0,2}$/.test(part))) throw refuse('has a part that is empty, . or ..');
  if (/\{.*,.*\}/.test(glob)) throw refuse('has braces, which are not expanded', 'List each glob.');
  if (parts.some((part) => part !== '**' && part.includes('**'))) throw refuse('has ** beside other characters');
  if (glob !== glob.trim() || /\p{Cc}/u.test(glob)) throw refuse('has a control character, or a space at one end');
}

/** Whether it names an element straight after another under the root, which never matches where each is a list. */
function skipsList({ segments }: Path): boolean {
  const named = segments.map(({ selectors }) =>
    selectors.every((each) => each instanceof jsonpath.selectors.NameSelector),
  );
  const descends = segments.map((segment) => segment.toString().startsWith('..'));
  return named.some((name, at) => name && (at > 0 || descends[at]) && named[at + 1] && !descends[at + 1]);
}

function checkPath(owner: string, path: string, format: string): void {
  let query: Path;
  try {
    query = compilePath(path);
  } catch (error) {
    throw new UsageError(`${owner} has the path ${path}, which is not JSONPath: ${messageOf(error)}.`);
  }
  if (!SAVE_FORMATS.get(format)?.listsElements || !skipsList(query)) return;
  const message = `${owner} has the path ${path}, but each ${format.toUpperCase()} element under the root is a list.`;
  throw new UsageError(message, { hint: 'Put [*] after its name.' });
}

function checkTest(owner: string, { file, path }: SaveTest, { files }: SaveRules): void {
  const read = Object.hasOwn(files, file) && files[file];
  if (!read) throw new UsageError(`${owner} reads "${file}", and the files are: ${Object.keys(files).join(', ')}.`);
  if (path === undefined)
    throw new UsageError(`${owner} reads "${file}" with no path.`, { hint: 'For the whole file, give "$".' });
  checkPath(owner, path, read.format);
}

function checkCondition(owner: string, condition: Condition<SaveTest>, rules: SaveRules): void {
  const fields = Object.keys(condition);
  const forms = fields.filter((field) => ['all', 'any', 'not', 'file'].includes(field));
  if (forms.length !== 1)
    throw new UsageError(`${owner} has a condition that needs exactly one of "all", "any", "not" and "file".`);
  if ('file' in condition) checkTest(owner, condition, rules);
  else if (fields.length > 1) throw new UsageError(`${owner} has a condition with other fields beside "${forms[0]}".`);
  for (const part of partsOf(condition)) checkCondition(owner, part, rules);
}

function checkReading(kind: string, { format, encoding, pattern }: Reading): void {
  const refuse = (cause: string, hint?: string) => new UsageError(`The files "${kind}" ${cause}.`, { hint });
  if (encoding !== undefined && SAVE_FORMATS.get(format)?.isBinary)
    throw refuse('are not text, so they take no "encoding"');
  try {
    new TextDecoder(encoding);
  } catch {
    throw refuse(
      `have the encoding "${encoding}", which is not known`,
      'Give a name that browsers know, such as utf-16le, windows-1252 or shift_jis.',
    );
  }
  if ((format === 'text') !== (pattern !== undefined))
    throw refuse('must have a "pattern" exactly when their format is "text"');
  if (pattern === undefined) return;
  let groups: unknown[];
  try {
    ({ groups } = compilePattern(pattern));
  } catch (error) {
    throw refuse(
      `have a pattern that cannot be used: ${messageOf(error)}`,
      'Patterns have no look-around and no back-reference.',
    );
  }
  if (groups.length === 0) throw refuse('have a pattern with no named group', 'Name each field, as in (?<score>\\d+).');
}

function checkRules(rules: SaveRules): void {
  for (const [kind, file] of Object.entries(rules.files)) {
    const { format, globs, incidental = [] } = file;
    checkReading(kind, file);
    for (const path of incidental) checkPath(`The "incidental" of "${kind}"`, path, format);
    for (const glob of globs) checkGlob(glob);
    if (new Set(globs.map((glob) => glob.includes(PLAYER))).size > 1)
      throw new UsageError(`Only some globs of "${kind}" have ${PLAYER}.`, { hint: 'Put it in all or none.' });
  }
  const owners = [
    ...rules.ladder.map(({ name, when }) => ({ owner: `The rung "${name}"`, when })),
    ...(rules.cheats ?? []).map(({ sign, when }) => ({ owner: `The sign "${sign}"`, when })),
  ];
  for (const { owner, when } of owners) {
    checkCondition(owner, asCondition(when), rules);
    const hint = 'Join its "not" with something that must be there.';
    if (decideSave(when, () => undefined).holds)
      throw new UsageError(`${owner} holds in a save with no files.`, { hint });
  }
  const read = new Set(testsOf(rules).map(({ file }) => file));
  const unread = Object.keys(rules.files).find((kind) => !read.has(kind));
  if (unread) throw new UsageError(`No condition reads the files "${unread}".`);
}

/** What the schema cannot say of a game's globs and conditions. @throws UsageError with the first fault. */
export function checkSaveRules(game: string, rules: SaveRules): void {
  try {
    checkRules(rules);
  } catch (error) {
    throw error instanceof UsageError ? withLead(`${game}:`, error) : error;
  }
}
