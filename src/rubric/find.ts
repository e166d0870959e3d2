import { existsSync, readdirSync, statSync } from 'node:fs';
import { digestOf } from '../model/digest.js';
import { UsageError } from '../model/errors.js';
import type { LoadedRubric } from '../model/rubric.js';
import type { Run } from '../model/run.js';
import { isLitter } from '../store/source.js';
import { packagePath } from '../system/home.js';
import { nameGiven } from '../system/user-file.js';
import { checkRubric, rubricDigest } from './check.js';
import { inBase64, type RubricSource, readDraft, readOwnDraft } from './source.js';

function readFrozen(source: RubricSource, draft = readDraft(source)): Omit<LoadedRubric, 'builtIn'> {
  const { rubric, shown, readScreenshots } = draft;
  const { digest } = rubric;
  if (digest === undefined)
    throw new UsageError(`${shown} is not frozen.`, { hint: 'Run `tickproof rubric freeze` on it first.' });
  const hint = 'Put it back as it was, or make it a new rubric with `tickproof rubric freeze`.';
  if (digest !== rubricDigest(rubric)) throw new UsageError(`${shown} has changed since it was frozen.`, { hint });
  checkRubric(rubric, shown);
  const screenshots = readScreenshots();
  for (const [like, bytes] of screenshots) {
    if (digestOf(bytes) === rubric.images?.[like]) continue;
    throw new UsageError(`The screenshot ${like} has changed since ${nameGiven(source, 'the rubric')} was frozen.`, {
      hint,
    });
  }
  return { rubric: { ...rubric, digest }, screenshots: inBase64(screenshots) };
}

// A rubric's newest version is `NAME.json`. Earlier ones stay as `NAME@VERSION.json`, to be found by digest.
function builtInNames(): string[] {
  const files = readdirSync(packagePath('rubrics')).filter((file) => file.endsWith('.json') && !isLitter(file));
  return files.map((file) => file.slice(0, -'.json'.length)).sort();
}

const loaded = new Map<string, LoadedRubric>();

function builtIn(name: string): LoadedRubric {
  const file = packagePath('rubrics', `${name}.json`);
  const rubric = loaded.get(name) ?? { ...readFrozen(file, readOwnDraft(file)), builtIn: true };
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

/**
 * A built-in rubric by its name, or a frozen one. A value gets every check that a file does, and only its digest can
 * make it built in. @throws UsageError with the cause.
 */
export function loadRubric(source: RubricSource): LoadedRubric {
  if (typeof source === 'string') {
    if (builtInNames().includes(source)) return builtIn(source);
    if (!existsSync(source) || statSync(source).isDirectory()) {
      const message = `${source} is neither a file nor a built-in rubric (${builtInNames().join(', ')}).`;
      throw new UsageError(message, { code: 'not-found' });
    }
  }
  const frozen = readFrozen(source);
  return { ...frozen, builtIn: rubricNamedBy(frozen.rubric) !== null };
}
