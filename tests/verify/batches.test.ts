import { cpSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { signRun } from '../../src/bundle/sign-run.js';
import { openEngines } from '../../src/formats/engines.js';
import { native } from '../../src/formats/native/format.js';
import { LIMITS } from '../../src/model/limits.js';
import { arcade } from '../../src/replay/arcade.js';
import { listZip } from '../../src/store/list-zip.js';
import { verifyEach } from '../../src/verify/verify.js';
import { COUNTER } from '../engines/support.js';
import { minigamesRun } from '../minigames/support.js';
import { tempDir, tickproof } from '../support/cli.js';
import {
  copyOf,
  editJson,
  KEY,
  OTHER_KEY,
  problemsOf,
  recordRun,
  reseal,
  sheetOf,
  smallRubric,
  trustFile,
} from '../support/runs.js';
import { membersOf, zipBytes, zipOf } from '../support/zips.js';

let rubric: string;
let run: string;
let bundle: Buffer;

beforeAll(async () => {
  rubric = await smallRubric(['lamps']);
  run = await recordRun({ rubric });
  await signRun(run, `${run}.zip`, { key: KEY });
  bundle = readFileSync(`${run}.zip`);
});

afterEach(() => vi.restoreAllMocks());

/** A folder with a good bundle at each end of the alphabet. */
function submissions() {
  const folder = tempDir();
  for (const name of ['a.zip', 'z.zip']) writeFileSync(join(folder, name), bundle);
  return folder;
}

/** The score or the error of each submission, by its name, and the notices. */
async function batch(folder) {
  const [results, notices] = [{}, []];
  const onNotice = (notice) => notices.push(notice.replaceAll(`${folder}/`, ''));
  for await (const each of verifyEach([folder], { rubric, jobs: 1, onNotice }))
    results[basename(each.shown)] = 'error' in each ? each.error.message : each.sheet.score;
  return { results, notices };
}

async function withLimit(name, value, work) {
  const before = LIMITS[name];
  Object.assign(LIMITS, { [name]: value });
  return work().finally(() => Object.assign(LIMITS, { [name]: before }));
}

const GOOD = { 'a.zip': 1, 'z.zip': 1 };

describe('one bad submission leaves the others their sheets', () => {
  const among = (spoil) => {
    const folder = submissions();
    cpSync(run, join(folder, 'bad'), { recursive: true });
    spoil(join(folder, 'bad'));
    return folder;
  };

  test('with a name that is not UTF-8', async () => {
    const folder = among((bad) => writeFileSync(Buffer.from(`${bad}/r\xe9sum\xe9.txt`, 'latin1'), ''));
    expect((await batch(folder)).results).toEqual({ ...GOOD, bad: null });
  });

  test('with two files of one name', async () => {
    const folder = among((bad) => ['\u00e9', 'e\u0301'].map((name) => writeFileSync(join(bad, name), '')));
    expect((await batch(folder)).results).toEqual({
      ...GOOD,
      bad: expect.stringContaining('bad is refused: it has two files named é'),
    });
  });

  test('with too many files, which the others may have between them', async () => {
    const folder = among((bad) => [...'abcdefgh'].map((name) => writeFileSync(join(bad, name), '')));
    for (const name of ['b', 'c']) cpSync(run, join(folder, name), { recursive: true });
    const { results } = await withLimit('files', 10, () => batch(folder));
    expect(results).toEqual({
      ...GOOD,
      b: 1,
      c: 1,
      bad: expect.stringMatching(/bad is refused: .* more than 10 files/),
    });
  });

  test('with a huge name for a held-out game', async () => {
    const heldOut = { ['a '.repeat(20_000)]: 'x' };
    const folder = among((bad) => {
      editJson(join(bad, 'run.json'), (manifest) => Object.assign(manifest, { heldOut }));
      reseal(bad);
    });
    expect((await batch(folder)).results).toEqual({ ...GOOD, bad: 1 });
  });

  test('that trips a fault of ours', async () => {
    vi.spyOn(native, 'read').mockRejectedValueOnce(new RangeError('x'.repeat(50_000)));
    const { results } = await batch(among(() => {}));
    expect(results).toEqual({ ...GOOD, bad: expect.stringMatching(/^Cannot verify .*bad: x{300}…\.$/) });
  });
});

describe('nothing is passed over in silence', () => {
  test('an archive of another kind fails, and any other file or folder has a notice', async () => {
    const folder = submissions();
    mkdirSync(join(folder, 'carol/logs'), { recursive: true });
    for (const name of ['b.tar.gz', 'README.md', 'carol/logs/1.txt', 'carol/logs/2.txt'])
      writeFileSync(join(folder, name), '');
    expect(await batch(folder)).toEqual({
      results: { ...GOOD, 'b.tar.gz': expect.stringContaining('b.tar.gz is not a zip') },
      notices: ['Skipped README.md: it is not part of a run.', 'Skipped carol: it holds no run.'],
    });
  });

  test("a run within another's folder", async () => {
    const outer = minigamesRun({ outcomes: { maze: 'error' } });
    cpSync(run, join(outer, 'mine'), { recursive: true });
    expect((await batch(outer)).notices.join()).toContain('another run within it');
  });

  test.each([[['verify', '-']], [['report', '-']], [['verify', 'RUN', '--json', '-']], [['verify', 'RUN', '--', 'b']]])(
    '%j',
    async (args) => {
      const { code, stdout, stderr } = await tickproof(args.map((arg) => arg.replace('RUN', run)));
      expect([code, stdout]).toEqual([2, '']);
      expect(stderr).toMatch(/standard input|after --/);
    },
  );
});

describe('evidence as people send it', () => {
  test.each(['Icon\r', 'lamps-0/inputs.txt:Zone.Identifier', 'run.json\uf03aZone.Identifier'])(
    '%j is litter',
    async (name) => {
      const copy = copyOf(run);
      writeFileSync(join(copy, name), '');
      for (const path of [copy, zipOf(membersOf(copy))]) expect((await sheetOf(path, { rubric })).score).toBe(1);
    },
  );

  test('a bundle within a zip is opened, and a third level is not', async () => {
    const deep = zipBytes([{ name: 'deep.zip', data: bundle }]);
    const members = Object.entries({ 'a.zip': bundle, 'm.zip': deep, 'notes.txt': '', 'z.zip': bundle });
    expect(await batch(zipOf(members.map(([name, data]) => ({ name, data }))))).toEqual({
      results: GOOD,
      notices: ['Skipped m.zip: it holds no run.', 'Skipped notes.txt: it is not part of a run.'],
    });
  });

  test('the zips within a zip share its limit', async () => {
    const data = zipBytes([...membersOf(run), { name: 'lamps-0/padding', data: Buffer.alloc(600_000) }]);
    const outer = zipOf(['a.zip', 'b.zip'].map((name) => ({ name, data })));
    const { results } = await withLimit('archiveBytes', 1_000_000, () => batch(outer));
    expect(results).toEqual({ 'a.zip': null, 'b.zip': expect.stringContaining('would unpack to more than') });
  });

  test('names in CP437 are told apart', async () => {
    const zip = zipOf([0x82, 0x84].map((byte) => ({ name: Buffer.from([0x61, byte]) })));
    expect((await listZip(zip)).entries.map(({ name }) => name)).toEqual(['aä', 'aé']);
  });
});

describe('a cheap forgery is cheap to refuse', () => {
  test('a replay stops at its first difference', async () => {
    const forged = copyOf(run);
    const ticks = LIMITS.ticks;
    editJson(join(forged, 'lamps-0/episode.json'), ({ replay }) => Object.assign(replay, { ticks, limitTicks: ticks }));
    writeFileSync(join(forged, 'lamps-0/inputs.txt'), '');
    writeFileSync(join(forged, 'lamps-0/frames.txt'), `0 ${'0'.repeat(64)}\n`);
    const start = vi.spyOn(arcade, 'start');
    expect(problemsOf(await sheetOf(reseal(forged), { rubric }))).toMatchObject([{ code: 'frame-differs', tick: 0 }]);
    expect(start.mock.results.map(({ value }) => value.tick)).toEqual([0, 0]);
  });

  test('so does one in another process, soon after, and an honest one is whole', async () => {
    const engines = openEngines({ python: 'python3', commands: { arcade: COUNTER } });
    const engine = await engines.get('arcade');
    const request = { game: 'count', seed: '0', limitTicks: 100_000, options: {}, inputs: [], ticks: 8000 };
    const { digests } = await engine.replay(request, { digests: 'rgb' });
    const ticksFor = async (expected) => (await engine.replay(request, { digests: 'rgb', expected })).ticks;
    expect([await ticksFor(digests), await ticksFor(digests.with(5, 'other'))]).toEqual([8000, 250]);
    await engines.close();
  });

  test('a run whose signer must be trusted, and is not, is never replayed', async () => {
    const start = vi.spyOn(arcade, 'start');
    const sheet = await sheetOf(run, { rubric, trust: trustFile([[OTHER_KEY, 'recorder']]), requireTrusted: true });
    expect(problemsOf(sheet).map(({ code }) => code)).toEqual(['signer-untrusted', 'not-checked']);
    expect(start).not.toHaveBeenCalled();
  });

  // To hash this much would outlast the test.
  test.each([
    ['inputs.txt', 'too-large', 'over the limit of 256 MiB'],
    ['episode.json', 'too-large', 'over the limit of 64 MiB'],
    ['requests.jsonl', 'file-unlisted', 'not listed'],
  ])('a %s of 500 GiB is not read', async (name, code, words) => {
    const copy = copyOf(run);
    writeFileSync(join(copy, 'lamps-0', name), '');
    truncateSync(join(copy, 'lamps-0', name), 500 * 2 ** 30);
    expect(problemsOf(await sheetOf(copy, { rubric }))).toMatchObject([
      { code, message: expect.stringContaining(words) },
    ]);
  });
});
