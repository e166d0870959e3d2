import { createPrivateKey, createPublicKey, sign } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { signRun } from '../../src/bundle/sign-run.js';
import { UsageError } from '../../src/model/errors.js';
import { validate } from '../../src/model/generated/sheet.js';
import { formatJson, parseJson } from '../../src/model/json.js';
import { sheetTable } from '../../src/report/sheet.js';
import { publicKeyText } from '../../src/sign/public-key.js';
import { within } from '../../src/system/within.js';
import { engineSettings } from '../../src/verify/options.js';
import { localRunner } from '../../src/verify/threads.js';
import { verifyOn } from '../../src/verify/verify.js';
import { tempDir } from '../support/cli.js';
import { problemsOf, reseal } from '../support/runs.js';
import { membersOf, unzipped, zipBytes } from '../support/zips.js';
import { changed } from './edits.js';

const { MUTATIONS, MUTATION_SEED = '2027' } = process.env;
const HANG_MS = 60_000;

// Node's own Ed25519, since tweetnacl's signatures would be most of the cost of a case.
const pkcs8 = Buffer.from(`302e020100300506032b657004220420${'01'.repeat(32)}`, 'hex');
const secret = createPrivateKey({ key: pkcs8, format: 'der', type: 'pkcs8' });
export const KEY = { publicKey: publicKeyText(createPublicKey(secret)), sign: (bytes) => sign(null, bytes, secret) };

/**
 * A test of seeded cases, which reports every one that fails. It runs `usual` of them, or its `share` of each 10,000
 * that MUTATIONS asks for. `check` names how a case ended, and each ending in `reaches` must come up, which shows
 * that the damage gets as far as it is meant to.
 */
export function mutations(name, { usual, share, reaches }, cases: fc.Arbitrary<unknown>[], check) {
  const numRuns = MUTATIONS ? Math.max(usual, Math.round((share * Number(MUTATIONS)) / 10_000)) : usual;
  test(name, { timeout: 2 * HANG_MS + numRuns * 10_000 }, async () => {
    const endings = {};
    const faults = [];
    for (const each of fc.sample(fc.tuple(...cases), { seed: Number(MUTATION_SEED), numRuns })) {
      try {
        const ending = await within(HANG_MS, check(...each));
        if (ending === undefined) throw new Error('It hangs.');
        endings[ending as string] = (endings[ending as string] ?? 0) + 1;
      } catch (error) {
        faults.push(`${JSON.stringify(each)}: ${error.message}`);
      }
    }
    if (MUTATIONS) console.log(`${numRuns} mutations, ${name}: ${JSON.stringify(endings)}`);
    expect(faults).toEqual([]);
    expect(Object.keys(endings)).toEqual(expect.arrayContaining(reaches));
  });
}

/**
 * Signs of a fault of ours in what should be a plain cause: a stack, or the words of the JavaScript engine. The advice
 * on bad JSON names NaN on purpose.
 */
export const CRASH =
  /\n\s+at .*:\d+:\d+|Cannot read prop|is not (a function|iterable)|call stack|\[object |undefined|(?<!a comment, )\bNaN\b/;

/** Null for work that is refused in plain words. A refusal also wraps faults of ours, so its causes are looked at. */
export function unlessRefused<T>(work: Promise<T>): Promise<T | null> {
  return work.catch((error) => {
    for (let cause = error; cause; cause = cause.cause) {
      if (cause instanceof TypeError || cause instanceof RangeError) throw new Error(cause.stack);
    }
    if (!(error instanceof UsageError) || error.code === 'io') throw error;
    expect(error.message).not.toMatch(CRASH);
    return null;
  });
}

/** A sheet must not blame the verifier, and must be one that can be printed and read back. */
export function checkSheet(sheet) {
  for (const { code, message } of problemsOf(sheet)) {
    expect(['verifier-fault', 'tool-missing'], message).not.toContain(code);
    expect(message).not.toMatch(CRASH);
    expect(message).not.toContain(join(tmpdir(), 'tickproof'));
  }
  expect(sheetTable(parseJson(formatJson(sheet), validate, 'The sheet')).match(CRASH)?.input).toBeUndefined();
  return sheet;
}

/** Gives a function from a path to its sheet, or to null if it is refused. Engines stay up from one case to the next. */
export async function verifier(engines = {}) {
  const runner = await localRunner(1, engineSettings(engines));
  afterAll(() => runner.close());
  return async (path, rubric) => {
    const verified = await unlessRefused(verifyOn(runner, path, { rubric }));
    return verified && checkSheet(verified.sheet);
  };
}

/** How a case ended: `refused`, `scored`, or the code of its first problem. */
export function endingOf(sheet) {
  return sheet ? (problemsOf(sheet)[0]?.code ?? 'scored') : 'refused';
}

const scratch = tempDir();

/** The path of a mutant, where the one before it is cleared away. */
export function freshPath(name) {
  rmSync(join(scratch, name), { recursive: true, force: true });
  return join(scratch, name);
}

export function asFile(bytes, name = 'mutant.zip') {
  const file = freshPath(name);
  writeFileSync(file, bytes);
  return file;
}

export const asBundle = (members) => asFile(zipBytes(members, 'tickproof bundle'));

export function asFolder(members) {
  const folder = freshPath('mutant');
  mkdirSync(folder);
  for (const { name, data } of members) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), data);
  }
  return folder;
}

/** A folder of these files, sealed again. Unless `changedName` is the run's manifest, episodes keep their bytes. */
export const asResealed = (members, changedName) =>
  reseal(asFolder(members), { key: KEY, rebind: changedName === 'run.json' });

/** An honest run that earns some of the points, so that a change either way would show. */
export async function sampleOf(judge, run, rubric) {
  const zip = join(tempDir(), 'bundle.zip');
  await signRun(run, zip, { key: KEY });
  const sheet = await judge(zip, rubric);
  expect(problemsOf(sheet)).toEqual([]);
  expect(sheet.score).toBeGreaterThan(0);
  expect(sheet.score).toBeLessThan(sheet.outOf);
  const [{ data: bytes }] = membersOf(dirname(zip));
  return { judge: (path) => judge(path, rubric), sheet, files: membersOf(run), sealed: await unzipped(zip), bytes };
}

/** Changes a file of a bundle, and leaves the seals. */
export async function checkUnderSeal(sample, change) {
  const { members, name } = changed(sample.sealed, change);
  const sheet = await sample.judge(asBundle(members));
  if (sheet?.score == null) return endingOf(sheet);
  // DSSE signs what an envelope says, not its layout, so only that can change in the outermost seal.
  expect(name).toBe('submission.seal.json');
  expect(sheet).toEqual(sample.sheet);
  return 'scored';
}

/** The run and each of its episodes have the honest score, or none. */
export function checkSameOrNone(sheet, honest, what) {
  if (sheet?.score != null) expect(sheet.score, what).toBe(honest.score);
  for (const { id, score } of sheet?.episodes ?? []) {
    const before = honest.episodes.find((each) => each.id === id);
    if (score !== null) expect(score, `${what}, ${id}`).toBe(before?.score);
  }
  return endingOf(sheet);
}
