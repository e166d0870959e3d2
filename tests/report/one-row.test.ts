import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { deriveRubric, joinSheets, readSheets, signReview } from '../../src/index.js';
import { freezeAs } from '../../src/rubric/freeze.js';
import { playRun, writeRun } from '../ggbench/evidence.js';
import { tempDir } from '../support/cli.js';
import { copyOf, editJson, KEY, liveRun, OTHER_KEY, readJson, reseal, sheetOf, trustFile } from '../support/runs.js';
import { bundleOf, drawnRubric, REVIEWER, reportOf, rowsOf, STRANGER, sealed, standings, VERIFIER } from './support.js';

const draw = '0'.repeat(64);
const ggbenchRun = (play = {}) => writeRun(tempDir(), playRun({ horizon: 6, seeds: [1000], agent: 'bob', ...play }));
let rubric: string;
let trust: string;
let native: string;
let foreign: string;
/** Two versions of the rubric of each of those runs. */
let rubrics: Record<string, string[]>;

async function withNextVersion(file) {
  const { digest: _, ...rules } = readJson(file);
  const next = join(tempDir(), 'next.json');
  await freezeAs({ ...rules, version: 'next' }, next);
  return [file, next];
}

beforeAll(async () => {
  rubric = await drawnRubric();
  native = await liveRun({ rubric, draw, agent: { name: 'alice' } });
  foreign = ggbenchRun();
  const derived = join(tempDir(), 'derived.json');
  await deriveRubric(foreign, derived);
  rubrics = { native: await withNextVersion(rubric), foreign: await withNextVersion(derived) };
  const digests = [...rubrics.native, ...rubrics.foreign].map((file) => readJson(file).digest);
  const keys = Object.entries({ recorder: KEY, verifier: VERIFIER, reviewer: REVIEWER });
  trust = trustFile(
    keys.map(([role, key]) => [key, role]),
    digests,
  );
});

const graded = (path, more = {}) => sheetOf(path, { rubric, trust, ...more });
const gradedForeign = (path, more = {}) => graded(path, { rubric: rubrics.foreign[0], ...more });
const review = (run, episode, more = {}) =>
  signReview(run, episode, { rubric, decision: 'reject', reason: 'Copied.', key: REVIEWER, ...more });

