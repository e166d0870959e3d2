import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { signReview } from '../../src/audit/review.js';
import { restore } from '../../src/league/backup/restore.js';
import { dispute } from '../../src/league/client/dispute.js';
import { listCases } from '../../src/league/client/review.js';
import { submitBundle, verdictOn } from '../../src/league/client/submit.js';
import { regrade } from '../../src/league/grading/regrade.js';
import { openApi } from '../../src/league/openapi.js';
import { digestOf, hexOf } from '../../src/model/digest.js';
import { authorization, call, findLeague } from '../../src/record/league/client.js';
import { BIN, ROOT, start, tempDir, tickproof, until } from '../support/cli.js';
import { startRedis } from '../support/redis.js';
import { filesIn, liveRun } from '../support/runs.js';
import { membersOf, zipOf } from '../support/zips.js';
import {
  begin,
  connectAgain,
  enter,
  forfeit,
  idle,
  inLeague,
  newLeague,
  rubricOf,
  serve,
  sheetOf,
  startAttempt,
} from './support.js';

const rubric = await rubricOf({ lamps: {} });
const secret = await rubricOf({ lamps: {}, pairs: { heldOut: { alias: 'held-out-1' } } }, { name: 'secret' });
const dir = await newLeague([rubric, secret], { limits: { bundleBytes: 1 << 20 } });
const server = await serve(dir);
const ada = await enter(dir, server.url, 'Ada');
const judge = await enter(dir, server.url, 'Judge', 'reviewer');

const get = (path, url = server.url) => fetch(`${url}/${path}`);
const textAt = async (path, url = server.url) => (await get(path, url)).text();
const as = ({ keyFile }, ...args) => tickproof([...args, '--league', server.url, '--key', keyFile]);
const bundleOf = async (name) => zipOf(membersOf(await liveRun({ rubric, witnessed: false, agent: { name } })));
const ranked = async (link, file, under = undefined) => verdictOn(link, (await submitBundle(link, file, under)).id);
function fileOf(bytes) {
  const file = join(tempDir(), 'run.zip');
  writeFileSync(file, bytes);
  return file;
}
async function rowOf(name) {
  const { boards } = JSON.parse(await textAt('report.json'));
  return boards.flatMap(({ runs, class: kind }) => runs.map((run) => ({ ...run, kind }))).find((r) => r.agent === name);
}

test('an attempt has an official row, a replay, and a download that verifies to the same sheet', async () => {
  const attempt = await startAttempt(ada.link);
  await forfeit(ada.link, attempt);
  const sheet = await sheetOf(ada.link, attempt);
  expect((await rowOf('bot')).kind).toBe('official');
  const [{ page }] = (await (await get(`api/runs/${attempt.id}`)).json()).gradings;
  const [replay] = /runs\/\w+\/lamps[\w-]+\.html/.exec(await textAt(page));
  expect(await textAt(replay)).toContain('assets/replay.page.js');
  expect((await get('assets/replay.page.js')).status).toBe(200);
  const [html, cwd] = [await textAt(page), tempDir()];
  for (const [, path, name] of html.matchAll(/href="\.\.\/\.\.\/([^"]+)" download="([^"]+)"/g))
    writeFileSync(join(cwd, name), await (await get(path)).bytes());
  const [, command] = /tickproof (verify bundle[^<]+)/.exec(html);
  expect(JSON.parse((await tickproof([...command.split(' '), '--json'], { cwd })).stdout)).toEqual(sheet);
  const zip = join(cwd, 'bundle.zip');
  const lost = await fetch(`${server.url}/nothing.html`, { headers: { accept: 'text/html' } });
  expect([lost.status, await lost.text()]).toEqual([404, expect.stringContaining('<h1>The league has nothing')]);
  expect((await ranked(ada.link, zip)).refusal).toContain('counted already');
});

test('a bundle is verified once, and the board follows its disputes and reviews', async () => {
  const zip = await bundleOf('mine');
  expect(await as(ada, 'submit', zip)).toMatchObject({ code: 0, stderr: expect.stringContaining('took') });
  const first = await submitBundle(ada.link, zip);
  expect(await call(ada.link, 'PUT', '/api/submissions', { file: zip, type: 'application/zip' })).toEqual({
    ...first,
    isNew: undefined,
  });
  expect(await rowOf('mine')).toMatchObject({ kind: 'provisional', score: expect.any(Number) });
  const [{ id }] = JSON.parse(first.sheet).episodes;
  const done = { code: 0, stderr: expect.not.stringContaining('tickproof:') };
  expect(await as(ada, 'dispute', zip, id, '--reason', '<b>Too low')).toMatchObject(done);
  await expect(listCases(ada.link)).rejects.toThrow('role reviewer');
  expect((await as(judge, 'disputes')).stdout).toContain('<b>Too low');
  expect(await as(judge, 'audit', first.id, id)).toMatchObject(done);
  expect(await as(judge, 'review', first.id, id, '--dismiss', '--reason', 'It is right')).toMatchObject(done);
  await expect(dispute(ada.link, zip, 'lamps', 'Which?')).rejects.toMatchObject({ hint: `It has ${id}.` });
  await dispute(ada.link, first.id, id, 'Look again');
  expect(await as(judge, 'review', first.id, id, '--reject', '--reason', 'Copied', '--attach', zip)).toMatchObject(
    done,
  );
  expect((await rowOf('mine')).score).toBe(null);
  const page = await textAt(first.page);
  for (const part of ['&lt;b>Too low', 'Dismissed by Judge', 'Answered with the review']) expect(page).toContain(part);
});

