import fc from 'fast-check';
import { expect, test } from 'vitest';
import { madeUpSheet, PACES } from '../../scripts/made-up-sheets.js';
import { digestOf } from '../../src/model/digest.js';
import { summarise } from '../../src/report/join/entry.js';
import { buildReport } from '../../src/report/leaderboard.js';
import { runningReport } from '../../src/report/running-report.js';
import { siteFiles, siteLookup } from '../../src/report/site/site-files.js';
import { FIXTURE, sheetOf } from '../support/runs.js';

const base = await sheetOf(FIXTURE);
const made = (agent, more = {}) => madeUpSheet(base, { agent, games: 2, ...more });
const read = (file, sheet) => ({ sheet, file, verifier: 'league', madeAt: 0 });

const sometimes = (each) => fc.option(each, { nil: undefined, freq: 2 });
const episode = fc.record({ evidence: fc.nat(20), inputs: fc.nat(9), review: sometimes(fc.nat(3)) });
/** Drawn from so few values that sheets often bear on each other, in each way that they can. */
const traits = fc.record({
  agent: fc.constantFrom('a', 'A', 'b'),
  owner: fc.nat(1),
  run: sometimes(fc.nat(5)),
  entrant: sometimes(fc.record({ key: fc.nat(1), attempt: fc.nat(5) })),
  pace: fc.constantFrom(...PACES.slice(0, 2)),
  score: fc.constantFrom(null, 10, 20, 30),
  isVouched: fc.constantFrom(true, true, true, false),
  episodes: fc.tuple(episode, episode),
});

function sheetWith({ agent, owner, run, entrant, pace, score, episodes }) {
  const sheet = made(agent, { pace });
  const reviewOf = ({ evidence, review }) => ({
    digest: digestOf(`review ${evidence} ${review % 2}`),
    decision: 'reject',
    effect: review < 3 ? 'applied' : 'replaced',
  });
  return {
    ...sheet,
    score,
    run: run === undefined ? undefined : digestOf(`run ${run}`),
    signers: [{ sealed: 'run', fingerprint: `key-${owner}`, name: null }],
    entrant: entrant && { name: `entrant-${entrant.key}`, key: `entrant-${entrant.key}`, attempt: entrant.attempt },
    episodes: episodes.map((each, at) => ({
      ...sheet.episodes[at],
      evidence: digestOf(`evidence ${each.evidence}`),
      inputsDigest: digestOf(`inputs ${each.inputs}`),
      activity: { ...sheet.episodes[at].activity, inputs: 10 },
      reviews: each.review === undefined ? undefined : [reviewOf(each)],
    })),
  };
}

test('a report that is kept up is the one that is built afresh, whatever comes, changes or goes', () => {
  // With enough sheets that no change reaches, the rest are settled without them.
  const bystanders = Array.from({ length: 16 }, (_, n) => read(`bystander-${n}`, made(`bystander-${n}`)));
  const step = fc.record({ place: fc.nat(7), traits: fc.option(traits), isShown: fc.constantFrom(true, true, false) });
  const seen = { shared: 0, merged: 0, overtaken: 0, averaged: 0 };
  const property = fc.property(fc.array(step, { maxLength: 14, size: 'max' }), (steps) => {
    const [running, suites, sheets] = [runningReport(), new Map(), new Map()];
    function put(each) {
      sheets.set(each.file, each);
      running.put(summarise(each, suites));
    }
    bystanders.forEach(put);
    running.report();
    for (const { place, traits, isShown } of steps) {
      const file = `sheet-${place}`;
      if (traits) put({ file, sheet: sheetWith(traits), verifier: traits.isVouched ? 'league' : null, madeAt: place });
      else if (sheets.delete(file)) running.remove(file);
      if (!isShown) continue;
      const report = running.report();
      expect(JSON.stringify(report)).toBe(JSON.stringify(buildReport([...sheets.values()].reverse())));
      const rows = report.boards.flatMap(({ runs }) => runs);
      seen.shared += report.sharedInputs.length;
      seen.merged += sheets.size - report.sheets;
      seen.overtaken += rows.filter(({ incomplete }) => incomplete?.includes('review')).length;
      seen.averaged += rows.filter(({ attempts }) => attempts?.length > 1).length;
    }
  });
  fc.assert(property, { seed: 17, numRuns: Number(process.env.REPORT_RUNS ?? 200), unbiased: true });
  for (const [kind, count] of Object.entries(seen)) expect(count, kind).toBeGreaterThan(5);
});

test("a rejection on a part's sheet takes the score of the joined run, until it is replaced", () => {
  const [running, suites] = [runningReport(), new Map()];
  const put = (file, sheet) => running.put(summarise(read(file, sheet), suites));
  const withFirst = ({ episodes: [first, ...rest], ...sheet }, more) => ({
    ...sheet,
    episodes: [{ ...first, ...more }, ...rest],
  });
  const part = made('part');
  const reviewed = (effect) => withFirst(part, { reviews: [{ digest: digestOf('no'), decision: 'reject', effect }] });
  const joinedRow = () =>
    running
      .report()
      .boards.flatMap(({ runs }) => runs)
      .find(({ agent }) => agent === 'joined');
  for (const agent of 'abcdef') put(agent, made(agent));
  put('joined', withFirst(made('joined'), { earlierSeals: [part.episodes[0].evidence] }));
  const { score } = joinedRow();
  expect(score).toEqual(expect.any(Number));

  put('part', reviewed('applied'));
  expect(joinedRow()).toMatchObject({ score: null, incomplete: expect.stringContaining('a reviewer rejected it') });
  put('part', reviewed('replaced'));
  expect(joinedRow().score).toBe(score);
});

test('a change leaves alone the rows that it does not bear on', () => {
  const [running, suites] = [runningReport(), new Map()];
  for (const agent of 'abcdef') running.put(summarise(read(agent, made(agent)), suites));
  const before = new Set(running.report().boards[0].runs);
  running.put(summarise(read('again', made('a', { pace: PACES[1] })), suites));
  const fresh = running.report().boards.flatMap(({ runs }) => runs.filter((run) => !before.has(run)));
  expect(fresh.map(({ agent }) => agent)).toEqual(['a', 'a']);
});

test('a long ranking shows its first rows, and leads to a page with all of them', async () => {
  const report = buildReport(Array.from({ length: 201 }, (_, n) => read(`${n}`, made(`agent-${n}`))));
  const source = { report, detailsOf: () => ({ sheet: base }) };
  const makerOf = siteLookup(source);
  const last = `>${report.boards[0].runs[200].agent}<`;
  const front = await makerOf('index.html')();
  const [, whole] = /href="([^"#]+)#official">See and search all 201/.exec(front);
  expect([front.includes(last), (await makerOf(whole)()).includes(last)]).toEqual([false, true]);
  expect([...siteFiles(source).keys()].filter((path) => !makerOf(path))).toEqual([]);
});
