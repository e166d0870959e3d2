import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import {
  addTrustedKey,
  buildReport,
  capture,
  deriveRubric,
  freezeRubric,
  generateKey,
  loadRubric,
  openAudit,
  type Rubric,
  readSheets,
  record,
  sheetFiles,
  signReview,
  signRun,
  type TrustFile,
  UsageError,
  verify,
  writeReview,
  writeSheet,
} from '../../src/index.js';
import { writeSave } from '../saves/support.js';
import { tempDir } from '../support/cli.js';
import { errorOf } from '../support/refusal.js';
import { FIXTURE, filesIn, KEY, OTHER_KEY, readJson, sheetOf } from '../support/runs.js';
import { draw, HEADER, panel } from '../video/clips.js';

const HEAD = { format: 'tickproof-rubric/1', name: 'held', version: '1', aggregate: 'mean' };
const FARM = {
  evidence: 'saves',
  budgetSeconds: 100,
  files: { slot: { format: 'json', globs: ['farm.json'] } },
  ladder: [
    { name: 'seeds', points: 40, when: { file: 'slot', path: '$.level', atLeast: 1 } },
    { name: 'harvest', points: 60, when: { file: 'slot', path: '$.level', atLeast: 2 } },
  ],
  cheats: [{ sign: 'God mode', when: { file: 'slot', path: '$.god', equals: true } }],
};
const PRICES = { format: 'tickproof-prices/1', currency: 'USD', models: { big: { input: 2, output: 8 } } };

function saved(name, value) {
  const file = join(tempDir(), name);
  writeFileSync(file, JSON.stringify(value));
  return file;
}

let rubric: Rubric;
let trust: TrustFile;
/** One episode, which needs review. */
let run: string;

beforeAll(async () => {
  rubric = await freezeRubric({ ...HEAD, games: { farm: FARM } });
  const roles = ['recorder', 'reviewer', 'verifier'];
  trust = { keys: [{ name: 'league', publicKey: KEY.publicKey, roles }], rubrics: [rubric.digest] };
  run = join(tempDir(), 'run');
  const saves = writeSave({ 'farm.json': { level: 2, god: true } });
  await capture({ rubric, game: 'farm', out: run, key: KEY, witnessed: true, saves });
});

const settle = (rung, more = {}) => ({ rubric, decision: { rung }, reason: 'Seen on the stream.', key: KEY, ...more });

describe('a rubric as a value', () => {
  test('freezes to the digest that its file does', async () => {
    expect(await freezeRubric(saved('rubric.json', { ...HEAD, games: { farm: FARM } }))).toEqual(rubric);
  });

  test('is refused once it has changed, and until it is frozen', async () => {
    const changed = await errorOf(verify(run, { rubric: { ...rubric, aggregate: 'sum' } }));
    expect(changed).toBeInstanceOf(UsageError);
    expect(changed).toMatchObject({ code: 'invalid', message: 'The rubric has changed since it was frozen.' });
    expect(changed.hint).toContain('Put it back');
    expect(() => loadRubric({ ...rubric, digest: undefined })).toThrow('is not frozen');
    expect(() => loadRubric({ ...rubric, games: 3 })).toThrow('The rubric: games must be object');
  });

  test('is built in by its digest, and never by its own word', () => {
    expect(loadRubric({ rubric, screenshots: {}, builtIn: true }).builtIn).toBe(false);
    expect(loadRubric(loadRubric('arcade').rubric).builtIn).toBe(true);
  });

  test('carries its screenshots, which are held to their digests', async () => {
    const picture = async (text) => (await draw(panel(text)).png().toBuffer()).toString('base64');
    const screenshots = { 'won.png': await picture('YOU WIN') };
    const cup = {
      evidence: 'video',
      budgetSeconds: 100,
      screens: { won: { like: 'won.png', region: HEADER, text: 'YOU WIN', result: 'win' } },
      ladder: [{ name: 'win', points: 100, screen: 'won' }],
    };
    const frozen = await freezeRubric({ rubric: { ...HEAD, games: { cup } }, screenshots });
    expect(loadRubric({ rubric: frozen, screenshots }).screenshots).toEqual(screenshots);
    expect(await errorOf(() => loadRubric(frozen))).toMatchObject({ code: 'not-found' });
    const other = { 'won.png': await picture('YOU LOSE') };
    expect(() => loadRubric({ rubric: frozen, screenshots: other })).toThrow('The screenshot won.png has changed');
  });

  test('serves record, derive and audit, as loadRubric gives it', async () => {
    const out = join(tempDir(), 'run');
    const arcade = loadRubric('arcade');
    await record({
      agent: 'builtin:idle',
      pace: 'ticks:60',
      games: ['lamps'],
      seeds: ['0'],
      rubric: arcade,
      out,
      key: KEY,
    });
    const derived = await deriveRubric(out, join(tempDir(), 'own.json'), { rubric: arcade });
    expect((await sheetOf(out, { rubric: derived })).score).toBe(0);
    const audit = await openAudit(run, 'farm', { rubric, trust, reviews: [] });
    await audit.close();
    expect(audit.report.verdict).toBe('needs-review');
  });
});