test('what is too large or is no run gets its reason, with no path of the server', async () => {
  await expect(submitBundle(ada.link, fileOf(Buffer.alloc(2 << 20)))).rejects.toThrow('up to 1 MiB');
  expect((await ranked(ada.link, fileOf('not a zip'))).refusal).toMatch(/^[^/]*bundle\.zip[^/]*$/);
});

test("a client's mistake is told in its own words", async () => {
  await expect(findLeague(server.url.replace('http', 'https'), ada.key)).rejects.toThrow('does not answer in TLS');
  const refusal = await startAttempt(ada.link, { pace: undefined }).catch((error) => error);
  expect(refusal.describe((option) => `--${option}`)).toBe('Give a pace: --pace.');
});

test('a held-out game is in no page, answer, download or log', async () => {
  const { url } = server;
  const { link } = await enter(dir, url);
  const attempt = await startAttempt(link, { rubric: 'secret' });
  await forfeit(link, attempt);
  const { episodes } = await sheetOf(link, attempt);
  const json = { run: attempt.id, episode: episodes.at(-1).id, reason: 'It is pairs' };
  await call(link, 'POST', '/api/disputes', { json });
  const view = await textAt(`api/runs/${attempt.id}`, url);
  const [{ page }] = JSON.parse(view).gradings;
  const html = await textAt(page, url);
  const replays = [...new Set(html.match(/runs\/\w+\/[\w-]+-[0-9a-f]{20}\.html/g))];
  expect(replays).toHaveLength(1);
  expect((await get(replays[0], url)).status).toBe(200);
  for (const name of ['bundle.zip', 'rubric.json'])
    expect((await get(page.replace('index.html', name), url)).status).toBe(404);
  await expect(call(link, 'GET', `/api/cases/${attempt.id}/run.zip`)).rejects.toThrow('role reviewer');
  const { refusal } = await ranked(link, zipOf([{ name: '../pairs', data: Buffer.from('x') }]), 'secret');
  expect(html).toContain('Withheld, since');
  for (const text of [view, html, refusal, await textAt('report.json', url), server.out.stderr])
    expect(text).not.toMatch(/\bpairs\b/);
});

