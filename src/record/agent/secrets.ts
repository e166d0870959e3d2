import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Rubric } from '../../model/rubric.js';
import { type RubricSource, screenshotPath } from '../../rubric/source.js';
import { defaultKeyPath } from '../../sign/keys.js';
import { packagePath } from '../../system/home.js';
import type { SetUpOptions } from '../set-up.js';
import { outputFolder } from './output.js';

/** What no sandbox may show. */
export function secretPaths(
  { out, key, rubric: source }: SetUpOptions & { rubric?: RubricSource },
  rubric: Rubric,
): string[] {
  const file = typeof source === 'string' && existsSync(source) ? source : undefined;
  const rubricFiles = file ? [file, ...Object.keys(rubric.images ?? {}).map((like) => screenshotPath(file, like))] : [];
  const keys = [dirname(defaultKeyPath()), ...(typeof key === 'string' ? [key] : [])];
  return [out, outputFolder(out), ...keys, ...rubricFiles, packagePath('rubrics')].map((path) => resolve(path));
}