test('values and files give the same sheet', async () => {
  const reviews = tempDir();
  await writeReview(run, 'farm', settle('seeds', { out: reviews }));
  const files = { rubric: saved('r.json', rubric), trust: saved('t.json', trust), prices: saved('p.json', PRICES) };
  const review = await signReview(run, 'farm', settle('seeds'));
  const sheet = await sheetOf(run, { rubric, trust, prices: PRICES, reviews: [review] });
  expect(sheet).toMatchObject({ score: 40, standing: 'official', prices: expect.stringMatching(/^sha256:/) });
  expect(JSON.stringify(sheet)).toBe(JSON.stringify(await sheetOf(run, { ...files, reviews })));
});

test.each([
  [{ trust: { keys: [{ name: 'a', publicKey: 'none', roles: ['recorder'] }] } }, 'is not an Ed25519 public key'],
  [{ trust: {} }, "The trust list: the top level must have required property 'keys'"],
  [{ prices: { ...PRICES, models: [] } }, 'The price table: models must be object'],
  [{ reviews: [{ seal: '{}' }] }, 'Cannot use a review'],
])('%j is refused', async (options, cause) => {
  const error = await errorOf(verify(run, { rubric, ...options }));
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain(cause);
});

describe('signReview', () => {
  const attach = [{ name: 'stream.txt', bytes: Buffer.from('at 1:02') }];

  test('gives the files that writeReview writes', async () => {
    const out = tempDir();
    await writeReview(run, 'farm', settle('seeds', { out, attach }));
    const { name, seal, attachments } = await signReview(run, 'farm', settle('seeds', { attach }));
    const written = filesIn(out).map((file) => [file, readFileSync(join(out, file))]);
    expect(new Map(written)).toEqual(new Map([...attachments, [name, Buffer.from(seal)]]));
    expect(attachments.size).toBe(1);
  });

  test('replaces a review that is a value', async () => {
    const first = await signReview(run, 'farm', settle('seeds'));
    const second = await signReview(run, 'farm', settle('harvest', { replaces: [first] }));
    expect((await sheetOf(run, { rubric, reviews: [first, second, first] })).score).toBe(100);
  });

  test.each(['../up.txt', 'a/b', 'a\\b', '..', ''])('refuses an attachment named %j', async (name) => {
    const error = await errorOf(signReview(run, 'farm', settle('seeds', { attach: [{ ...attach[0], name }] })));
    expect(error.message).toContain("needs a file's name");
  });
});

describe('sheetFiles', () => {
  test('gives the files that writeSheet writes', async () => {
    const [folder, sheet] = [tempDir(), await sheetOf(FIXTURE)];
    await writeSheet(folder, sheet);
    const written = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]);
    expect(await sheetFiles(sheet)).toEqual(new Map(written));
  });

  test('are ranked as official only under the seal of a listed verifier', async () => {
    const reviews = [await signReview(run, 'farm', settle('seeds'))];
    const sheet = await sheetOf(run, { rubric, trust, reviews });
    const classOf = (given) => buildReport(readSheets([given], { trust })).boards[0].class;
    const sealed = await sheetFiles(sheet, {}, KEY);
    expect(classOf(sealed)).toBe('official');
    expect(classOf(await sheetFiles(sheet, {}, OTHER_KEY))).toBe('provisional');
    expect(classOf(sheet)).toBe('provisional');
    const edited = new Map(sealed).set('sheet.json', JSON.stringify({ ...sheet, score: 100 }));
    expect(await errorOf(() => classOf(edited))).toMatchObject({ code: 'file-changed' });
    expect(await errorOf(() => classOf(new Map()))).toMatchObject({ code: 'not-found' });
  });
});

test('every function that signs takes a key by its path too', async () => {
  const key = join(tempDir(), 'key.pem');
  const at = (name) => join(dirname(key), name);
  addTrustedKey(at('trust.json'), generateKey(key), 'me', ['recorder', 'reviewer', 'verifier']);
  const options = { rubric, trust: readJson(at('trust.json')) };
  const saves = writeSave({ 'farm.json': { level: 1, god: true } });
  await capture({ rubric, game: 'farm', out: at('run'), key, saves });
  await signRun(at('run'), at('run.zip'), { key });
  const review = await signReview(at('run.zip'), 'farm', settle('seeds', { key }));
  const sheet = await sheetOf(at('run.zip'), { ...options, reviews: [review] });
  expect([...sheet.signers, sheet.episodes[0].reviews[0].reviewer].map(({ name }) => name)).toEqual(['me', 'me', 'me']);
  await writeSheet(at('sheet'), sheet, {}, key);
  expect(readSheets([at('sheet')], options)[0].verifier).toBe('me');
});

test('an error has a code, and a hint that each interface words its own way', async () => {
  const key = join(tempDir(), 'key.pem');
  generateKey(key);
  const error = await errorOf(() => generateKey(key));
  expect(error).toMatchObject({ code: 'conflict', message: `${key} already exists, and a key is never replaced.` });
  expect(error.hint).not.toContain('--');
  expect(error.describe((option) => `<${option}>`)).toBe(`${error.message} Choose another <out>.`);
  expect(await errorOf(verify(run, { trust: `${key}.gone` }))).toMatchObject({ code: 'not-found' });
  expect(await errorOf(() => loadRubric('no-such'))).toMatchObject({ code: 'not-found' });
});
