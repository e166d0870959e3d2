import { existsSync, readdirSync, statSync } from 'node:fs';
import { digestOf } from '../model/digest.js';
import { UsageError } from '../model/errors.js';
import { validate } from '../model/generated/rubric.js';
import type { LoadedRubric } from '../model/rubric.js';
import type { Run } from '../model/run.js';
import { packagePath } from '../system/home.js';
import { readUserJson } from '../system/user-file.js';
import { checkRubric } from './check.js';
import { rubricDigest } from './digest.js';
import { inBase64, readScreenshots } from './screenshots.js';

function readFrozen(file: string): Omit<LoadedRubric, 'builtIn'> {
  const rubric = readUserJson(file, validate);
  const { digest } = rubric;
  const again = 'Put it back as it was, or make it a new rubric with `tickproof rubric freeze`.';
  if (digest === undefined) throw new UsageError(`${file} is not frozen. Run \`tickproof rubric freeze\` on it first.`);
  if (digest !== rubricDigest(rubric)) throw new UsageError(`${file} has changed since it was frozen. ${again}`);
  checkRubric(rubric, file);
  const screenshots = readScreenshots(rubric, file);
  for (const [like, bytes] of screenshots) {
    if (digestOf(bytes) === rubric.images?.[like]) continue;
    throw new UsageError(`The screenshot ${like} has changed since ${file} was frozen. ${again}`);
  }
  return { rubric: { ...rubric, digest }, screenshots: inBase64(screenshots) };
}

// A rubric's newest version is `NAME.json`. Earlier ones stay as `NAME@VERSION.json`, to be found by digest.
function builtInNames(): string[] {
  const files = readdirSync(packagePath('rubrics')).filter((file) => file.endsWith('.json'));
  return files.map((file) => file.slice(0, -'.json'.length)).sort();
}

const loaded = new Map<string, LoadedRubric>();

function builtIn(name: string): LoadedRubric {
  const rubric = loaded.get(name) ?? { ...readFrozen(packagePath('rubrics', `${name}.json`)), builtIn: true };
  loaded.set(name, rubric);
  return rubric;
}

export function builtInRubrics(): LoadedRubric[] {
  return builtInNames().map(builtIn);
}

/** The built-in rubric that a run names: by digest where it gives one. Evidence never names a file. */
export function rubricNamedBy({ name, digest }: NonNullable<Run['rubric']>): LoadedRubric | null {
  const likely = builtInNames().filter((each) => each === name || (digest && each.startsWith(`${name}@`)));
  return likely.map(builtIn).find(({ rubric }) => digest === undefined || rubric.digest === digest) ?? null;
}

/** A built-in rubric by its name, or a frozen one from a file. @throws UsageError with the cause. */
export function loadRubric(nameOrFile: string): LoadedRubric {
  if (builtInNames().includes(nameOrFile)) return builtIn(nameOrFile);
  if (!existsSync(nameOrFile) || statSync(nameOrFile).isDirectory()) {
    throw new UsageError(`${nameOrFile} is neither a file nor a built-in rubric (${builtInNames().join(', ')}).`);
  }
  const frozen = readFrozen(nameOrFile);
  return { ...frozen, builtIn: rubricNamedBy(frozen.rubric) !== null };
}
