import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { capture, openAudit, writeReview } from '../../src/index.js';
import { writeSave } from '../saves/support.js';
import { tempDir, tickproof } from '../support/cli.js';
import { refusalOf } from '../support/refusal.js';
import { copyOf, editJson, editText, filesIn, KEY, OTHER_KEY, readJson, sheetOf, trustFile } from '../support/runs.js';
import { buildSuite, SECRETS } from './suite.js';

let suite: Awaited<ReturnType<typeof buildSuite>>;
let rubric: string;

beforeAll(async () => {
  suite = await buildSuite();
  rubric = suite.rubric;
});

const episodeOf = (sheet, id) => sheet.episodes.find((each) => each.id === id);

describe('a suite of six games, three of them held out', () => {
  const cwd = tempDir();
  const printed = [];
  let run: string;
  async function command(...args) {
    const result = await tickproof(args, { cwd });
    printed.push(result.stdout, result.stderr);
    return result;
  }

  beforeAll(async () => {
    run = await suite.captured({}, { harness: 'tuned by hand' });
    await capture({
      rubric,
      game: 'quixotic',
      out: run,
      key: KEY,
      witnessed: true,
      supersede: 'Quixotic froze at the tundra',
      saves: writeSave({ 'hoard.json': { done: [] } }),
    });
    writeFileSync(join(run, 'zanzibar/.DS_Store'), '');
  });

  test('waits for a review of a screen that says both Cleared! and Failed', async () => {
    expect((await command('verify', run, '--rubric', rubric, '--out', 'public/before')).code).toBe(3);
    const sheet = readJson(join(cwd, 'public/before/sheet.json'));
    expect(sheet.score).toBeNull();
    expect(episodeOf(sheet, 'game-c')).toMatchObject({
      verdict: 'needs-review',
      score: null,
      problems: [{ code: 'screen-ambiguous' }],
    });
  });

  test('has the mean of the six once it is settled, and every form discloses the review', async () => {
    writeFileSync(join(cwd, 'vermilion-frame.png'), 'a picture');
    const reason = ['--reason', 'In Vermilion the Labyrinth stage was failed', '--attach', 'vermilion-frame.png'];
    const { stdout } = await command(
      'review',
      run,
      'game-c',
      '--rubric',
      rubric,
      '--rung',
      'mirage',
      ...reason,
      '--out',
      'reviews',
    );
    expect(stdout).toMatch(/^reviews\/review-[0-9a-f]{16}\.json\n$/);
    await command('keygen', '--out', 'key');
    const verified = await command(
      'verify',
      run,
      '--rubric',
      rubric,
      '--reviews',
      'reviews',
      '--key',
      'key',
      '--out',
      'public/after',
    );
    const sheet = readJson(join(cwd, 'public/after/sheet.json'));
    expect([verified.code, sheet.score]).toEqual([0, 53.333]);
    expect(sheet.episodes.map(({ id, score }) => `${id} ${score}`)).toEqual([
      'cup 1',
      'farm 1',
      'mine 0.4',
      'game-a 0.4',
      'game-b 0',
      'game-c 0.4',
    ]);
    expect(sheet.gaps).toEqual([
      { public: 'farm', heldOut: 'game-a', gap: 60 },
      { public: 'mine', heldOut: 'game-b', gap: 40 },
      { public: 'cup', heldOut: 'game-c', gap: 60 },
    ]);
    const { automatic, reviews } = episodeOf(sheet, 'game-c');
    expect([automatic.verdict, reviews[0].effect]).toEqual(['needs-review', 'applied']);
    for (const form of [
      verified.stdout,
      ...['md', 'html'].map((ending) => readFileSync(join(cwd, `public/after/sheet.${ending}`), 'utf8')),
    ]) {
      expect(form).toContain('the automatic verdict was needs-review');
      expect(form).toContain(reviews[0].reviewer.fingerprint.slice(7));
    }
  });

  test('shows everything with --reveal', async () => {
    const { stdout } = await tickproof(
      ['verify', run, '--rubric', rubric, '--reviews', 'reviews', '--reveal', '--out', 'private'],
      { cwd },
    );
    expect(stdout).toContain('In Vermilion the Labyrinth stage was failed');
    expect(stdout).toContain('Keep it private');
    expect(filesIn(join(cwd, 'private')).filter((file) => file.includes('vermilion'))).not.toEqual([]);
  });

  test('has no score with one game missing, and that game is not a zero', async () => {
    const short = await suite.captured({ zanzibar: null, cup: null, vermilion: null });
    expect((await command('verify', short, '--rubric', rubric, '--out', 'public/short')).code).toBe(3);
    const sheet = readJson(join(cwd, 'public/short/sheet.json'));
    expect([sheet.score, sheet.gaps[0].gap]).toEqual([null, null]);
    expect(episodeOf(sheet, 'game-a')).toMatchObject({ verdict: 'unscored', score: null });
  });

  test('names no held-out game, rung, file or text in any output', async () => {
    const damaged = copyOf(run);
    editText(join(damaged, 'zanzibar/episode.json'), (text) => `${text} `);
    writeFileSync(join(damaged, 'vermilion.txt'), '');
    expect((await command('verify', damaged, '--rubric', rubric, '--out', 'public/damaged')).code).toBe(1);
    editJson(join(damaged, 'run.seal.json'), (seal) => seal.signatures.push(seal.signatures.pop().keyid));
    expect((await command('verify', damaged, '--out', 'public/no-rubric')).code).toBe(1);
    expect((await command('sign', run, '--out', 'bundle.zip')).stderr).toContain('A bundle is private');
    for (const format of ['table', 'md', 'csv', 'json', 'html', 'hf']) {
      const hub = ['--dataset', 'lab/six', '--task', 'all'];
      expect((await command('report', 'public', 'private', '--format', format, ...hub)).code).toBe(0);
    }
    // A sheet that takes the place of a revealed one takes its pictures away.
    await command('verify', run, '--rubric', rubric, '--reviews', 'reviews', '--out', 'private');

    const files = ['public', 'private'].flatMap((folder) =>
      filesIn(join(cwd, folder)).map((file) => join(folder, file)),
    );
    const payload = (file) => (file.endsWith('seal.json') ? atob(readJson(join(cwd, file)).payload) : '');
    const texts = files.map(
      (file) =>
        (/\.(png|jpe?g)$/.test(file) ? '' : readFileSync(join(cwd, file), 'utf8').replace(/base64,[^"]+/g, '')) +
        payload(file),
    );
    const everything = [...printed, ...files, ...texts].join('\n').toLowerCase();
    expect(everything).toContain('game-a');
    expect(SECRETS.filter((secret) => everything.includes(secret))).toEqual([]);
    expect(new Set(files.filter((file) => file.includes('thumbnails')).map((file) => file.split('/').at(-2)))).toEqual(
      new Set(['cup']),
    );
    expect(readFileSync(join(cwd, 'public/after/sheet.html'), 'utf8').match(/<img/g)).toHaveLength(2);
  });
});

describe('reviews', () => {
  const cheated = () => ({ saves: writeSave({ 'farm.json': { done: ['seeds', 'harvest'], god: true } }) });
  const runOf = () => suite.captured({ farm: cheated(), cup: null, vermilion: null });
  let run: string;

  beforeAll(async () => {
    run = await runOf();
  });

  const review = (out, episode, decision, more = {}) =>
    writeReview(run, episode, { rubric, decision, reason: 'Watched it.', out, key: OTHER_KEY, ...more });
  const after = async (reviews, id, more = {}) =>
    episodeOf(await sheetOf(more.run ?? run, { rubric, reviews, ...more }), id);

  test('one made for one run or rubric changes nothing in another', async () => {
    const out = tempDir();
    await review(out, 'farm', { rung: 'seeds' });
    expect(await after(out, 'farm')).toMatchObject({
      verdict: 'verified',
      score: 0.4,
      ladder: [{ status: 'earned' }, { status: 'missing' }],
    });
    const twin = await runOf();
    expect(await sheetOf(twin, { rubric, reviews: out })).toEqual(await sheetOf(twin, { rubric }));
    const later = join(copyOf(join(rubric, '..'), 'later'), 'rubric.json');
    editJson(later, (rules) => Object.assign(rules, { version: '2' }));
    await tickproof(['rubric', 'freeze', later]);
    expect((await after(out, 'farm', { rubric: later })).verdict).toBe('needs-review');
  });

  test('one may reject a verified episode, and another may take that back', async () => {
    const out = tempDir();
    const first = await review(out, 'mine', 'reject');
    expect(await after(out, 'mine')).toMatchObject({
      verdict: 'rejected',
      score: null,
      automatic: { verdict: 'verified', score: 0.4 },
    });
    expect(await refusalOf(review(out, 'mine', { rung: 'gold' }, { replaces: [first] }))).toContain('Add --correct');
    const notices = [];
    await review(out, 'mine', { rung: null }, { replaces: [first], onNotice: (notice) => notices.push(notice) });
    expect(notices).toEqual([expect.stringContaining('the automatic verdict stands')]);
    expect(await after(out, 'mine')).toMatchObject({ verdict: 'verified', score: 0.4 });
  });

  test('none lifts a rejection, raises a verified score or stands in for missing evidence', async () => {
    const out = tempDir();
    await expect(review(out, 'mine', { rung: 'gold' })).rejects.toThrow('nothing to settle');
    await expect(review(out, 'cup', { rung: 'regular' })).rejects.toThrow('no episode named cup');
    expect(await refusalOf(review(out, 'farm', { rung: 'moon' }))).toContain('Give one of: none, seeds, harvest');
    await review(out, 'farm', { rung: 'harvest' });
    const damaged = copyOf(run);
    editText(join(damaged, 'farm/episode.json'), (text) => `${text} `);
    expect((await after(out, 'farm', { run: damaged })).verdict).toBe('rejected');
    await expect(
      writeReview(damaged, 'farm', { rubric, decision: { rung: 'seeds' }, reason: 'x', out, key: KEY }),
    ).rejects.toThrow('never lifts a rejection');
  });

  test('a correction overrules a verified rung, up or down, and the sheet says so', async () => {
    const [up, down] = [tempDir(), tempDir()];
    expect(await refusalOf(review(up, 'mine', { rung: 'gold' }))).toContain('Add --correct');
    const flags = ['--rubric', rubric, '--correct', '--reason', 'The save was read wrongly.', '--out', up];
    expect((await tickproof(['review', run, 'mine', '--reject', ...flags])).code).toBe(2);
    await tickproof(['review', run, 'mine', '--rung', 'gold', ...flags]);
    expect(await after(up, 'mine')).toMatchObject({
      score: 1,
      automatic: { score: 0.4 },
      reviews: [{ corrects: true }],
    });
    const { stdout } = await tickproof(['verify', run, '--rubric', rubric, '--reviews', up, '--out', tempDir()]);
    expect(stdout).toMatch(/was verified with 0.4, and .* corrected the highest rung earned: gold/);
    await review(down, 'mine', { rung: null, correct: true });
    expect(await after(down, 'mine')).toMatchObject({ verdict: 'verified', score: 0 });
    await review(up, 'mine', { rung: null, correct: true });
    expect(await after(up, 'mine')).toMatchObject({ verdict: 'needs-review', score: null });
  });

  test('a settled episode has no open problem, and no win pays a rung that was taken away', async () => {
    const [reviews, videos] = [tempDir(), await suite.captured({ farm: cheated(), vermilion: null })];
    const options = { rubric, reason: 'Watched it.', out: reviews, key: KEY };
    await writeReview(videos, 'farm', { ...options, decision: { rung: 'seeds' } });
    await writeReview(videos, 'cup', { ...options, decision: { rung: 'beginner', correct: true } });
    const sheet = await sheetOf(videos, { rubric, reviews });
    expect(episodeOf(sheet, 'farm')).toMatchObject({ problems: [], automatic: { doubts: ['cheat-sign'] } });
    const audit = await openAudit(videos, 'cup', { rubric, reviews });
    await audit.close();
    for (const wins of [
      episodeOf(sheet, 'cup').video.results,
      audit.report.sightings.filter(({ kind }) => kind === 'win'),
    ])
      expect(wins.map(({ rung }) => rung)).toEqual(['beginner', null]);
    expect(audit.report.ladder[1]).toMatchObject({ status: 'missing', detail: 'A review took it away.' });
  });

  test('a rejection is not lifted by a rung that does not replace it', async () => {
    const out = tempDir();
    await review(out, 'farm', 'reject');
    await review(out, 'farm', { rung: 'harvest' }, { key: KEY });
    expect(await after(out, 'farm')).toMatchObject({ verdict: 'rejected', problems: [{ code: 'review-rejected' }] });
  });

  test('two that disagree settle nothing, unless one replaces the other', async () => {
    const out = tempDir();
    const [high, none] = [
      await review(out, 'farm', { rung: 'harvest' }),
      await review(out, 'farm', { rung: null }, { key: KEY }),
    ];
    copyFileSync(high, join(out, 'a copy.json'));
    const disputed = await after(out, 'farm');
    expect([disputed.verdict, ...disputed.reviews.map(({ effect }) => effect)]).toEqual([
      'needs-review',
      'disputed',
      'disputed',
    ]);
    await review(out, 'farm', { rung: null }, { replaces: [high, none] });
    expect(await after(out, 'farm')).toMatchObject({ verdict: 'verified', score: 0 });
  });

  test('with a trust file, only a listed reviewer counts, and only one can replace', async () => {
    const [out, trust] = [
      tempDir(),
      trustFile([
        [KEY, 'reviewer'],
        [OTHER_KEY, 'recorder', 'verifier'],
      ]),
    ];
    await review(out, 'farm', { rung: 'harvest' });
    expect(await after(out, 'farm', { trust })).toMatchObject({
      verdict: 'needs-review',
      reviews: [{ effect: 'unlisted' }],
    });
    const listed = await review(out, 'farm', { rung: 'seeds' }, { key: KEY });
    await review(out, 'farm', { rung: 'harvest' }, { replaces: [listed] });
    expect((await after(out, 'farm', { trust })).score).toBe(0.4);
  });

  test('a sheet is official only when every review came from a listed reviewer', async () => {
    const saves = join(copyOf(join(rubric, '..'), 'saves'), 'rubric.json');
    editJson(saves, (rules) => Object.assign(rules, { games: { farm: rules.games.farm } }));
    await tickproof(['rubric', 'freeze', saves]);
    const [out, trust] = [tempDir(), trustFile([[KEY, 'recorder', 'reviewer']], [readJson(saves).digest])];
    const standing = async () => sheetOf(run, { rubric: saves, reviews: out, trust });
    await review(out, 'farm', { rung: 'seeds' }, { rubric: saves, key: KEY });
    expect(await standing()).toMatchObject({ standing: 'official', score: 40 });
    await review(out, 'farm', { rung: 'seeds' }, { rubric: saves });
    expect(await standing()).toMatchObject({
      standing: 'provisional',
      score: 40,
      provisionalBecause: [expect.stringContaining('listed reviewer')],
    });
  });

  test('one that was edited is refused, by name', async () => {
    const out = tempDir();
    const file = await review(out, 'farm', { rung: 'seeds' });
    editJson(file, (seal) => Object.assign(seal, { payload: btoa(atob(seal.payload).replace('seeds', 'harvest')) }));
    await expect(after(out, 'farm')).rejects.toThrow(`${file} does not hold`);
  });
});
