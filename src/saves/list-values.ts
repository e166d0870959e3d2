import { messageOf, UsageError } from '../model/errors.js';
import type { Json } from '../model/json.js';
import type { SaveRules } from '../model/rubric.js';
import { clip } from '../model/wording.js';
import { SaveDamage } from './damage.js';
import { type FileMatch, fileMatcher, zipMatcher } from './globs.js';
import { parseSave, unpack } from './parse.js';
import { compilePath, type Path } from './path.js';

/** Which of a save's values to list. */
export interface ValueQuery {
  /** A JSONPath. Only the values at it, or under it. */
  under?: string;
  /** Only the values whose file, path or value has this text, in any case. */
  containing?: string;
  /** Only the values that the starting save does not have, or has otherwise. */
  changed?: boolean;
  /** The default is 100. They are shared among the files, so that a large one hides no other. */
  mostValues?: number;
}

export interface ListedValue {
  /** A JSONPath that a rung can take as it is. */
  path: string;
  /** A long text is cut short. Of lists and objects, only the empty ones are values here. */
  value: Json;
  /** The starting save's value at that path, where it has one. */
  atStart?: Json;
}

export interface ListedFile {
  /** Its path in the save, and what the rubric calls such files. */
  name: string;
  kind: string;
  /** Why it cannot be read. */
  damage?: string;
  values: ListedValue[];
  /** How many values the query found in it, listed or not. */
  found: number;
}

export interface SaveListing {
  files: ListedFile[];
  /** The first few files of the folder that no glob names, and how many there are. */
  unread: { names: string[]; count: number };
}

type Save = ReadonlyMap<string, Buffer>;
type Location = (string | number)[];

const DEFAULT_VALUES = 100;
const MOST_UNREAD = 20;
const LONGEST_TEXT = 200;

function stepText(step: string | number): string {
  if (typeof step === 'number') return `[${step}]`;
  if (/^[A-Za-z_]\w*$/.test(step)) return `.${step}`;
  return `['${JSON.stringify(step).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}']`;
}

function childOf(value: Json | undefined, step: string | number): Json | undefined {
  const isThere = typeof value === 'object' && value !== null && Object.hasOwn(value, step);
  return isThere ? (value as Record<string, Json>)[step] : undefined;
}

function visitLeaves(value: Json, atStart: Json | undefined, path: string, visit: (leaf: ListedValue) => void): void {
  const isParent = typeof value === 'object' && value !== null;
  const steps: Location = Array.isArray(value) ? [...value.keys()] : isParent ? Object.keys(value) : [];
  if (steps.length === 0) visit({ path, value, atStart });
  for (const step of steps)
    visitLeaves(childOf(value, step) as Json, childOf(atStart, step), path + stepText(step), visit);
}

/** A value where the other save has a list or an object is shown as that kind's empty one. */
function shortened(value: Json): Json {
  if (typeof value === 'string') return clip(value, LONGEST_TEXT);
  if (typeof value !== 'object' || value === null) return value;
  return Array.isArray(value) ? [] : {};
}

function compileUnder(under = '$'): Path {
  try {
    return compilePath(under);
  } catch (error) {
    throw new UsageError((option) => `${option('under')} takes a JSONPath, such as $.levels: ${messageOf(error)}.`);
  }
}

async function documentOf(save: Save | undefined, name: string, { reading, companion }: FileMatch) {
  const bytes = save?.get(name);
  const beside = companion === undefined ? undefined : save?.get(companion);
  return bytes && parseSave(reading, unpack(bytes), beside && unpack(beside));
}

/** Cuts the longest lists down first, until `most` values are left in all. */
function shareOut(files: ListedFile[], most: number): void {
  let left = most;
  const shortestFirst = files.toReversed().sort((a, b) => a.values.length - b.values.length);
  for (const [n, file] of shortestFirst.entries()) {
    file.values = file.values.slice(0, Math.floor(left / (files.length - n)));
    left -= file.values.length;
  }
}

/**
 * The values of a save as the rules read it, each with its path. `present` names every file in its folder.
 * @throws UsageError for a query that makes no sense.
 */
export async function listValues(
  { save, start, present }: { save: Save; start?: Save; present: string[] },
  rules: SaveRules,
  { under, containing = '', changed = false, mostValues = DEFAULT_VALUES }: ValueQuery,
): Promise<SaveListing> {
  if (!Number.isInteger(mostValues) || mostValues < 0)
    throw new UsageError((option) => `${option('mostValues')} must be a whole number.`);
  if (changed && !start) throw new UsageError((option) => `${option('changed')} goes with ${option('startSaves')}.`);
  const roots = compileUnder(under);
  const sought = containing.toLowerCase();
  const has = (text: string) => text.toLowerCase().includes(sought);

  async function listFile(name: string, match: FileMatch): Promise<ListedFile> {
    const file: ListedFile = { name, kind: match.kind, values: [], found: 0 };
    const takesAll = has(name);
    function take({ path, value, atStart }: ListedValue): void {
      if (changed && JSON.stringify(value) === JSON.stringify(atStart)) return;
      if (!takesAll && !has(path) && !has(JSON.stringify(value))) return;
      if (file.found++ >= mostValues) return;
      file.values.push({
        path,
        value: shortened(value),
        ...(atStart !== undefined && { atStart: shortened(atStart) }),
      });
    }
    let reading = '';
    try {
      const document = (await documentOf(save, name, match)) ?? null;
      reading = 'in the starting save, ';
      const before = await documentOf(start, name, match);
      for (const { location, value } of roots.find(document))
        visitLeaves(value as Json, location.reduce(childOf, before), `$${location.map(stepText).join('')}`, take);
    } catch (error) {
      if (!(error instanceof SaveDamage)) throw error;
      file.damage = reading + error.message;
    }
    return file;
  }

  const kindsOf = fileMatcher(rules);
  const files: ListedFile[] = [];
  for (const name of save.keys()) for (const match of kindsOf(name)) files.push(await listFile(name, match));
  shareOut(files, mostValues);
  const isZip = zipMatcher(rules);
  const unread = present.filter((name) => !save.has(name) && !isZip(name));
  return { files, unread: { names: unread.slice(0, MOST_UNREAD), count: unread.length } };
}
