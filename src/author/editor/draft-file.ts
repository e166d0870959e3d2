// The rubric's own file changes only when it is frozen. Until then the work is saved beside it, as `FILE.draft`.
import { existsSync, rmSync, statSync } from 'node:fs';
import { format, parse, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { digestOf } from '../../model/digest.js';
import { UsageError } from '../../model/errors.js';
import { decodeText, formatJson } from '../../model/json.js';
import type { RubricFile } from '../../model/rubric.js';
import { loadRubric } from '../../rubric/find.js';
import { readDraft } from '../../rubric/source.js';
import { readUserFile } from '../../system/user-file.js';
import { rewriteWhole, writeAllWhole } from '../../system/write-whole.js';
import type { Saved } from '../../web/editor/protocol.js';

const region = z.array(z.number()).length(4);
const pictured = z.looseObject({ like: z.string(), region });
const screen = pictured.extend({ result: z.enum(['win', 'loss', 'progress']), digits: z.array(pictured).optional() });
const rung = z.looseObject({
  name: z.string(),
  points: z.number(),
  screen: z.string(),
  reads: pictured.partial({ like: true }).optional(),
});

/** As much of the schema as unfinished work must fit, for the page to show it. */
export const UNFINISHED_RULES = z.looseObject({
  evidence: z.literal('video'),
  screens: z.record(z.string(), screen),
  ladder: z.array(rung),
});
const OTHER_RULES = z.looseObject({ evidence: z.string().refine((kind) => kind !== 'video') });
const UNFINISHED = z.looseObject({ games: z.record(z.string(), z.union([UNFINISHED_RULES, OTHER_RULES])) });

/** It lets a value through untouched, so that its keys keep the author's order. */
export const UNFINISHED_RUBRIC = z.custom<RubricFile>((value) => UNFINISHED.safeParse(value).success);

export const draftPath = (file: string) => `${file}.draft`;

/** A rubric that holds games out may be private, and so must its copies be. */
const modeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.mode;

function bytesAt(path: string): Buffer | undefined {
  const bytes = existsSync(path) ? readUserFile(path) : undefined;
  return bytes?.length ? bytes : undefined;
}

/** Undefined where there is none yet. @throws UsageError for a file that is not a rubric. */
export function readRubricFile(file: string): RubricFile | undefined {
  return bytesAt(file) && readDraft(file).rubric;
}

function unlessFaulty<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** For a file that may be in the middle of an edit elsewhere. */
const rubricIfSound = (file: string) => unlessFaulty(() => readRubricFile(file));

/** @throws UsageError */
export function readDraftFile(file: string): RubricFile | undefined {
  const path = draftPath(file);
  const bytes = bytesAt(path);
  try {
    return bytes && UNFINISHED_RUBRIC.parse(JSON.parse(decodeText(bytes, path)));
  } catch (cause) {
    throw new UsageError(`${path} is not a draft that the editor can read.`, {
      hint: 'Mend it, or move it away.',
      cause,
    });
  }
}

/** The rubric's file, where it was written after its draft. */
export function newerThanDraft(file: string): RubricFile | undefined {
  const [own, draft] = [file, draftPath(file)].map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs);
  return own !== undefined && draft !== undefined && own > draft ? rubricIfSound(file) : undefined;
}

export function savedState(file: string): Saved {
  const draft = bytesAt(draftPath(file));
  // The file counts beside its draft, or freezing would drop what was typed into it meanwhile, such as a `launch`.
  const revision = [draft, bytesAt(file)].map((bytes) => digestOf(bytes ?? '')).join();
  if (draft) return { revision, state: 'draft' };
  if (!rubricIfSound(file)) return { revision, state: 'new' };
  return { revision, state: unlessFaulty(() => loadRubric(resolve(file))) ? 'frozen' : 'unfrozen' };
}

/** @throws UsageError unless the files are as they were when the page last heard of them. */
export function checkRevision(file: string, revision: string): void {
  if (savedState(file).revision === revision) return;
  throw new UsageError(`${file} was changed in another tab or program.`, {
    code: 'conflict',
    hint: 'Reload this page to go on from there.',
  });
}

export function saveDraft(file: string, rubric: RubricFile): void {
  if (isDeepStrictEqual(rubric, rubricIfSound(file))) rmSync(draftPath(file), { force: true });
  else writeAllWhole([[draftPath(file), formatJson(rubric), modeOf(file)]]);
}

/** Runs may name the rubric that is replaced, so it stays beside its screenshots. Gives the path of that copy. */
export function replaceRubric(file: string, frozen: RubricFile): string | undefined {
  const before = isDeepStrictEqual(frozen, rubricIfSound(file)) ? undefined : bytesAt(file);
  const { dir, name, ext } = parse(file);
  const kept = before && format({ dir, name: `${name}.was-${digestOf(before).slice(-8)}`, ext });
  if (before && kept) writeAllWhole([[kept, before, modeOf(file)]]);
  rewriteWhole(file, formatJson(frozen));
  rmSync(draftPath(file), { force: true });
  return kept;
}