test('the OpenAPI description has every route of the API', () => {
  const folder = join(ROOT, 'src/league');
  const source = filesIn(folder).map((file) => readFileSync(join(folder, file), 'utf8'));
  const calls = source.join('').matchAll(/\.(get|post|put)(?:<[^(]*>)?\(\s*'(\/api\/[^']*)'/g);
  const served = [...calls].map(([, method, path]) => `${method} ${path.replace(/:(\w+)/g, '{$1}')}`);
  const described = Object.entries(openApi().paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method} ${path}`),
  );
  expect(served.sort()).toEqual(described.filter((route) => route.includes('/api/')).sort());
});

test('the OpenAPI description is valid, and every answer is as it says', async () => {
  const description = await (await get('api/openapi.json')).json();
  expect(await new Validator().validate(structuredClone(description))).toEqual({ valid: true });
  const ajv = new Ajv2020({ validateFormats: false });
  const untried = new Set(
    Object.entries(description.paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
    ),
  );
  function expectAs({ content }, type, value) {
    expect(Object.keys(content)).toEqual([type]);
    if (content[type].schema) expect(ajv.validate(content[type].schema, value) || ajv.errors).toBe(true);
  }
  /** Signs it only where the description says to. */
  async function ask(route, { id = '', by = ada, sent = undefined, status = 200 } = {}) {
    const [method, template] = route.split(' ');
    const { security, requestBody, responses } = description.paths[template][method.toLowerCase()];
    const path = template.replace('{id}', id);
    const [type] = Object.keys(requestBody?.content ?? {});
    if (type) expectAs(requestBody, type, sent);
    const body = type === 'application/json' ? JSON.stringify(sent) : sent;
    const headers = {
      ...(type && { 'content-type': type }),
      ...(security.length > 0 && { authorization: authorization(by.link, method, path, digestOf(body ?? '')) }),
    };
    const response = await fetch(server.url + path, { method, headers, body });
    const [given] = response.headers.get('content-type').split(';');
    const value = await (given === 'application/json' ? response.json() : response.bytes());
    expect(response.status, route).toBe(status);
    expectAs(responses[status] ?? description.components.responses.refusal, given, value);
    untried.delete(route);
    return value;
  }

  const { id } = await ask('POST /api/attempts', {
    sent: { token: '0'.repeat(32), agent: { name: 'api' }, pace: 'ticks:30' },
  });
  await ask('GET /api/attempts/{id}/sheet', { id, status: 409 });
  await ask('POST /api/attempts/{id}/forfeit', { id });
  await sheetOf(ada.link, { id });
  for (const end of ['', '/sheet', '/run.zip']) await ask(`GET /api/attempts/{id}${end}`, { id });
  const zip = await bundleOf('described');
  const bytes = readFileSync(zip);
  const offer = { sent: { digest: digestOf(bytes), bytes: bytes.length } };
  await ask('POST /api/submissions', offer);
  const run = await verdictOn(ada.link, (await ask('PUT /api/submissions', { sent: bytes })).id);
  await ask('POST /api/submissions', offer);
  await ask('GET /api/submissions/{id}', run);
  const [{ id: episode }] = JSON.parse(run.sheet).episodes;
  await ask('POST /api/disputes', { sent: { run: run.id, episode, reason: 'Too low.' } });
  const judging = { id: run.id, by: judge };
  await ask('GET /api/cases', judging);
  await ask('POST /api/cases/{id}/dismissal', { ...judging, sent: { episode, reason: 'It is right.' } });
  const { digest } = await ask('PUT /api/attachments', { by: judge, sent: bytes });
  await ask('GET /api/attachments/{id}', { by: judge, id: hexOf(digest) });
  const { seal } = await signReview(zip, episode, { rubric, key: judge.key, decision: 'reject', reason: 'Copied.' });
  await ask('POST /api/reviews', { by: judge, sent: { seal } });
  for (const path of ['cases/{id}', 'cases/{id}/run.zip', 'me', 'league', 'openapi.json', 'runs', 'runs/{id}'])
    await ask(`GET /api/${path}`, judging);
  for (const path of ['healthz', 'report.json', 'trust.json']) await ask(`GET /${path}`);
  expect([...untried]).toEqual(['GET /api/attempts/{id}/episodes/{place}']);
});

test('a backup restores to the same board and open attempts, and a new rubric grades its runs through a queue', async () => {
  const { id: kept } = await ranked(ada.link, await bundleOf('kept'));
  const attempt = await startAttempt(ada.link, { agent: { name: 'midway' } });
  const before = await begin(ada.link, attempt);
  before.send({ type: 'reply', nonce: (await before.next()).nonce, actions: ['move 5 5'] });
  const { tick } = await before.next();
  const [backup, restored] = [join(tempDir(), 'backup'), join(tempDir(), 'league')];
  expect(await tickproof(['league', 'backup', dir, backup])).toMatchObject({ code: 0 });
  expect(await tickproof(['league', 'restore', backup, restored])).toMatchObject({ code: 0 });
  const redis = await startRedis();
  // With a root that holds nothing, the worker can have the evidence only from the queue.
  const worker = start(process.execPath, [BIN, 'worker', '--queue', redis.url, '--jobs', '1', '--root', tempDir()]);
  try {
    const { url, stop } = await serve(restored, { args: ['--queue', redis.url, '--jobs', '1'] });
    expect(await textAt('report.json', url)).toBe(await textAt('report.json'));

    const link = await findLeague(url, ada.key);
    const after = await connectAgain(link, attempt);
    after.send({ type: 'start' });
    const picture = await after.next();
    expect([picture.tick, tick]).toEqual([30, 30]);
    await idle(after, picture);
    const { standing, episodes } = await sheetOf(link, attempt);
    expect([standing, episodes[0].interruptions.length, episodes[0].activity.inputs]).toEqual(['official', 1, 1]);

    await tickproof(['league', 'add-rubric', restored, await rubricOf({ lamps: {} }, { version: '2' })]);
    for (const run of [kept, attempt.id]) await inLeague(restored, (open) => regrade(open, { rubric: 'short', run }));
    const rows = await until(async () => {
      const { boards } = JSON.parse(await textAt('report.json', url));
      const regraded = boards.filter((each) => each.rubric.version === '2');
      const all = regraded.flatMap(({ runs, class: kind }) => runs.map((run) => ({ ...run, kind })));
      return all.length === 2 && all;
    });
    expect(rows.filter(({ kind }) => kind !== 'provisional')).toEqual([]);
    expect(rows.find(({ agent }) => agent === 'kept').score).toBe((await rowOf('kept')).score);
    expect((await stop()).code).toBe(0);
  } finally {
    worker.child.kill('SIGKILL');
    await redis.kill();
  }
  writeFileSync(join(backup, 'tables/runs.jsonl'), '');
  await expect(restore(backup, join(tempDir(), 'x'))).rejects.toThrow('has changed');
});
