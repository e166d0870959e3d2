import { readFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { kindOf } from '../evidence/table.js';
import { UsageError } from '../model/errors.js';
import { validate } from '../model/generated/rubric.js';
import { describeBytes, LIMITS } from '../model/limits.js';
import type { GameRules, RubricFile, Screenshots } from '../model/rubric.js';
import { readGiven, readUserFile } from '../system/user-file.js';

const UNNAMED = 'The rubric';

/** A rubric's file, its value, or its value with the screenshots that it names. */
export type RubricSource = string | RubricFile | { rubric: RubricFile; screenshots?: Screenshots };

/** A rubric that fits its schema, and has had no other check. */
export interface RubricDraft {
  rubric: RubricFile;
  /** What messages call it. */
  shown: string;
  /** The bytes of each screenshot that it names, in name order. */
  readScreenshots(): Map<string, Buffer>;
}

export function screenshotsOf(rules: GameRules): string[] {
  return kindOf(rules).screenshots?.(rules) ?? [];
}

/** Where a screenshot lies, given its rubric's file. */
export function screenshotPath(file: string, like: string): string {
  const path = like.replaceAll('\\', '/');
  if (isAbsolute(path) || path.split('/').includes('..')) {
    throw new UsageError(`${file}: the screenshot ${like} must lie in the rubric's folder, or under it.`);
  }
  return join(dirname(file), path);
}

function decodeScreenshot(screenshots: Screenshots, like: string): Buffer {
  const base64 = screenshots[like];
  if (typeof base64 !== 'string') {
    const hint = 'Give the rubric as { rubric, screenshots }, with each screenshot in base64.';
    throw new UsageError(`The rubric names the screenshot ${like}, which was not given.`, { code: 'not-found', hint });
  }
  if (Buffer.byteLength(base64, 'base64') <= LIMITS.imageBytes) return Buffer.from(base64, 'base64');
  const message = `The screenshot ${like} is over the limit of ${describeBytes(LIMITS.imageBytes)}.`;
  throw new UsageError(message, { code: 'too-large' });
}

/** With a `file`, a value is taken as if it were that file, with its screenshots beside it. @throws UsageError */
export function readDraft(source: RubricSource, file = typeof source === 'string' ? source : undefined): RubricDraft {
  const given = typeof source === 'object' && 'rubric' in source ? source : { rubric: source, screenshots: {} };
  return draftOf(readGiven(given.rubric, validate, file ?? UNNAMED), file, given.screenshots);
}

/** One of the package's own. The tests hold those to the schema, so that each command need not. */
export function readOwnDraft(file: string): RubricDraft {
  return draftOf(JSON.parse(readFileSync(file, 'utf8')), file);
}

function draftOf(rubric: RubricFile, file: string | undefined, screenshots?: Screenshots): RubricDraft {
  const shown = file ?? UNNAMED;
  function read(like: string): Buffer {
    const path = screenshotPath(shown, like);
    return file === undefined ? decodeScreenshot(screenshots ?? {}, like) : readUserFile(path, LIMITS.imageBytes);
  }
  const names = [...new Set(Object.values(rubric.games).flatMap(screenshotsOf))].sort();
  return { rubric, shown, readScreenshots: () => new Map(names.map((like) => [like, read(like)])) };
}

export function inBase64(screenshots: Map<string, Buffer>): Screenshots {
  return Object.fromEntries([...screenshots].map(([like, bytes]) => [like, bytes.toString('base64')]));
}
