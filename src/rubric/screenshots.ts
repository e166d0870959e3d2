import { dirname, isAbsolute, join } from 'node:path';
import { kindOf } from '../evidence/table.js';
import { UsageError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import type { GameRules, RubricFile } from '../model/rubric.js';
import { readUserFile } from '../system/user-file.js';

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

/** The bytes of each screenshot that the rubric in `file` names. */
export function readScreenshots(rubric: RubricFile, file: string): Map<string, Buffer> {
  const names = [...new Set(Object.values(rubric.games).flatMap(screenshotsOf))].sort();
  return new Map(names.map((like) => [like, readUserFile(screenshotPath(file, like), LIMITS.imageBytes)]));
}

export function inBase64(screenshots: Map<string, Buffer>): Record<string, string> {
  return Object.fromEntries([...screenshots].map(([like, bytes]) => [like, bytes.toString('base64')]));
}
