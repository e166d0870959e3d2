import { type JSONPathQuery, jsonpath } from 'json-p3';
import { messageOf, UsageError } from '../model/errors.js';
import type { Condition } from '../model/generated/rubric-saves.js';
import type { SaveRules } from '../model/rubric.js';
import { compilePath, decide, partsOf, testsOf } from './conditions.js';
import { PLAYER } from './globs.js';

function faultOfGlob(glob: string): string | undefined {
  const parts = glob.split('/');
  if (/[<>]/.test(glob.replace(PLAYER, ''))) return `is not filled in: only ${PLAYER} may be in angle brackets, once`;
  if (glob.includes('\\')) return 'has a backslash. Separate folders with /';
  if (/^(\/|~\/|[A-Za-z]:|%\w+%)/.test(glob)) return "must start from the save's folder, which --saves names";
  if (parts.some((part) => /^\.{0,2}$/.test(part))) return 'has a part that is empty, . or ..';
  if (/\{.*,.*\}/.test(glob)) return 'has braces, which are not expanded. List each glob';
  if (parts.some((part) => part !== '**' && part.includes('**'))) return 'has ** beside other characters';
  if (glob !== glob.trim() || /\p{Cc}/u.test(glob)) return 'has a control character, or a space at one end';
  return undefined;
}

/** In XML every element but the root is a list, so a name straight after one never matches. */
function skipsList({ segments }: JSONPathQuery): boolean {
  const named = segments.map(({ selectors }) =>
    selectors.every((each) => each instanceof jsonpath.selectors.NameSelector),
  );
  const descends = segments.map((segment) => segment.toString().startsWith('..'));
  return named.some((name, at) => name && (at > 0 || descends[at]) && named[at + 1] && !descends[at + 1]);
}

function* faultsOfTest({ files }: SaveRules, { file = '', path }: Condition): Generator<string> {
  if (!Object.hasOwn(files, file)) yield `reads "${file}", and the files are: ${Object.keys(files).join(', ')}`;
  if (path === undefined) yield `reads "${file}" with no path. For the whole file, give "$"`;
  else yield* faultsOfPath(path, files[file]?.format);
}

function* faultsOfPath(path: string, format: string | undefined): Generator<string> {
  try {
    if (skipsList(compilePath(path)) && format === 'xml') {
      yield `has the path ${path}, but each XML element under the root is a list. Put [*] after its name`;
    }
  } catch (error) {
    yield `has the path ${path}, which is not JSONPath: ${messageOf(error)}`;
  }
}

function* faultsOfCondition(rules: SaveRules, condition: Condition): Generator<string> {
  const fields = Object.keys(condition);
  const forms = fields.filter((field) => ['all', 'any', 'not', 'file'].includes(field));
  if (forms.length !== 1) yield 'has a condition that needs exactly one of "all", "any", "not" and "file"';
  else if (forms[0] === 'file') yield* faultsOfTest(rules, condition);
  else if (fields.length > 1) yield `has a condition with other fields beside "${forms[0]}"`;
  for (const part of partsOf(condition)) yield* faultsOfCondition(rules, part);
}

function* faultsOf(rules: SaveRules): Generator<string> {
  for (const [kind, { format, globs, incidental = [] }] of Object.entries(rules.files)) {
    for (const path of incidental) {
      for (const fault of faultsOfPath(path, format)) yield `The "incidental" of "${kind}" ${fault}`;
    }
    for (const glob of globs) if (faultOfGlob(glob)) yield `The glob ${glob} ${faultOfGlob(glob)}`;
    if (new Set(globs.map((glob) => glob.includes(PLAYER))).size > 1) {
      yield `Only some globs of "${kind}" have ${PLAYER}. Put it in all or none`;
    }
  }
  const owners = [
    ...rules.ladder.map(({ name, when }) => ({ owner: `The rung "${name}"`, when })),
    ...(rules.cheats ?? []).map(({ sign, when }) => ({ owner: `The sign "${sign}"`, when })),
  ];
  for (const { owner, when } of owners) {
    for (const fault of faultsOfCondition(rules, when)) yield `${owner} ${fault}`;
    if (decide(when, () => undefined).holds) {
      yield `${owner} holds in a save with no files. Join its "not" with something that must be there`;
    }
  }
  const read = new Set(testsOf(rules).map(({ file }) => file));
  for (const kind of Object.keys(rules.files)) if (!read.has(kind)) yield `No condition reads the files "${kind}"`;
}

/** What the schema cannot say of a game's globs and conditions. @throws UsageError with the first fault. */
export function checkSaveRules(game: string, rules: SaveRules): void {
  const [fault] = faultsOf(rules);
  if (fault) throw new UsageError(`${game}: ${fault}.`);
}