test('no order of wrapping, verifying and reviewing gives a run two rows, or a rejected run a rank', async () => {
  const withStray = (run) => {
    const copy = copyOf(run);
    writeFileSync(join(copy, 'stray.txt'), '');
    return copy;
  };
  const wrappings = async (run, ...more) => [
    await bundleOf(run, KEY, { witnessed: true }),
    await bundleOf(run, STRANGER),
    await bundleOf(run, OTHER_KEY, ...more),
    run,
    withStray(run),
  ];
  const runs = {
    native: { agent: 'alice', paths: await wrappings(native), rejection: await review(native, 'lamps') },
    foreign: {
      agent: 'bob',
      paths: await wrappings(foreign, { name: 'mallory', witnessed: true }),
      rejection: await review(foreign, 'coin-run', { rubric: rubrics.foreign[0] }),
    },
  };
  const known = new Map();
  async function sheetFor(run, wrapping, version, isReviewed, isTrusted) {
    const call = JSON.stringify([run, wrapping, version, isReviewed, isTrusted]);
    const reviews = isReviewed ? [runs[run].rejection] : [];
    const options = { rubric: rubrics[run][version], reviews, trust: isTrusted ? trust : undefined };
    if (!known.has(call)) known.set(call, await sheetOf(runs[run].paths[wrapping], options));
    return known.get(call);
  }
  const run = fc.constantFrom('native', 'foreign');
  const verifying = fc.record({
    run,
    wrapping: fc.nat(4),
    version: fc.nat(1),
    withReviews: fc.boolean(),
    withTrust: fc.constantFrom(true, true, false),
    sealer: fc.constantFrom('verifier', 'verifier', 'stranger', 'nobody'),
  });
  const step = fc.oneof({ arbitrary: verifying, weight: 6 }, { arbitrary: fc.record({ rejects: run }), weight: 1 });
  const seen = { official: 0, rejected: 0 };

  const property = fc.asyncProperty(fc.array(step, { maxLength: 14, size: 'max' }), async (steps) => {
    const reviewed = new Set();
    const made = [];
    for (const { rejects, run, wrapping, version, withReviews, withTrust, sealer } of steps) {
      if (rejects) {
        reviewed.add(rejects);
        continue;
      }
      const isReviewed = withReviews && reviewed.has(run);
      const sheet = await sheetFor(run, wrapping, version, isReviewed, withTrust);
      const files = sealer === 'nobody' ? sheet : sealed(sheet, sealer === 'verifier' ? VERIFIER : STRANGER);
      made.push({
        run,
        version,
        isReviewed,
        isVouched: sealer === 'verifier',
        read: readSheets([files], { trust })[0],
      });
    }
    const { report, sources } = joinSheets(made.map(({ read }) => read));
    for (const key of new Set(made.map(({ run, version }) => `${run} ${version}`))) {
      const own = made.filter(({ run, version }) => `${run} ${version}` === key);
      const rows = rowsOf(report).filter(({ id }) => own.some(({ read }) => read === sources.get(id)));
      expect(rows).toHaveLength(1);
      const rejections = made.filter(({ run, isReviewed }) => run === own[0].run && isReviewed);
      // Anyone can write an unsealed sheet, so its word holds only against others of its kind.
      if (rejections.some(({ isVouched }) => isVouched || own.every((each) => !each.isVouched))) {
        expect(rows[0]).toMatchObject({ rank: null, score: null });
        seen.rejected++;
      } else if (own.some(({ isVouched, read }) => isVouched && read.sheet.standing === 'official')) {
        expect(rows[0]).toMatchObject({ class: 'official', rank: 1, agent: runs[own[0].run].agent });
        seen.official++;
      }
    }
  });
  await fc.assert(property, { seed: 12, numRuns: 150 });
  expect(Math.min(seen.official, seen.rejected)).toBeGreaterThan(30);
});

describe("a stranger cannot move another's row", () => {
  test('with an earlier state of the run, or one episode of it', async () => {
    const whole = sealed(await graded(native));
    const part = await graded(join(native, (await graded(native)).episodes[0].id));
    expect(standings([whole, sealed(part)], trust)).toEqual(['official 1 alice']);
    const signed = sealed(await gradedForeign(await bundleOf(foreign, OTHER_KEY)));
    const loose = sealed(await gradedForeign(join(foreign, 'coin-run-1000')));
    expect(standings([signed, loose], trust)).toEqual(['provisional 1 bob']);
  });

  test('with a sheet that no verifier sealed, whatever it claims', async () => {
    const honest = await graded(native);
    const rejected = await graded(native, { reviews: [await review(native, 'lamps')] });
    const another = { ...(await graded(await liveRun({ rubric, agent: { name: 'ALICE' } }))), score: 0 };
    const rows = rowsOf(reportOf([sealed(honest), rejected, sealed(rejected, STRANGER), another], trust));
    expect(rows).toHaveLength(2);
    expect(rows[0]).toEqual({ ...rowsOf(reportOf([sealed(honest)], trust))[0], verifiedAt: expect.any(String) });
  });

  test("with a mixture of two agents' episodes", async () => {
    const other = ggbenchRun({ latency: () => 2 });
    const mixture = copyOf(foreign);
    cpSync(join(other, 'coin-run-1000'), join(mixture, 'coin-run-1000'), { recursive: true });
    const bundles = [
      await bundleOf(foreign, KEY, { witnessed: true }),
      await bundleOf(other, KEY, { witnessed: true, name: 'carol' }),
      ...(await Promise.all([foreign, mixture, other].map((run) => bundleOf(run, STRANGER)))),
    ];
    const sheets = await Promise.all(bundles.map(async (each) => sealed(await gradedForeign(each))));
    expect(standings(sheets, trust)).toEqual(['official 1 bob', 'official 1 carol', 'provisional 1 bob']);
  });

  test('by signing it later under a name of their own, which the row discloses', async () => {
    const selfSigned = await liveRun({ rubric, key: OTHER_KEY, witnessed: false, agent: { name: 'bob' } });
    for (const [run, grade] of [
      [selfSigned, graded],
      [foreign, gradedForeign],
    ]) {
      const own = sealed(await grade(await bundleOf(run, OTHER_KEY)));
      const taken = sealed(await grade(await bundleOf(run, STRANGER, { name: 'mallory' })));
      expect(rowsOf(reportOf([taken, own], trust))).toMatchObject([
        { agent: 'bob', alsoClaimedBy: [{ agent: 'mallory' }] },
      ]);
    }
  });
});

test('an agent is a name and a key, and names that look alike are one', async () => {
  const named = async (name, key = KEY) => sealed(await graded(await liveRun({ rubric, key, agent: { name } })));
  const sheets = [await named('big bob', STRANGER)];
  for (const name of ['big bob ', 'big bob', 'big\u00a0 bob\u200b', '\u3164ｂig Bob', 'big rob'])
    sheets.push(await named(name));
  const rows = rowsOf(reportOf(sheets, trust)).map((row) => `${row.class} ${row.agent} ${row.runs}`);
  expect(rows).toEqual([...Array(4).fill('official big bob 4'), 'official big rob 1', 'provisional big bob 1']);
});

describe('a rejection', () => {
  test('holds under every rubric until a review replaces it, under any of them', async () => {
    const [first, next] = rubrics.native;
    const rejection = await review(native, 'lamps');
    const sheets = [sealed(await graded(native)), sealed(await graded(native, { rubric: next, reviews: [rejection] }))];
    expect(standings(sheets, trust)).toEqual(['provisional null alice', 'provisional null alice']);
    const back = await review(native, 'lamps', { rubric: next, decision: { rung: null }, replaces: [rejection] });
    const reviews = [rejection, back];
    sheets.push(sealed(await graded(native, { rubric: first, reviews })));
    sheets.push(sealed(await graded(native, { rubric: next, reviews })));
    expect(standings(sheets, trust)).toEqual(['official 1 alice', 'official 1 alice']);
  });

  test.each([
    ['its own id', (run) => run],
    ['another id', (run) => Object.assign(run, { id: 'f'.repeat(32) })],
  ])('is flagged on the same inputs, sealed again under %s', async (_, change) => {
    const reviews = [await review(native, 'lamps')];
    const again = copyOf(native);
    editJson(join(again, 'run.json'), (run) => Object.assign(change(run).agent, { model: 'new' }));
    const sheets = [await graded(native, { reviews }), await graded(reseal(again), { reviews })];
    expect(sheets.map(({ notes }) => notes.join().includes('same inputs as 1 episode'))).toEqual([false, true]);
    const [{ game, episodes }] = reportOf(
      sheets.map((each) => sealed(each)),
      trust,
    ).sharedInputs;
    expect([game, ...episodes.map(({ rejected }) => rejected).sort()]).toEqual(['lamps', false, true]);
  });

  test("is not needed to flag one agent's whole run, sealed twice", async () => {
    const twin = await liveRun({ rubric, draw, agent: { name: 'alice' } });
    expect(reportOf([await graded(native), await graded(twin)], trust).sharedInputs).toHaveLength(2);
  });
});

test("a person's run is a baseline, and is never ranked", async () => {
  expect(standings([sealed({ ...(await graded(native)), origins: ['human'] })], trust)).toEqual(['human null alice']);
});

test("a replay's score is never overruled", async () => {
  await expect(review(native, 'lamps', { decision: { rung: null, correct: true } })).rejects.toThrow('never overruled');
});
